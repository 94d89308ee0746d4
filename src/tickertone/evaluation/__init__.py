"""How good forecasts are, and whether one set of them beats another."""
