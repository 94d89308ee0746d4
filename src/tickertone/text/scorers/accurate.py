"""The `accurate` scorer: `finetuned`'s training on a larger encoder."""

from functools import partial

from tickertone.text.scorers import fine_tuning, transformer

fit = partial(fine_tuning.fit, "accurate")
fit_key = partial(fine_tuning.fit_key, "accurate")
load = transformer.TransformerScorer
