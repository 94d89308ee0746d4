import io

import pandas as pd
import pytest
from click.testing import CliRunner

from tickertone.cli.convert import convert


class Converter:
    """Runs `tickertone convert` on a file that it first writes, if it is given the content."""

    def __init__(self, kind, folder):
        self.kind, self.folder = kind, folder

    def run(self, content, options, name):
        path = content
        if isinstance(content, str | bytes):
            path = self.folder / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content.encode() if isinstance(content, str) else content)
        result = CliRunner().invoke(convert, [self.kind, str(path), *options], catch_exceptions=False)
        self.notes = result.stderr
        return result

    def __call__(self, content, *options, name="ACME.csv"):
        result = self.run(content, options, name)
        assert result.exit_code == 0, result.stderr
        return pd.read_csv(io.StringIO(result.stdout), dtype={"ticker": "str"}, keep_default_na=False)

    def refusal(self, content, *options, name="ACME.csv"):
        result = self.run(content, options, name)
        assert (result.exit_code, result.stdout) == (1, "")
        return result.stderr


@pytest.fixture
def prices(tmp_path):
    return Converter("prices", tmp_path)


@pytest.fixture
def texts(tmp_path):
    return Converter("texts", tmp_path)
