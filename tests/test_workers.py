import pickle
import threading
import time

import numpy as np
import pytest

from tests.cluster.conftest import free_port
from tickertone.errors import InputError
from tickertone.params import Score
from tickertone.text.portable import in_tasks
from tickertone.text.scorers import load_classifier
from tickertone.text.scorers.base import fingerprint
from tickertone.workers import ADDRESS, spread, stop_if_abandoned

SETTINGS = Score(max_tokens=32, precision="fp32", quiet_days="decay", half_life=2)


def later_items_sooner(factor, item):
    time.sleep(0.02 * (3 - item))
    yield from (factor * item, -item)


@pytest.mark.parametrize("threads", [1, 3])
def test_results_come_in_the_order_of_their_items(threads):
    assert list(spread(later_items_sooner, 10, [1, 2, 3], threads)) == [10, -1, 20, -2, 30, -3]


def test_an_error_ends_the_other_threads_first():
    def work(_, item):
        while item:
            stop_if_abandoned()
            time.sleep(0.01)
        raise InputError("no good")

    threads = threading.active_count()
    with pytest.raises(InputError, match="no good"):
        list(spread(work, None, [0, 1, 2, 3], threads=3))
    assert threading.active_count() <= threads
    stop_if_abandoned()


def test_a_key_does_not_depend_on_where_its_files_lie(tmp_path):
    for file in ("a/model", "m/code", "z/model"):
        (tmp_path / file).parent.mkdir()
        (tmp_path / file).write_text(file[2:])
    assert len({fingerprint([tmp_path / folder / "model", tmp_path / "m/code"]) for folder in "az"}) == 1


def test_tasks_hold_each_text_once():
    texts = [str(number) for number in np.random.default_rng(0).permutation(10_000)]
    tasks = list(in_tasks(texts))
    assert len(tasks) == 3 and sorted(text for task in tasks for text in task) == sorted(texts)


def test_a_scorer_travels_with_its_files(classifier):
    scorer, texts = load_classifier(str(classifier), None, SETTINGS), ["wins a contract", "cuts its outlook"]
    sent = pickle.loads(pickle.dumps(scorer))
    assert sent.key == scorer.key and not any(path.is_relative_to(classifier) for path in sent.files)
    assert np.array_equal(*(next(each.score_batches(texts))[1] for each in (scorer, sent)))


def test_a_worker_that_would_compute_otherwise_is_refused(classifier, monkeypatch):
    scorer = load_classifier(str(classifier), None, SETTINGS)
    packed = pickle.dumps(scorer)
    monkeypatch.setattr("tickertone.text.networks.version", lambda _: "another")
    with pytest.raises(InputError, match="would compute other values"):
        pickle.loads(packed).check_key(scorer.key)


@pytest.mark.parametrize(
    ("address", "cause"), [("local", "HOST:PORT"), (f"127.0.0.1:{free_port()}", "refused")], ids=["word", "closed"]
)
def test_an_address_without_a_cluster_is_refused_at_once(monkeypatch, address, cause):
    monkeypatch.setenv(ADDRESS, address)
    with pytest.raises(InputError, match=cause):
        list(spread(later_items_sooner, 1, [1]))
