"""Loading a Hugging Face network and batching its texts, for training and for reading."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np
import torch

from tickertone.errors import InputError

_TEXTS_IN_MEMORY = 50_000
_BATCH_TOKENS = {"cpu": 768, "cuda": 32_768, "mps": 8_192}


def best_device() -> str:
    return "cuda" if torch.cuda.is_available() else "mps" if torch.backends.mps.is_available() else "cpu"


def has_bf16(device: str) -> bool:
    """Whether bf16 runs in hardware; emulated, it is slower than fp32."""
    if device == "cuda":
        return bool(torch.cuda.is_bf16_supported(including_emulation=False))
    return device == "cpu" and bool(torch.cpu._is_avx512_bf16_supported())


def versions() -> tuple[str, str]:
    """Of the libraries that can move a result."""
    return torch.__version__.partition("+")[0], version("transformers")


def load_pretrained(folder: Path, auto_class: str, **options: Any) -> tuple[Any, Any, list[str]]:
    """The tokenizer, the network, and the names of the weights that the folder lacks. Runs none of its code."""
    import transformers

    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    try:
        tokenizer = transformers.AutoTokenizer.from_pretrained(folder, trust_remote_code=False)
        network, report = getattr(transformers, auto_class).from_pretrained(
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


def token_batches(network: Any, encoded: list[list[int]]) -> Iterator[tuple[np.ndarray, Any]]:
    """Positions in `encoded`, with their tokens [batch, length].

    Each batch holds texts of one length: nothing is padded, so no result depends on the texts beside it.
    """
    by_length = defaultdict(list)
    for position, tokens in enumerate(encoded):
        by_length[len(tokens)].append(position)
    for length, positions in sorted(by_length.items(), reverse=True):
        size = max(1, _BATCH_TOKENS[network.device.type] // length)
        for start in range(0, len(positions), size):
            batch = positions[start : start + size]
            yield np.array(batch), torch.tensor([encoded[position] for position in batch], device=network.device)


def text_batches(
    tokenizer: Any, network: Any, texts: Sequence[str], max_tokens: int
) -> Iterator[tuple[np.ndarray, Any]]:
    """`token_batches` of any number of texts."""
    by_size = np.argsort([len(text) for text in texts], kind="stable")
    for start in range(0, len(texts), _TEXTS_IN_MEMORY):
        chunk = by_size[start : start + _TEXTS_IN_MEMORY]
        encoded = encode(tokenizer, network, [texts[position] or "." for position in chunk], max_tokens)
        for positions, tokens in token_batches(network, encoded):
            yield chunk[positions], tokens


@torch.inference_mode()
def probabilities(classifier: Any, tokens: Any) -> np.ndarray:
    return classifier(input_ids=tokens).logits.float().softmax(dim=1).cpu().numpy()


def body(network: Any) -> Any:
    """The part of a network that turns tokens into their last hidden states."""
    return network.get_encoder() if network.config.is_encoder_decoder else network.base_model
