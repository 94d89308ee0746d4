"""The first paper's GRU."""

from tickertone.models.core.recurrent import Recurrent


class Gru(Recurrent):
    cell = "GRU"


MODEL = Gru
