import json

import pandas as pd
import pytest

from tickertone import tables
from tickertone.errors import InputError


def test_a_newer_format_is_refused(tmp_path):
    tables.write_table(pd.DataFrame({"a": [1]}), tmp_path / "table.parquet", format=tables.FORMAT + 1)
    with pytest.raises(InputError, match="Upgrade tickertone"):
        tables.read_table(tmp_path / "table.parquet")


def test_a_missing_output_says_how_to_get_it(tmp_path):
    with pytest.raises(InputError, match="dvc repro"):
        tables.read_manifest(tmp_path)


def test_undefined_numbers_become_null():
    assert json.loads(tables.to_json({"a": {"b": [float("nan"), 1.5]}})) == {"a": {"b": [None, 1.5]}}
