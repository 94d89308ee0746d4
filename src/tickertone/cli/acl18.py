"""`tickertone acl18`."""

import click


@click.command()
@click.option("--model", "names", multiple=True, metavar="NAME", help="Only this model; may be repeated.")
@click.option("--validation-only", is_flag=True, help="Leave the test period unseen, while you try settings.")
def acl18(names: tuple[str, ...], validation_only: bool) -> None:
    """Run the public ACL18 benchmark on StockNet for every model, with and without text.

    It takes the scorer and the models' settings from params.yaml, and changes nothing that DVC tracks.
    """
    from tickertone import tables
    from tickertone.acl18.benchmark import count_tries, run_benchmark
    from tickertone.acl18.display import describe_benchmark
    from tickertone.acl18.runs import benchmark_params
    from tickertone.errors import InputError
    from tickertone.models import BASELINES, MODELS, create_model
    from tickertone.params import load_params
    from tickertone.paths import METRICS
    from tickertone.sources.stocknet import download

    params = load_params()
    if "stocknet" not in params.datasets:
        raise InputError("params.yaml has no datasets.stocknet block, which names the scorer and sizes. Restore it.")
    if set(names) & set(BASELINES):
        raise InputError(f"The majority baseline is always scored. Choose from {', '.join(MODELS)}.")
    params, chosen = benchmark_params(params), list(dict.fromkeys(names or MODELS))
    for name in chosen:
        create_model(name, params)

    results = run_benchmark(download(), params, chosen, test=not validation_only)
    results["configurations_tried"] = count_tries(results["configurations_tried"], params, chosen)
    file = METRICS / ("acl18-validation.json" if validation_only else "acl18.json")
    tables.write_json(results, file)
    click.echo(f"{describe_benchmark(results)}\nWrote {file}.")
