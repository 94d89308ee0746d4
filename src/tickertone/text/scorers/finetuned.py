"""The `finetuned` scorer: a small encoder, quick enough to read every text on a laptop."""

from functools import partial

from tickertone.text.scorers import fine_tuning, transformer

fit = partial(fine_tuning.fit, "finetuned")
fit_key = partial(fine_tuning.fit_key, "finetuned")
load = transformer.TransformerScorer
