"""Training a pretrained encoder further, on labelled texts."""

import copy
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import torch

from tickertone.params import Params
from tickertone.progress import progress_bar
from tickertone.sources.labelled import LABELS
from tickertone.text import networks
from tickertone.text.hub import find_model, model_files
from tickertone.text.scorers.base import fingerprint
from tickertone.text.scorers.transformer import CLASSIFIER

_HEAD_SPEED = 20  # the new output layer starts from noise, and has much further to go than the encoder
_SMOOTHING = 0.1


def fit(recipe: str, train: pd.DataFrame, held_out: pd.DataFrame, params: Params, folder: Path) -> dict[str, Any]:
    """Train with AdamW, warm-up and linear decay, and save the epoch with the lowest loss on `held_out`."""
    from transformers import get_linear_schedule_with_warmup

    settings, (device, use_bf16) = getattr(params.fit_scorer, recipe), _hardware(params)
    torch.manual_seed(params.fit_scorer.seed)
    rng = np.random.default_rng(params.fit_scorer.seed)
    base = find_model(settings.base, settings.revision)
    tokenizer, network = _new_classifier(base)
    network.to(device)
    encoded, held_out_encoded = (
        networks.encode(tokenizer, network, table["text"].tolist(), params.score.max_tokens)
        for table in (train, held_out)
    )
    lengths, labels = np.array([len(tokens) for tokens in encoded]), torch.tensor(train["label"].tolist())
    batches_per_epoch = -(-len(train) // settings.batch)
    steps = settings.epochs * batches_per_epoch
    optimizer = _optimizer(network, settings.learning_rate)
    schedule = get_linear_schedule_with_warmup(optimizer, steps // 10, steps)

    curve: list[dict[str, float]] = []
    with progress_bar("Fine-tuning", total=steps, unit="batch") as bar:
        for epoch in range(1, settings.epochs + 1):
            network.train()
            order = np.argsort(lengths + rng.uniform(0, settings.length_jitter, len(lengths)))
            batches = np.array_split(order, batches_per_epoch)
            nudge = settings.nudge if epoch > settings.plain_epochs else 0
            for batch in (batches[index] for index in rng.permutation(len(batches))):
                inputs = tokenizer.pad({"input_ids": [encoded[row] for row in batch]}, return_tensors="pt").to(device)
                _add_gradients(network, inputs, labels[batch].to(device), nudge, use_bf16)
                torch.nn.utils.clip_grad_norm_(network.parameters(), 1.0)
                optimizer.step()
                schedule.step()
                optimizer.zero_grad()
                bar.update()
            curve.append(_assess(network.eval(), held_out_encoded, held_out["label"].to_numpy()))
            if epoch == 1 or curve[-1]["loss"] == min(point["loss"] for point in curve):
                best_epoch, best_weights = epoch, copy.deepcopy(network.state_dict())

    network.load_state_dict(best_weights)
    network.save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return {"base": settings.base, "base_revision": base.name, "held_out_by_epoch": curve, "epoch": best_epoch}


def fit_key(recipe: str, params: Params) -> object:
    """What shapes the trained model, besides its texts and the seed."""
    settings = getattr(params.fit_scorer, recipe)
    files = [*model_files(find_model(settings.base, settings.revision)), Path(__file__), Path(networks.__file__)]
    return fingerprint(files, settings, params.score.max_tokens, _hardware(params), networks.versions())


def _hardware(params: Params) -> tuple[str, bool]:
    """The device, and whether it trains in bf16."""
    device = networks.best_device()
    return device, params.score.precision == "auto" and networks.has_bf16(device)


def _new_classifier(base: Path) -> tuple[Any, Any]:
    tokenizer, network, _ = networks.load_pretrained(
        base,
        CLASSIFIER,
        id2label=dict(enumerate(LABELS)),
        label2id={label: index for index, label in enumerate(LABELS)},
        ignore_mismatched_sizes=True,
        dtype=torch.float32,
    )
    for name, layer in network.named_modules():
        if name.endswith("attention.self.dropout"):  # it rules out the fused attention kernel
            layer.p = 0.0
    return tokenizer, network


def _optimizer(network: Any, learning_rate: float) -> Any:
    pretrained = {id(weights) for weights in network.base_model.parameters()}
    head = [weights for weights in network.parameters() if id(weights) not in pretrained]
    groups = [{"params": network.base_model.parameters()}, {"params": head, "lr": _HEAD_SPEED * learning_rate}]
    return torch.optim.AdamW(groups, learning_rate, weight_decay=0.01, fused=True)


def _add_gradients(network: Any, inputs: Any, labels: Any, nudge: float, use_bf16: bool) -> None:
    """Of the loss on a batch, and again with its embeddings nudged in the direction that hurts most."""

    def backward(shift: Any) -> Any:
        embedded = network.get_input_embeddings()(inputs["input_ids"]) + shift
        embedded.retain_grad()
        with torch.autocast(network.device.type, torch.bfloat16, enabled=use_bf16):
            logits = network(inputs_embeds=embedded, attention_mask=inputs["attention_mask"]).logits
        torch.nn.functional.cross_entropy(logits.float(), labels, label_smoothing=_SMOOTHING).backward()
        return embedded.grad

    slope = backward(0.0)
    if nudge:
        backward(nudge * slope / (slope.norm(dim=(1, 2), keepdim=True) + 1e-12))


def _assess(network: Any, encoded: list[list[int]], labels: np.ndarray) -> dict[str, float]:
    positions, batches = zip(*networks.token_batches(network, encoded), strict=True)
    rows, chances = np.concatenate(positions), np.concatenate([networks.probabilities(network, x) for x in batches])
    loss = torch.nn.functional.cross_entropy(
        torch.tensor(chances).log(), torch.tensor(labels[rows]), label_smoothing=_SMOOTHING
    )
    return {"loss": loss.item(), "accuracy": float((chances.argmax(axis=1) == labels[rows]).mean())}
