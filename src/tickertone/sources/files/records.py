"""JSON and JSON Lines, as a table of their top-level values."""

import io
import json
from pathlib import Path
from typing import Any

import pandas as pd

from tickertone.errors import InputError
from tickertone.sources.files.headers import known_headers


def read_records(text: str, path: Path) -> dict[int, dict[str, Any]]:
    """Records by their line in JSON Lines, or by their place in a JSON document."""
    try:
        return dict(enumerate(_records_in(json.loads(text, strict=False), path), start=1))
    except json.JSONDecodeError as error:
        if error.msg != "Extra data":
            raise _invalid(path, error.lineno, error.msg) from error
    records = {}
    for number, line in enumerate(io.StringIO(text), start=1):
        if line.strip():
            try:
                records[number] = _flat(json.loads(line, strict=False), path)
            except json.JSONDecodeError as error:
                raise _invalid(path, number, error.msg) from error
    return records


def to_table(records: dict[Any, dict[str, Any]]) -> pd.DataFrame:
    # Objects, because ids do not survive a column of floats.
    return pd.DataFrame(list(records.values()), index=list(records), dtype=object)


def _invalid(path: Path, line: int, problem: str) -> InputError:
    return InputError(f"{path} line {line} is not valid JSON ({problem}). Correct it, or export the file again.")


def _records_in(document: Any, path: Path) -> list[dict[str, Any]]:
    """A list of records, perhaps wrapped in a reply, or one of the layouts of pandas' `to_json`."""
    if isinstance(document, list):
        return [_flat(record, path) for record in document]
    values = list(document.values())
    if isinstance(document.get("columns"), list) and isinstance(document.get("data"), list):
        try:
            split = pd.DataFrame(document["data"], document.get("index"), [*map(str, document["columns"])], object)
        except (TypeError, ValueError) as error:
            raise InputError(f"{path} has rows that do not match its columns. Export it again.") from error
        return _labelled_records(split)
    if known_headers(key for key, value in document.items() if not isinstance(value, dict | list)) >= 2:
        return [_flat(document, path)]
    if known_headers(document) >= 2 and all(isinstance(value, dict | list) for value in values):
        columns = {name: pd.Series(cells, dtype=object) for name, cells in document.items()}
        return _labelled_records(pd.DataFrame(columns))
    if len(values) > 1 and all(isinstance(value, dict) and known_headers(value) >= 2 for value in values):
        return [{"": label, **record} for label, record in document.items()]
    lists = {key: value for key, value in document.items() if _is_table(value)}
    if lists and all(key.isupper() for key in lists):
        return [{"ticker": ticker, **_flat(record, path)} for ticker, rows in lists.items() for record in rows]
    if len(lists) > 1:
        raise InputError(f"{path} holds several tables ({', '.join(lists)}). Save each as a file of its own.")
    inner = [*lists.values()] or [value for value in values if isinstance(value, dict)]
    return _records_in(max(inner, key=len), path) if inner else [_flat(document, path)]


def _labelled_records(table: pd.DataFrame) -> list[dict[str, Any]]:
    return [{"": label, **record} for label, record in zip(table.index, table.to_dict("records"), strict=True)]


def _is_table(value: Any) -> bool:
    return isinstance(value, list) and bool(value) and isinstance(value[0], dict) and known_headers(value[0]) > 0


def _flat(record: Any, path: Path) -> dict[str, Any]:
    if isinstance(record, str):
        return {"text": record}
    if not isinstance(record, dict):
        raise InputError(f'{path} holds {str(record)[:40]} where a record such as {{"date": ...}} should be.')
    flat = {key: value for key, value in record.items() if not isinstance(value, dict)}
    if isinstance(whole := record.get("extended_tweet"), dict):
        flat["text"] = whole.get("full_text", flat.get("text"))
    return flat
