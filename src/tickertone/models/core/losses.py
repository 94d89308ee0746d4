"""Losses, one value for each sample. They take NumPy and JAX arrays alike."""

from typing import Any

import numpy as np

_LEAST_PROBABILITY = 1e-7


def squared_error(predicted: Any, y: Any) -> Any:
    return (predicted - y) ** 2


def cross_entropy(probability: Any, label: Any) -> Any:
    """`probability` is of the label 1."""
    of_the_label = label * probability + (1 - label) * (1 - probability)
    return -probability.__array_namespace__().log(of_the_label + _LEAST_PROBABILITY)


def assess_regression(y: np.ndarray, predicted: np.ndarray) -> dict[str, float]:
    return {"validation_loss": float(squared_error(predicted, y).mean())}


def assess_classification(labels: np.ndarray, probability: np.ndarray) -> dict[str, float]:
    return {
        "validation_loss": float(cross_entropy(probability, labels).mean()),
        "validation_accuracy": float(((probability > 0.5) == labels).mean()),
    }
