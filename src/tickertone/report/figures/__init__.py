"""Every figure, by the section that shows it."""

from tickertone.report.figures import data, graph, models, trading, verdicts

SECTIONS = {
    "Answer": [verdicts.GAIN],
    "Data": [data.CLOSES, data.RETURNS, data.COVERAGE, data.SENTIMENT, data.TOPICS, data.LEAD_AND_LAG],
    "Models": [
        *(verdicts.SKILL, verdicts.HORIZON, verdicts.TICKERS, models.FORECASTS, models.TRAINING),
        *(models.CONFUSION, models.CALIBRATION, graph.GRAPH, models.IMPORTANCE),
    ],
    "Trading": [trading.BACKTEST, trading.OUTLOOK],
}
DVC_PLOTS = [verdicts.GAIN, models.TRAINING, models.CALIBRATION, trading.BACKTEST]
