"""`tickertone score`."""

from pathlib import Path

import click


@click.command()
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--model", required=True, help="A classifier's hub id or folder; or finetuned, accurate, svm.")
@click.option("--revision", help="The hub model's commit.  [default: its latest]")
@click.option("--column", help="The column that holds the text, where its header does not say.")
def score(file: Path, model: str, revision: str | None, column: str | None) -> None:
    """Print FILE's rows, in order, with a sentiment `score` from -1 to 1.

    A row without text gets no score.
    """
    from tickertone.cli.output import print_csv
    from tickertone.sources.files.sheets import read_sheet
    from tickertone.sources.files.texts import text_column
    from tickertone.text.scorers import scorer_by_name
    from tickertone.text.scoring import score_raw

    sheet = read_sheet(file)
    scores = score_raw(text_column(sheet, file, column), scorer_by_name(model, revision))
    print_csv(sheet.rename(columns={"score": "original_score"}).assign(score=scores.round(6)))
