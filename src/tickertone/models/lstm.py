"""The first paper's LSTM."""

from tickertone.models.core.recurrent import Recurrent


class Lstm(Recurrent):
    cell = "LSTM"


MODEL = Lstm
