"""Linear layers that multiply 8-bit integers, on x86 processors."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

import torch
from torch import Tensor, nn

_INPUT_STEPS = 255
_WEIGHT_STEPS = 64  # with more, two products overflow the 16 bits in which AVX2 adds them
_SMOOTHING = 0.35  # how much of an input channel's spread moves into the weights


def available() -> bool:
    return bool(torch.backends.mkldnn.is_available() and torch.backends.cpu.get_cpu_capability().startswith("AVX"))


class Int8Linear:
    """y = W x + b, computed as (W s) ((x - m) / s) + (W m + b), with the two factors rounded to integers.

    m and s, a centre and a scale for each input channel, come from `sample` [tokens, inputs]; they tame the few huge
    channels that transformers have. Each token then has its own range, so no result depends on its batch.
    """

    def __init__(self, layer: nn.Linear, sample: Tensor) -> None:
        weight, centre, variance = layer.weight.detach(), sample.mean(dim=0), sample.var(dim=0)
        spread = (variance + variance.mean() / 4).sqrt()  # a channel that is quiet in the sample may not stay so
        scale = (spread**_SMOOTHING / weight.norm(dim=0).clamp(min=1e-6) ** (1 - _SMOOTHING)).clamp(min=1e-12)
        self._gain, self._shift = 1 / scale, -centre / scale
        self._bias = nn.functional.linear(centre, weight, layer.bias)
        weight = weight * scale
        step = weight.abs().amax(dim=1).clamp(min=1e-12) / _WEIGHT_STEPS
        rounded = weight.div_(step[:, None]).round_()
        self._row_sums = rounded.sum(dim=1) * step
        packed = torch.ops.onednn.qlinear_prepack(rounded.to(torch.int8), None)
        self._weights = packed, step, torch.zeros(len(weight), dtype=torch.int64)

    def __call__(self, x: Tensor) -> Tensor:
        x = torch.addcmul(self._shift, x, self._gain)
        low = x.amin(dim=-1, keepdim=True)
        step = (x.amax(dim=-1, keepdim=True) - low).clamp_(min=1e-12) / _INPUT_STEPS
        rounded = torch.from_numpy(x.sub_(low - step / 2).mul_(1 / step).numpy().astype("u1"))  # torch casts 6x slower
        y = torch.ops.onednn.qlinear_pointwise(rounded, 1.0, 0, *self._weights, None, 1.0, 0, x.dtype, "none", [], "")
        return torch.addcmul(self._bias, y, step, out=y).addcmul_(low, self._row_sums)


@contextmanager
def recording(network: nn.Module) -> Iterator[dict[nn.Linear, list[Tensor]]]:
    """The inputs [tokens, channels] that its linear layers get meanwhile. A layer that sees whole texts is left out."""
    samples: dict[nn.Linear, list[Tensor]] = defaultdict(list)

    def record(layer: nn.Linear, inputs: Any) -> None:
        if inputs[0].ndim == 3 and inputs[0].shape[1] > 1:
            samples[layer].append(inputs[0].flatten(end_dim=1))

    with ExitStack() as hooks:
        for layer in network.modules():
            if type(layer) is nn.Linear:
                hooks.enter_context(layer.register_forward_pre_hook(record))
        yield samples


def switch_on(samples: dict[nn.Linear, list[Tensor]]) -> None:
    for layer, inputs in samples.items():
        layer.forward = Int8Linear(layer, torch.cat(inputs))


def switch_off(samples: dict[nn.Linear, list[Tensor]]) -> None:
    for layer in samples:
        del layer.forward
