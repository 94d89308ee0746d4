import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import torch
import transformers

from tests.stages import run_stage
from tests.studies import PROJECT, set_params
from tickertone import tables
from tickertone.errors import InputError
from tickertone.params import load_params
from tickertone.paths import Paths
from tickertone.text.embedding import Embeddings, write_embeddings

PATHS = Paths("demo")
TEXTS = pd.Series(["record demand for its trade kit", "great news", "", "great news", "recalls its kit"])


@pytest.fixture(autouse=True)
def empty_cache(tiny, tmp_path, monkeypatch):
    monkeypatch.setenv("TICKERTONE_CACHE", str(tmp_path / "cache"))
    set_params(Path("params.yaml"), {"score.precision": "fp32"})


def embed(texts, encoder):
    set_params(Path("params.yaml"), {"embed.encoder": str(encoder)})
    write_embeddings(texts, load_params(), PATHS.scorer, PATHS.embeddings)
    stored = Embeddings.open(PATHS.embeddings)
    return stored.vectors[stored.rows(texts)]


def test_an_embedding_is_the_mean_last_hidden_state_at_half_precision(classifier):
    found = embed(TEXTS, classifier)
    tokenizer = transformers.AutoTokenizer.from_pretrained(classifier)
    with torch.no_grad():
        states = transformers.AutoModel.from_pretrained(classifier)(**tokenizer(TEXTS[0], return_tensors="pt"))
    assert found[0] == pytest.approx(states.last_hidden_state[0].mean(dim=0).numpy(), abs=2e-3)
    vectors = Embeddings.open(PATHS.embeddings).vectors
    assert isinstance(vectors.base, np.memmap) and (vectors.dtype, vectors.shape) == (np.float16, (4, 32))


@pytest.mark.parametrize(
    "config",
    [
        transformers.T5Config(vocab_size=999, d_model=8, d_kv=4, d_ff=8, num_layers=1, num_heads=2),
        transformers.DistilBertConfig(vocab_size=999, dim=8, hidden_dim=8, n_layers=1, n_heads=2),
    ],
    ids=lambda config: config.model_type,
)
def test_other_architectures_serve_as_encoders(classifier, tmp_path, config):
    transformers.AutoModel.from_config(config).save_pretrained(tmp_path / "encoder")
    transformers.AutoTokenizer.from_pretrained(classifier).save_pretrained(tmp_path / "encoder")
    found = embed(TEXTS, tmp_path / "encoder")
    assert found.shape == (5, 8) and len(np.unique(found, axis=0)) == 4


def test_a_pulled_output_spares_the_work_on_a_new_machine(classifier, tmp_path, capsys):
    first = embed(TEXTS[:2], classifier)
    shutil.rmtree(tmp_path / "cache")
    assert np.array_equal(embed(TEXTS[::-1], classifier)[[-1, -2]], first)
    assert "Embedding 2 texts with" in capsys.readouterr().err.split("in the cache.")[1]


def test_the_scorers_pass_also_gives_its_embeddings(classifier, tmp_path, capsys):
    set_params(Path("params.yaml"), {"datasets.demo.scorer": str(classifier), "models": ["mix_lstm"]})
    for stage in ("fit_scorer", "score", "embed"):
        run_stage(stage)
    assert "Embedding 0 texts with the scorer's own network" in capsys.readouterr().err
    shared = np.array(Embeddings.open(PATHS.embeddings).vectors)
    shutil.rmtree(tmp_path / "cache")
    shutil.rmtree(PATHS.embeddings)
    run_stage("embed")
    assert Embeddings.open(PATHS.embeddings).vectors == pytest.approx(shared, abs=4e-3)


def test_without_a_model_that_needs_it_the_stage_loads_no_network():
    set_params(Path("params.yaml"), {"embed.encoder": "nobody/nothing", "models": ["stgnn", "lstm"]})
    run = subprocess.run([sys.executable, "-X", "importtime", PROJECT / "stages/embed.py"], capture_output=True)
    assert run.returncode == 0 and b"| torch\n" not in run.stderr and b" transformers" not in run.stderr
    assert tables.read_manifest(PATHS.embeddings)["texts"] == 0


def test_a_missing_folder_is_named():
    with pytest.raises(InputError, match=r"\./nowhere does not exist"):
        embed(TEXTS, "./nowhere")
