"""Forecasts of the days ahead from saved models, and the daily routine that logs and scores them."""
