"""Draw the run: one page, and the files behind `dvc plots`."""

import shutil

import click

from tickertone.paths import METRICS
from tickertone.progress import progress_bar, say
from tickertone.report.figures import DVC_PLOTS, SECTIONS
from tickertone.report.page import report_page
from tickertone.report.plots import write_plot
from tickertone.report.run import USED_PARAMS, Run


@click.command()
def report() -> None:
    shutil.copyfile("params.yaml", USED_PARAMS)
    run, figures = Run(), [figure for section in SECTIONS.values() for figure in section]
    tables = {figure.name: figure.table(run) for figure in progress_bar("Drawing", figures, unit="figure")}
    for figure in DVC_PLOTS:
        write_plot(figure, tables[figure.name], METRICS / "plots")
    (METRICS / "report.html").write_text(report_page(run, tables), encoding="utf-8")
    say(f"Open {METRICS / 'report.html'} in a browser, or run `tickertone dashboard`.")


if __name__ == "__main__":
    report()
