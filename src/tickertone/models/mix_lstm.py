"""The third paper's baseline: one LSTM layer."""

from tickertone.models.core.mixing import Mixing

MODEL = Mixing
