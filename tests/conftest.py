import contextlib
import os
import shutil
from pathlib import Path

import pytest
from hypothesis import settings

from tests.stages import run_stage, run_to_features
from tests.studies import PROJECT, TINY, set_params
from tickertone.models import MODELS
from tickertone.sources.simulated.texts import labelled_texts

SHARED = Path(__file__).parents[2] / "shared"
_SMALL_NETWORK = {"units": [8, 4], "dense": 4, "learning_rate": 0.02}
_SMALL_STACK = {"lstm_units": 8, "dense": 8, "learning_rate": 0.02}

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=50, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def isolated_environment(tmp_path_factory):
    """Keep the user's caches, keys and DVC settings out of the tests, and telemetry off."""
    home = tmp_path_factory.mktemp("home")
    for name in ("TICKERTONE_MIRROR", "TICKERTONE_RAY", "RAPIDAPI_KEY", "DVC_ROOT"):
        os.environ.pop(name, None)
    for name in ("TICKERTONE_CACHE", "DVC_SITE_CACHE_DIR", "DVC_GLOBAL_CONFIG_DIR", "DVC_SYSTEM_CONFIG_DIR"):
        os.environ[name] = str(home / name.lower())
    os.environ.update(DVC_NO_ANALYTICS="1", HF_HUB_DISABLE_TELEMETRY="1", AWS_EC2_METADATA_DISABLED="true")


@pytest.fixture(scope="session")
def shared():
    if not (SHARED / "data").is_dir():
        pytest.skip("needs the real data in ../shared, which is not part of the repository")
    return SHARED


@pytest.fixture(scope="session")
def tiny_files(tmp_path_factory, isolated_environment):
    root = tmp_path_factory.mktemp("tiny")
    shutil.copy(PROJECT / "params.yaml", root)
    small_networks = {f"train.{name}.{key}": size for name in ("lstm", "gru") for key, size in _SMALL_NETWORK.items()}
    set_params(root / "params.yaml", TINY | small_networks)
    with contextlib.chdir(root):
        run_stage("collect")
        run_stage("fit_scorer")
        run_to_features()
    return root


@pytest.fixture
def tiny(tiny_files, tmp_path, monkeypatch):
    """The working directory holds a small simulated study, run up to its features."""
    root = shutil.copytree(tiny_files, tmp_path / "tiny")
    monkeypatch.chdir(root)
    return root


@pytest.fixture(scope="session")
def classifier(tmp_path_factory):
    """A real, tiny BERT with random weights and the labels of ProsusAI/finbert."""
    import torch
    from transformers import BertConfig, BertForSequenceClassification, BertTokenizer

    folder = tmp_path_factory.mktemp("classifier")
    words = sorted({word for text in labelled_texts(500, 0)["text"] for word in text.lower().replace(".", "").split()})
    vocabulary = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *filter(str.isalpha, words)]
    BertTokenizer(vocab={word: index for index, word in enumerate(vocabulary)}).save_pretrained(folder)
    torch.manual_seed(0)
    sizes = {"hidden_size": 32, "num_hidden_layers": 1, "num_attention_heads": 2, "intermediate_size": 32}
    labels = dict(enumerate(["positive", "negative", "neutral"]))
    config = BertConfig(vocab_size=len(vocabulary), initializer_range=0.2, id2label=labels, **sizes)
    BertForSequenceClassification(config).save_pretrained(folder)
    return folder


@pytest.fixture
def with_texts(tiny, classifier):
    """`tiny`, made ready for every model: it also has embeddings and the tweet graph."""
    stacks = {
        f"train.{name}.{key}": size
        for name in ("mix_lstm", "mix_gru", "mix_bigru")
        for key, size in _SMALL_STACK.items()
    }
    stacks |= {"train.mix_gru.gru_units": [4], "train.mix_bigru.gru_units": [4]}
    set_params(tiny / "params.yaml", {"models": list(MODELS), "embed.encoder": str(classifier), **stacks})
    run_stage("embed")
    run_stage("graph")
    return tiny
