import pandas as pd
from hypothesis import given
from hypothesis import strategies as st

from tickertone.calendar import TradingCalendar
from tickertone.features.folds import walk_forward_folds
from tickertone.params import Sizes

DAYS = TradingCalendar("XNYS", pd.Timestamp("2023-06-01"), pd.Timestamp("2024-06-01")).days
ROWS = pd.DataFrame({"date": DAYS[:-1], "label_end": DAYS[1:]})


def sizes(first_test, fold_days, validation_days, folds=None):
    unused = {"min_history": 1, "seeds": 1, "lookback": 2, "batch": 1, "epochs": 1, "patience": 1}
    return Sizes(first_test=first_test, fold_days=fold_days, validation_days=validation_days, folds=folds, **unused)


def test_the_dates_of_two_folds():
    folds = walk_forward_folds(DAYS, sizes("2024-01-13", 4, 5, folds=2), DAYS[-1])
    spans = [[(f"{part['date'].min():%m-%d}", f"{part['date'].max():%m-%d}") for part in f.split(ROWS)] for f in folds]
    assert spans == [
        [("04-17", "01-04"), ("01-08", "01-11"), ("01-16", "01-19")],  # 5 and 12 January are purged
        [("04-17", "01-10"), ("01-12", "01-18"), ("01-22", "01-25")],
    ]


@given(st.integers(60, 200), st.integers(20, 80), st.integers(5, 40), st.integers(0, 90))
def test_folds_are_purged_tile_the_test_days_and_stay_put(first, fold_days, validation_days, extra):
    chosen = sizes(DAYS[first].date(), fold_days, validation_days)
    folds = walk_forward_folds(DAYS, chosen, DAYS[first + extra])
    tested = []
    for fold in folds:
        train, validation, test = fold.split(ROWS)
        assert train["label_end"].max() < validation["date"].min()
        assert validation["label_end"].max() < test["date"].min()
        tested += test["date"].tolist()
    assert tested == DAYS[first : first + extra + 1].tolist()
    for fold, later in zip(folds, walk_forward_folds(DAYS, chosen, DAYS[-1]), strict=False):
        assert (fold.validation_start, fold.test_start) == (later.validation_start, later.test_start)
