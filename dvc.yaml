# Each stage lists the params it reads and the source that shapes its output.
# PYTHONPATH makes a queued experiment run its own code.
stages:
  check:
    cmd: PYTHONPATH=src python stages/check.py
    deps:
      - stages/check.py
      - src/tickertone/params.py
    params:
      - params.yaml:
    outs:
      - data/checked.json:
          persist: true # keeps this stage out of the run cache, so it really runs

  collect:
    foreach: ["${dataset}"] # keeps one lock entry per dataset
    do:
      cmd: PYTHONPATH=src python stages/collect.py
      deps:
        - data/checked.json
        - data/inputs/${item}
        - stages/collect.py
        - src/tickertone/calendar.py
        - src/tickertone/sources
        - src/tickertone/tables.py
      params:
        - datasets.${item}
      outs:
        - data/raw/${item}:
            persist: true

  prepare:
    cmd: PYTHONPATH=src python stages/prepare.py
    deps:
      - data/raw/${dataset}
      - stages/prepare.py
      - src/tickertone/calendar.py
      - src/tickertone/sources
      - src/tickertone/tables.py
      - src/tickertone/text
    params:
      - datasets.${dataset}
      - prepare
    outs:
      - data/prepared/${dataset}

  fit_scorer:
    cmd: PYTHONPATH=src python stages/fit_scorer.py
    deps:
      - data/checked.json
      - data/labels
      - stages/fit_scorer.py
      - src/tickertone/sources/files
      - src/tickertone/sources/labelled.py
      - src/tickertone/sources/polarity.py
      - src/tickertone/sources/publication.py
      - src/tickertone/sources/simulated
      - src/tickertone/text/cleaning.py
      - src/tickertone/text/hub.py
      - src/tickertone/text/networks.py
      - src/tickertone/text/scorers
    params:
      - datasets.${dataset}.labels
      - datasets.${dataset}.revision
      - datasets.${dataset}.scorer
      - datasets.${dataset}.source
      - fit_scorer
      - score.max_tokens
      - score.precision
    outs:
      - data/scorers/${dataset}

  score:
    cmd: PYTHONPATH=src python stages/score.py
    deps:
      - data/prepared/${dataset}
      - data/scorers/${dataset}
      - stages/score.py
      - src/tickertone/calendar.py
      - src/tickertone/evaluation/diagnostics.py
      - src/tickertone/features/targets.py
      - src/tickertone/text
    params:
      - datasets.${dataset}.exchange
      - datasets.${dataset}.scorer
      - decision
      - prepare.move_reports
      - score
    outs:
      - data/sentiment/${dataset}/diagnostics.json
      - data/sentiment/${dataset}/general.csv
      - data/sentiment/${dataset}/moves.csv
      - data/sentiment/${dataset}/overnight.csv
      - data/sentiment/${dataset}/manifest.json
      - data/sentiment/${dataset}/scores.parquet:
          persist: true

  embed:
    cmd: PYTHONPATH=src python stages/embed.py
    deps:
      - data/prepared/${dataset}/texts.parquet
      - data/scorers/${dataset}
      - data/sentiment/${dataset}/scores.parquet # `score` goes first, because its pass may fill the cache
      - stages/embed.py
      - src/tickertone/text
    params:
      - embed
      - fit_scorer.finetuned.base
      - fit_scorer.finetuned.revision
      - models
      - score.max_tokens
      - score.precision
      - variant
    outs:
      - data/embeddings/${dataset}:
          persist: true

  topics:
    cmd: PYTHONPATH=src python stages/topics.py
    deps:
      - data/prepared/${dataset}
      - data/scorers/${dataset}
      - data/sentiment/${dataset}/scores.parquet
      - stages/topics.py
      - src/tickertone/calendar.py
      - src/tickertone/text
    params:
      - datasets.${dataset}.exchange
      - decision
      - score
      - topics
    outs:
      - data/sentiment/${dataset}/own_words.csv
      - data/sentiment/${dataset}/topics.csv
      - data/sentiment/${dataset}/clause_scores.parquet:
          persist: true

  features:
    matrix:
      variant: [no_sentiment, "${variant}"]
    cmd: PYTHONPATH=src python stages/features.py ${item.variant}
    deps:
      - data/prepared/${dataset}/prices.parquet
      - data/sentiment/${dataset}/general.csv
      - data/sentiment/${dataset}/manifest.json
      - data/sentiment/${dataset}/overnight.csv
      - stages/features.py
      - src/tickertone/calendar.py
      - src/tickertone/features
    params:
      - controls
      - datasets.${dataset}.exchange
      - decision
      - excess
      - target
    outs:
      - data/features/${dataset}/${item.variant}.parquet

  graph:
    cmd: PYTHONPATH=src python stages/graph.py
    deps:
      - data/embeddings/${dataset}
      - data/features/${dataset}/no_sentiment.parquet
      - data/features/${dataset}/${variant}.parquet
      - data/prepared/${dataset}/earnings.parquet
      - data/prepared/${dataset}/prices.parquet
      - data/prepared/${dataset}/texts.parquet
      - data/sentiment/${dataset}/own_words.csv
      - data/sentiment/${dataset}/scores.parquet
      - data/sentiment/${dataset}/topics.csv
      - stages/graph.py
      - src/tickertone/calendar.py
      - src/tickertone/features
      - src/tickertone/graphs
      - src/tickertone/text
    params:
      - controls
      - datasets.${dataset}.sizes
      - graph
      - models
      - topics
      - tweet_graph
    outs:
      - data/graphs/${dataset}

  baseline:
    foreach: [no_change, majority]
    do:
      cmd: PYTHONPATH=src python stages/train.py ${item} no_sentiment
      deps:
        - data/features/${dataset}/no_sentiment.parquet
        - stages/train.py
        - src/tickertone/features
        - src/tickertone/models/core
        - src/tickertone/models/${item}.py
      params:
        - datasets.${dataset}.sizes
      outs:
        - data/models/${dataset}/${item}-no_sentiment
        - data/predictions/${dataset}/${item}-no_sentiment.parquet
        - data/receipts/${dataset}/${item}-no_sentiment

  train:
    matrix:
      model: ${models}
      variant: [no_sentiment, "${variant}"]
    cmd: PYTHONPATH=src python stages/train.py ${item.model} ${item.variant}
    deps:
      - data/features/${dataset}/${item.variant}.parquet
      - data/graphs/${dataset}/checksums/${key} # constant for a model that reads no graph
      - stages/train.py
      - src/tickertone/features
      - src/tickertone/graphs
      - src/tickertone/models/core
      - src/tickertone/models/${item.model}.py
    params:
      - datasets.${dataset}.sizes
      - train.${item.model}
    outs:
      - data/models/${dataset}/${key}
      - data/predictions/${dataset}/${key}.parquet
      - data/receipts/${dataset}/${key}

  evaluate:
    cmd: PYTHONPATH=src python stages/evaluate.py
    deps:
      - data/features/${dataset}/no_sentiment.parquet
      - data/prepared/${dataset}/manifest.json
      - data/receipts/${dataset} # stands for the predictions that params name
      - data/scorers/${dataset}/manifest.json
      - data/sentiment/${dataset}/diagnostics.json
      - data/sentiment/${dataset}/moves.csv
      - stages/evaluate.py
      - src/tickertone/evaluation
      - src/tickertone/text/daily.py
    params: [dataset, decision, evaluate, excess, models, prepare, target, tweet_graph.late_counts, variant]
    metrics:
      - metrics/summary.json:
          cache: false
    outs:
      - metrics/answer.txt:
          cache: false
          persist: true # keeps this stage out of the run cache, so every experiment prints its answer
      - metrics/backtest.json:
          cache: false
      - metrics/inputs.json:
          cache: false
      - metrics/scores.json:
          cache: false
      - metrics/verdicts.json:
          cache: false

  forecast:
    cmd: PYTHONPATH=src python stages/forecast.py
    deps:
      - data/features/${dataset}/${variant}.parquet
      - data/prepared/${dataset}/prices.parquet
      - data/receipts/${dataset} # stands for the saved models that params name
      - metrics/verdicts.json # `evaluate` tidies the receipts, so it goes first
      - stages/forecast.py
      - src/tickertone/cli/forecast.py
      - src/tickertone/cli/output.py
      - src/tickertone/evaluation
      - src/tickertone/forecasting
      - src/tickertone/models/core
    params: [evaluate, models]
    outs:
      - data/forecasts/${dataset}/forecast.csv

  report:
    cmd: PYTHONPATH=src python stages/report.py
    deps:
      - data/forecasts/${dataset}/forecast.csv
      - data/graphs/${dataset}
      - data/prepared/${dataset}
      - data/sentiment/${dataset}/general.csv
      - data/sentiment/${dataset}/topics.csv
      - metrics/answer.txt
      - metrics/scores.json
      - stages/report.py
      - src/tickertone/report
    params:
      - params.yaml:
    outs:
      - metrics/params-used.yaml:
          cache: false
      - metrics/plots
      - metrics/report.html

plots: # `report` writes each template from the figure that the page shows
  - metrics/plots/gain.json: {template: metrics/plots/gain.template.json, x: gain, y: model}
  - metrics/plots/training.json: {template: metrics/plots/training.template.json, x: step, y: change}
  - metrics/plots/calibration.json: {template: metrics/plots/calibration.template.json, x: said, y: rose}
  - metrics/plots/backtest.json: {template: metrics/plots/backtest.template.json, x: date, y: return}
