"""The `finetuned` scorer: a pretrained encoder, trained further on labelled texts."""

import copy
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import torch

from tickertone.params import Params
from tickertone.progress import progress_bar
from tickertone.sources.labelled import LABELS
from tickertone.text.scorers import transformer
from tickertone.text.scorers.hub import find_model

_HEAD_SPEED = 20  # the new output layer starts from noise, and has much further to go than the encoder
_LENGTH_JITTER = 12  # tokens; batches are of similar length, yet differ between epochs

load = transformer.TransformerScorer


def fit(train: pd.DataFrame, held_out: pd.DataFrame, params: Params, folder: Path) -> dict[str, Any]:
    """Train with AdamW, warm-up and linear decay, and save the epoch that does best on `held_out`."""
    from transformers import get_linear_schedule_with_warmup

    settings, device = params.fit_scorer, transformer.best_device()
    torch.manual_seed(settings.seed)
    rng = np.random.default_rng(settings.seed)
    base = find_model(settings.base, settings.revision)
    tokenizer, network, _ = transformer.load_pretrained(
        base,
        id2label=dict(enumerate(LABELS)),
        label2id={label: index for index, label in enumerate(LABELS)},
        ignore_mismatched_sizes=True,
        dtype=torch.float32,
    )
    network.to(device)
    encoded, held_out_encoded = (
        transformer.encode(tokenizer, network, table["text"].tolist(), params.score.max_tokens)
        for table in (train, held_out)
    )
    lengths, labels = np.array([len(tokens) for tokens in encoded]), torch.tensor(train["label"].tolist())
    batches_per_epoch = -(-len(train) // settings.batch)
    steps = settings.epochs * batches_per_epoch
    pretrained = {id(weights) for weights in network.base_model.parameters()}
    head = [weights for weights in network.parameters() if id(weights) not in pretrained]
    groups = [{"params": network.base_model.parameters()}, {"params": head, "lr": _HEAD_SPEED * settings.learning_rate}]
    optimizer = torch.optim.AdamW(groups, settings.learning_rate, weight_decay=0.01, fused=True)
    schedule = get_linear_schedule_with_warmup(optimizer, steps // 10, steps)
    use_bf16 = params.score.precision == "auto" and transformer.has_bf16(device)

    accuracies: list[float] = []
    with progress_bar("Fine-tuning", total=steps, unit="batch") as bar:
        for _ in range(settings.epochs):
            network.train()
            order = np.argsort(lengths + rng.uniform(0, _LENGTH_JITTER, len(lengths)))
            batches = np.array_split(order, batches_per_epoch)
            for batch in (batches[index] for index in rng.permutation(len(batches))):
                inputs = tokenizer.pad({"input_ids": [encoded[row] for row in batch]}, return_tensors="pt").to(device)
                with torch.autocast(device, torch.bfloat16, enabled=use_bf16):
                    logits = network(**inputs).logits.float()
                torch.nn.functional.cross_entropy(logits, labels[batch].to(device), label_smoothing=0.1).backward()
                torch.nn.utils.clip_grad_norm_(network.parameters(), 1.0)
                optimizer.step()
                schedule.step()
                optimizer.zero_grad()
                bar.update()
            accuracies.append(_accuracy(network.eval(), held_out_encoded, held_out["label"].to_numpy()))
            if accuracies[-1] == max(accuracies):
                best_epoch, best_weights = len(accuracies), copy.deepcopy(network.state_dict())

    network.load_state_dict(best_weights)
    network.save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return {
        "base": settings.base,
        "base_revision": base.name,
        "held_out_accuracy_by_epoch": accuracies,
        "epoch": best_epoch,
    }


def _accuracy(network: Any, encoded: list[list[int]], labels: np.ndarray) -> float:
    batches = transformer.probability_batches(network, encoded)
    return sum(int((chances.argmax(axis=1) == labels[rows]).sum()) for rows, chances in batches) / len(labels)
