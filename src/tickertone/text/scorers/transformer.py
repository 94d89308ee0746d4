"""Scoring with any Hugging Face sequence classifier."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np
import torch

from tickertone.errors import InputError
from tickertone.params import Score
from tickertone.text.scorers.base import Scorer
from tickertone.text.scorers.hub import model_files, model_labels

_TEXTS_IN_MEMORY = 50_000
_BATCH_TOKENS = {"cpu": 2_048, "cuda": 32_768, "mps": 8_192}


def best_device() -> str:
    return "cuda" if torch.cuda.is_available() else "mps" if torch.backends.mps.is_available() else "cpu"


def has_bf16(device: str) -> bool:
    """Whether bf16 runs in hardware; emulated, it is slower than fp32."""
    if device == "cuda":
        return bool(torch.cuda.is_bf16_supported(including_emulation=False))
    return device == "cpu" and bool(torch.cpu._is_avx512_bf16_supported())


def back_end(settings: Score) -> tuple[str, Any, str, str]:
    """The device, the precision and the library versions: each can move a score."""
    device = best_device()
    dtype = torch.bfloat16 if settings.precision == "auto" and has_bf16(device) else torch.float32
    return device, dtype, torch.__version__.partition("+")[0], version("transformers")


def load_pretrained(folder: Path, **options: Any) -> tuple[Any, Any, list[str]]:
    """The tokenizer, the classifier, and the names of the weights that the folder lacks. Runs none of its code."""
    import transformers

    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    try:
        tokenizer = transformers.AutoTokenizer.from_pretrained(folder, trust_remote_code=False)
        network, report = transformers.AutoModelForSequenceClassification.from_pretrained(
            folder, trust_remote_code=False, weights_only=True, output_loading_info=True, **options
        )
    except Exception as error:  # each file format fails in its own way
        raise InputError(f"Could not load the model in {folder}: {error}") from error
    if len(tokenizer) <= len(tokenizer.all_special_tokens):
        raise InputError(f"The model in {folder} has no vocabulary. Save its tokenizer into the same folder.")
    return tokenizer, network, sorted(report["missing_keys"])


def encode(tokenizer: Any, network: Any, texts: Sequence[str], max_tokens: int) -> list[list[int]]:
    positions = getattr(network.config, "max_position_embeddings", max_tokens + 2) - 2  # RoBERTa reserves two
    limit = min(max_tokens, tokenizer.model_max_length, positions if positions > 0 else max_tokens)
    options = {"return_attention_mask": False, "return_token_type_ids": False}
    return tokenizer(list(texts), truncation=True, max_length=limit, **options)["input_ids"]


def probability_batches(network: Any, encoded: list[list[int]]) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Each batch holds texts of one length: nothing is padded, so no score depends on the texts beside it."""
    by_length = defaultdict(list)
    for position, tokens in enumerate(encoded):
        by_length[len(tokens)].append(position)
    for length, positions in sorted(by_length.items(), reverse=True):
        size = max(1, _BATCH_TOKENS[network.device.type] // length)
        for start in range(0, len(positions), size):
            batch = positions[start : start + size]
            with torch.inference_mode():
                tokens = torch.tensor([encoded[position] for position in batch], device=network.device)
                probabilities = network(input_ids=tokens).logits.float().softmax(dim=1).cpu().numpy()
            yield np.array(batch), probabilities


class TransformerScorer(Scorer):
    def __init__(self, folder: Path, settings: Score) -> None:
        self._folder, self._max_tokens = folder, settings.max_tokens
        self._device, self._dtype, *_ = back_end(settings)
        self.labels = model_labels(folder)
        self.key = self._key(model_files(folder), self._max_tokens, back_end(settings))

    @cached_property
    def _model(self) -> tuple[Any, Any]:
        tokenizer, network, missing = load_pretrained(self._folder, dtype=self._dtype)
        if missing:
            raise InputError(f"The model in {self._folder} is not a trained classifier: it lacks {missing[:3]}.")
        if network.config.pad_token_id is None:  # decoders refuse a batch without one, though none is used
            network.config.pad_token_id = -1
        return tokenizer, network.to(self._device).eval()

    def probability_batches(self, texts: Sequence[str]) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        tokenizer, network = self._model
        by_size = np.argsort([len(text) for text in texts], kind="stable")
        for start in range(0, len(texts), _TEXTS_IN_MEMORY):
            chunk = by_size[start : start + _TEXTS_IN_MEMORY]
            encoded = encode(tokenizer, network, [texts[position] for position in chunk], self._max_tokens)
            for positions, probabilities in probability_batches(network, encoded):
                yield chunk[positions], probabilities
