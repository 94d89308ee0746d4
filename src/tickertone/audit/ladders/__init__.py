"""The papers' protocols, leaks and all, with one leak removed at each step. Only `tickertone audit` runs them."""
