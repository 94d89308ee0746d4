import pandas as pd
import pytest
from click.testing import CliRunner

from tickertone.cli import main
from tickertone.forecasting import clock


@pytest.fixture
def set_clock(monkeypatch):
    """Stop the routine's clock at a time in New York."""

    def set_to(time):
        moment = pd.Timestamp(time, tz="America/New_York").tz_convert("UTC")
        monkeypatch.setattr(clock, "now", lambda: moment)
        return moment

    return set_to


@pytest.fixture
def tickertone(capfd):
    """Run a command in this process, so that it reads that clock. Gives its output and that of its stages."""

    def run(*arguments, status=0):
        result = CliRunner().invoke(main, arguments, catch_exceptions=False)
        output = capfd.readouterr().err + result.output
        assert result.exit_code == status, output
        return output

    return run
