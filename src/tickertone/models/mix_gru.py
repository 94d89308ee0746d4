"""The third paper's hybrid: an LSTM layer, then the GRU layers that its settings list."""

from tickertone.models.core.mixing import Mixing

MODEL = Mixing
