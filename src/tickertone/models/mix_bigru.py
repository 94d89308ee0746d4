"""The third paper's extended stack: an LSTM layer, then bidirectional GRU layers."""

from tickertone.models.core.mixing import Mixing


class MixBigru(Mixing):
    bidirectional = True


MODEL = MixBigru
