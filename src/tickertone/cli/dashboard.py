"""`tickertone dashboard`."""

import click


@click.command()
@click.option("--port", type=click.IntRange(1, 65535), help="The port on 127.0.0.1.  [default: 8501, or the next free]")
def dashboard(port: int | None) -> None:
    """Browse this study's runs, read the texts behind a forecast, and score a headline."""
    from tickertone.report.dashboard.server import serve

    serve(port)
