"""A finished run, shown: as one page, as DVC plots and as a dashboard, all from the same figures."""
