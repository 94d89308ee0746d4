"""`tickertone audit blindness`, on a study with its own copy of the code."""

import shutil

import pytest

from tests.studies import PROJECT, Study

OWN_MODEL = """
import numpy as np

from tickertone.models.no_change import NoChange


class Own(NoChange):
    shrunk = True

    def predict(self, windows):
        return {}


MODEL = Own
"""
FORECASTS = {
    "honest": "windows.latest()[:, 0]",
    "peeking": "windows.values[np.minimum(windows.ends + 1, len(windows.values) - 1), 0]",
    "centred": "windows.latest()[:, 0] - windows.values[:, 0].mean()",
    "dicey": "np.random.default_rng().normal(size=len(windows))",
}


@pytest.fixture
def study(tiny):
    for folder in ("src", "stages"):
        shutil.copytree(PROJECT / folder, tiny / folder, ignore=shutil.ignore_patterns("__pycache__"))
    return Study(tiny)


def add_models(study, forecasts):
    package = study.root / "src/tickertone/models"
    for name, forecast in forecasts.items():
        (package / f"{name}.py").write_text(OWN_MODEL.format(forecast))
    registry = package / "__init__.py"
    registry.write_text(registry.read_text().replace("MODELS = (", f"MODELS = (*{list(forecasts)},"))
    study.set({"models": list(forecasts)})


def test_an_honest_study_passes_and_is_left_as_it_was(study):
    files = {path: path.read_bytes() for path in study.root.glob("data/**/*.*")}
    assert "No earlier forecast changed" in " ".join(study.run("tickertone", "audit", "blindness").split())
    arms = study.json("metrics/audit/demo-blindness.json")["arms"]
    assert len(arms) == 4 and all(arm["forecasts"] > 150 and arm["changed"] == 0 for arm in arms.values())
    assert files == {path: path.read_bytes() for path in study.root.glob("data/**/*.*")}


def test_added_models_that_leak_are_caught(study):
    add_models(study, FORECASTS)
    assert "saw the future" in " ".join(study.run("tickertone", "audit", "blindness", fails=True).split())
    arms = study.json("metrics/audit/demo-blindness.json")["arms"]
    found = {name: arms[f"{name}-sentiment"]["finding"] for name in FORECASTS}
    assert found == {"honest": "blind", "peeking": "leaks", "centred": "leaks", "dicey": "unrepeatable"}
    assert arms["peeking-sentiment"]["changed"] == 3  # only the forecasts of the last day before the cut


def test_what_stops_the_audit_is_named(study):
    study.set({"models": ["nonesuch"]})
    assert "There is no model 'nonesuch'" in study.run("tickertone", "audit", "blindness", fails=True)
    shutil.rmtree(study.root / "data")
    for part in ("blindness", "mixing"):
        assert "Run `dvc repro`" in study.run("tickertone", "audit", part, fails=True)
