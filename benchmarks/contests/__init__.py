"""Each contest lists `CONTESTANTS`: functions that give their figures, with the seconds under `s`."""
