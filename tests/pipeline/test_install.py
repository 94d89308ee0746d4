"""From a wheel or a Git URL to a verdict, outside the checkout. The new environment borrows only the dependencies."""

import shutil
import site
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner

from tests.studies import PROJECT, TINY, Study
from tickertone.cli import main
from tickertone.params import load_params

INSTALL = ("pip", "install", "--no-deps", "--no-build-isolation", "--no-index", "--ignore-installed")


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    """The project as it stands, committed."""
    copy = Study.create(tmp_path_factory.mktemp("project"), {})
    shutil.copy(PROJECT / "pyproject.toml", copy.root)
    copy.commit("Package")
    return copy


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_an_installed_package_starts_a_study_that_runs(repository, tmp_path, source):
    outside, python = Study(tmp_path), tmp_path / "env/bin/python"
    outside.run(sys.executable, "-m", "venv", "--without-pip", "env")
    (packages,) = tmp_path.glob("env/lib/*/site-packages")
    (packages / "borrowed.pth").write_text(site.getsitepackages()[0])
    if source == "wheel":
        outside.run(python, "-m", "pip", "wheel", *INSTALL[2:5], repository.root)
    outside.run(python, "-m", *INSTALL, *list(tmp_path.glob("*.whl")) or [f"git+{repository.root.as_uri()}"])
    assert str(packages) in outside.run(python, "-c", "import tickertone; print(tickertone.__file__)")

    machine = {
        "PATH": f"{python.parent}:{Path(shutil.which('git')).parent}:/bin",
        "GIT_CONFIG_GLOBAL": tmp_path / "none",
    }
    assert "Git has no user.name" in outside.run("tickertone", "init", "my study", **machine)
    study = Study(tmp_path / "my study")
    assert study.run("git", "status", "--porcelain") == ""
    assert study.run("git", "ls-files") == repository.run("git", "ls-files", ":!pyproject.toml")
    study.set(TINY)
    assert "Sentiment helps ridge" in study.run(
        python, "-m", "dvc", *{"wheel": ["repro"], "git": ["exp", "run"]}[source], **machine
    )
    assert "Sentiment improves the forecast of ridge" in (study.root / "metrics/report.html").read_text()


def test_init_leaves_a_folder_with_files_alone(tmp_path):
    (tmp_path / "notes.txt").write_text("mine")
    result = CliRunner().invoke(main, ["init", str(tmp_path)])
    assert result.exit_code == 1 and "is not empty" in result.output
    assert [path.name for path in tmp_path.iterdir()] == ["notes.txt"]


def test_init_from_a_used_checkout_starts_on_the_demo(repository, tmp_path):
    checkout = Study(shutil.copytree(repository.root, tmp_path / "checkout"))
    block = load_params(PROJECT / "params.yaml").datasets["stocknet"].model_dump(mode="json")
    checkout.set({"dataset": "mine", "datasets.mine": block})
    checkout.run("tickertone", "init", "../new", PYTHONPATH="src")
    params = load_params(tmp_path / "new/params.yaml")
    assert params.dataset == "demo" and "mine" not in params.datasets


def test_a_studys_commands_run_its_own_code(tmp_path):
    study = Study.create(tmp_path)
    file = tmp_path / "src/tickertone/cli/explain.py"
    file.write_text(file.read_text().replace("Print MODEL's", "Edited here:"))
    assert "Edited here:" in study.run("tickertone", "explain", "--help")
