"""The training loop of every PyTorch model."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np
import pandas as pd
import torch

from tickertone.models.core.stopping import Weights, train_until_no_better
from tickertone.params import Sizes

DEVICE = "cuda" if torch.cuda.is_available() else "cpu"


class Batches(Protocol):
    def plan(self, rng: np.random.Generator | None = None) -> list[np.ndarray]:
        """The sample numbers in each batch; given `rng`, another split in another order."""

    def arguments(self, samples: np.ndarray) -> tuple:
        """What the network is called with. It returns a tuple, whose first item is the forecast."""


@dataclass(frozen=True)
class Objective:
    loss: Callable[[torch.Tensor, torch.Tensor], torch.Tensor]  # the mean over a batch, from its forecasts and targets
    targets: torch.Tensor  # of all training samples
    assess: Callable[[np.ndarray], dict[str, float]]  # the curve's figures, from the validation forecasts


def run(network: torch.nn.Module, data: Batches) -> list[np.ndarray]:
    """Each of the network's outputs for all samples, in order."""
    network.eval()
    plan = data.plan()
    with torch.no_grad():
        outputs = [network(*data.arguments(samples)) for samples in plan]
    order = np.argsort(np.concatenate(plan))
    return [torch.cat(parts).cpu().numpy()[order].astype(np.float64) for parts in zip(*outputs, strict=True)]


def fit(
    network: torch.nn.Module,
    optimizer: torch.optim.Optimizer,
    objective: Objective,
    parts: Sequence[Batches],
    sizes: Sizes,
    seed: int,
) -> tuple[Weights, pd.DataFrame]:
    """The weights of the epoch with the lowest validation loss, and the curve. `parts` are training and validation."""
    rng, (train, validation) = np.random.default_rng(seed), parts

    def one_epoch() -> tuple[Weights, dict[str, float]]:
        network.train()
        total, plan = 0.0, train.plan(rng)
        largest = max(map(len, plan))
        for samples in plan:
            loss = objective.loss(network(*train.arguments(samples))[0], objective.targets[samples]) * len(samples)
            optimizer.zero_grad()
            (loss / largest).backward()
            optimizer.step()
            total += loss.item()
        weights = {name: values.cpu().numpy().copy() for name, values in network.state_dict().items()}
        return weights, {"train_loss": total / len(objective.targets), **objective.assess(run(network, validation)[0])}

    return train_until_no_better(one_epoch, sizes)


def with_weights(network: torch.nn.Module, arrays: Mapping[str, np.ndarray]) -> Any:
    network.load_state_dict({name: torch.tensor(arrays[name]) for name in network.state_dict()})
    return network


def tensor(values: Any) -> torch.Tensor:
    return torch.as_tensor(values, device=DEVICE)
