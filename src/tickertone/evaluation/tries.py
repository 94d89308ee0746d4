"""How many times the question has been asked of a dataset."""

import json
import re
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML, YAMLError

from tickertone.git import committed_runs, experiments, git
from tickertone.params import Params

_ONLY_ADD_DATA = ("end", "refresh")  # a daily update is not another try


def count_tries(params: Params) -> int:
    """The distinct settings with `variant: sentiment` among DVC's experiments, committed runs and this one."""
    wanted = "".join(f"{revision}:./params.yaml\n" for revision in (*experiments(), *committed_runs()))
    blobs = re.findall(
        r"^blob (\w+)$", git("cat-file", "--batch-check=%(objecttype) %(objectname)", given=wanted), re.M
    )
    texts = [Path("params.yaml").read_text(encoding="utf-8"), *(git("cat-file", "blob", blob) for blob in set(blobs))]
    return max(1, len({_settings(text, params.dataset) for text in texts} - {None}))


def _settings(text: str, dataset: str) -> str | None:
    """What shaped a run's verdict, or None for a run of another dataset or of a control."""
    try:
        params: dict[str, Any] = YAML(typ="safe", pure=True).load(text)
        if (params["dataset"], params["variant"]) != (dataset, "sentiment"):
            return None
        block = {key: value for key, value in params["datasets"][dataset].items() if key not in _ONLY_ADD_DATA}
        models = {name: params["train"][name] for name in params["models"]}
        used = params | {"datasets": block, "models": models, "train": None, "controls": None}
        used["evaluate"] = params["evaluate"] | {"cost_bps": None}
        return json.dumps(json.loads(json.dumps(used, default=str), parse_int=float), sort_keys=True)  # 2 is 2.0
    except (YAMLError, LookupError, TypeError, ValueError):  # a commit whose params never ran
        return None
