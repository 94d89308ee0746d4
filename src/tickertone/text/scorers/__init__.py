"""Scorers. A new built-in one is a module with `fit`, `fit_key` and `load`, and one line in `BUILT_IN`."""

import shutil
from importlib import import_module
from pathlib import Path
from typing import Any

from tickertone import tables
from tickertone.params import Params, Score, load_params
from tickertone.text import hub
from tickertone.text.scorers.base import Scorer, label_signs

BUILT_IN = {
    "finetuned": "tickertone.text.scorers.finetuned",
    "accurate": "tickertone.text.scorers.accurate",
    "svm": "tickertone.text.scorers.svm",
}
VENDOR = "vendor"  # the texts come with their scores

_SETTINGS_OUTSIDE_A_STUDY = Score(max_tokens=128, precision="auto", quiet_days="decay", half_life=2)


def make_scorer(params: Params, folder: Path) -> dict[str, Any]:
    """Fill `folder` with the dataset's scorer: train a built-in one, copy a local one, or pin one from the hub."""
    name = params.data.scorer
    folder.mkdir(parents=True, exist_ok=True)
    manifest: dict[str, Any] = {"data": params.data.origin, "scorer": name}
    if name in BUILT_IN:
        from tickertone.text.scorers.training import trained_folder

        trained = trained_folder(import_module(BUILT_IN[name]), params)
        shutil.copytree(trained, folder, dirs_exist_ok=True)
        manifest |= tables.read_manifest(trained)
    elif name != VENDOR:
        found = _find_classifier(name, params.data.revision)
        if hub.local_folder(name):
            for path in hub.model_files(found):
                shutil.copyfile(path, folder / path.name)
        else:
            manifest["revision"] = found.name
    tables.write_manifest(manifest, folder)
    return manifest


def load_scorer(folder: Path, settings: Score) -> Scorer:
    """The scorer that `make_scorer` left in `folder`."""
    manifest = tables.read_manifest(folder)
    if manifest["scorer"] in BUILT_IN:
        scorer: Scorer = import_module(BUILT_IN[manifest["scorer"]]).load(folder, settings)
        return scorer
    return load_classifier(str(scorer_files(folder)), None, settings)


def scorer_files(folder: Path) -> Path:
    """Where the files of the scorer in `folder` are: those of a hub model stay in the hub's own cache."""
    manifest = tables.read_manifest(folder)
    return hub.find_model(manifest["scorer"], manifest["revision"]) if "revision" in manifest else folder


def scorer_by_name(name: str, revision: str | None) -> Scorer:
    """A scorer outside the pipeline. A built-in one learns the dataset's `labels`, or tweets for simulated ones."""
    if name not in BUILT_IN:
        settings = load_params().score if Path("stages", "score.py").exists() else _SETTINGS_OUTSIDE_A_STUDY
        if (folder := hub.local_folder(name)) and (folder / "manifest.json").exists():
            return load_scorer(folder, settings)
        return load_classifier(name, revision, settings)
    from tickertone.text.scorers.training import trained_folder

    params, module = load_params(), import_module(BUILT_IN[name])
    if params.data.labels == "simulated":
        on_tweets = {params.dataset: params.data.model_copy(update={"labels": "tweets"})}
        params = params.model_copy(update={"datasets": on_tweets})
    scorer: Scorer = module.load(trained_folder(module, params), params.score)
    return scorer


def load_classifier(name: str, revision: str | None, settings: Score) -> Scorer:
    """Any Hugging Face classifier, by hub id or folder."""
    folder = _find_classifier(name, revision)
    from tickertone.text.scorers.transformer import TransformerScorer

    return TransformerScorer(folder, settings)


def _find_classifier(name: str, revision: str | None) -> Path:
    folder = hub.find_model(name, revision)
    label_signs(hub.model_labels(folder), name)
    return folder
