import numpy as np
import pytest
import torch

from tickertone.params import Score
from tickertone.sources.simulated.texts import labelled_texts
from tickertone.text import int8
from tickertone.text.encoder import Encoder
from tickertone.text.networks import load_pretrained
from tickertone.text.scorers import load_classifier

pytestmark = pytest.mark.skipif(not int8.available() or torch.cuda.is_available(), reason="needs an x86 CPU as device")

TEXTS = labelled_texts(300, seed=9)["text"].tolist()
AUTO, FP32 = (Score(max_tokens=64, precision=each, quiet_days="decay", half_life=1) for each in ("auto", "fp32"))


def in_order(batches):
    positions, values = zip(*batches, strict=True)
    return np.concatenate(values)[np.argsort(np.concatenate(positions))]


@pytest.mark.parametrize("signs", [1, -1])
def test_a_layer_keeps_its_values_despite_a_huge_channel_and_extreme_weights(signs):
    torch.manual_seed(0)
    layer, x = torch.nn.Linear(256, 64), torch.randn(2, 300, 256).exp() * signs
    layer.weight.data[:8] = 0.06  # all at the top of their range, where sums could overflow
    x[..., 7] += 500
    with torch.inference_mode():
        exact, rounded = layer(x[1]), int8.Int8Linear(layer, x[0])(x[1])
    assert (rounded - exact).std() < 0.03 * exact.std(dim=0).mean()


def test_int8_scores_are_close_to_fp32s_and_the_same_in_any_batch(classifier):
    quick, exact = (load_classifier(str(classifier), None, settings) for settings in (AUTO, FP32))
    scores = in_order(quick.score_batches(TEXTS))
    assert quick.reader.precision == "int8" and quick.key != exact.key
    assert 0 < np.abs(scores - in_order(exact.score_batches(TEXTS))).mean() < 0.01
    assert [in_order(quick.score_batches([text]))[0] for text in TEXTS[:30]] == pytest.approx(scores[:30], abs=1e-5)


def test_the_scorer_and_the_encoder_round_alike(classifier):
    scorer, vectors = load_classifier(str(classifier), None, AUTO), []
    scorer.on_embeddings = vectors.append
    positions = [batch for batch, _ in scorer.score_batches(TEXTS)]
    alone = in_order(Encoder(classifier, AUTO).embedding_batches(TEXTS))
    assert np.array_equal(in_order(zip(positions, vectors, strict=True)), alone)


def test_bf16_is_next_where_the_hardware_has_it(classifier, monkeypatch):
    monkeypatch.setattr("tickertone.text.networks.has_bf16", lambda _: True)
    monkeypatch.setattr("tickertone.text.int8.available", lambda: False)
    quick, exact = (load_classifier(str(classifier), None, settings) for settings in (AUTO, FP32))
    assert quick.reader.precision == "bf16"
    assert 0 < np.abs(in_order(quick.score_batches(TEXTS)) - in_order(exact.score_batches(TEXTS))).mean() < 0.01


def test_a_model_that_rounding_would_move_runs_in_fp32(classifier, tmp_path, capsys, monkeypatch):
    monkeypatch.setattr("tickertone.text.networks.has_bf16", lambda _: True)
    tokenizer, network, _ = load_pretrained(classifier, "AutoModelForSequenceClassification")
    with torch.no_grad():  # a head that magnifies the smallest differences between texts
        logits = network(**tokenizer(TEXTS, padding=True, return_tensors="pt")).logits
        network.classifier.bias.sub_(logits.mean(dim=0)).mul_(30)
        network.classifier.weight.mul_(30)
    for part in (tokenizer, network):
        part.save_pretrained(tmp_path)
    checked, exact = (load_classifier(str(tmp_path), None, settings) for settings in (AUTO, FP32))
    checked.on_embeddings = lambda _: pytest.fail("the encoder's cache holds int8 embeddings")
    assert np.array_equal(in_order(checked.score_batches(TEXTS)), in_order(exact.score_batches(TEXTS)))
    assert capsys.readouterr().err.count("too far") == 2


def test_reading_leaves_torchs_threads_as_they_were(classifier):
    before, scorer = torch.get_num_threads(), load_classifier(str(classifier), None, AUTO)
    next(batches := scorer.score_batches(TEXTS))
    batches.close()
    assert torch.get_num_threads() == before
