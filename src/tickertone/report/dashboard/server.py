"""Starting the dashboard, for this machine alone."""

from pathlib import Path

from streamlit import net_util
from streamlit.web import cli

from tickertone.report.figures.base import BLUE

_OPTIONS = {
    "server.address": "127.0.0.1",
    "server.fileWatcherType": "none",
    "server.showEmailPrompt": "false",
    "browser.gatherUsageStats": "false",
    "client.toolbarMode": "minimal",
    "client.showErrorLinks": "false",
    "theme.base": "light",
    "theme.primaryColor": BLUE,
}


def serve(port: int | None) -> None:
    # To judge a page from another origin, Streamlit would ask a public service for this machine's address.
    net_util.get_external_ip = net_util.get_internal_ip = lambda: None
    options = _OPTIONS | ({"server.port": str(port)} if port else {})
    cli.main(["run", str(Path(__file__).with_name("app.py")), *(f"--{key}={value}" for key, value in options.items())])
