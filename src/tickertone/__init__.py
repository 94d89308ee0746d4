"""Does news and tweet sentiment improve a stock forecast?"""

import os

# Idle OpenMP threads spin by default, which makes experiments that share cores many times slower.
os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")
os.environ.setdefault("GOMP_SPINCOUNT", "2000")
os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
