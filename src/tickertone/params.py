"""The typed contents of `params.yaml`."""

import datetime
import difflib
from pathlib import Path
from typing import Annotated, Any, Literal, Self, TypeVar

from pydantic import (
    BaseModel,
    ConfigDict,
    Field,
    NonNegativeFloat,
    NonNegativeInt,
    PositiveFloat,
    PositiveInt,
    ValidationError,
    model_validator,
)
from ruamel.yaml import YAML, YAMLError

from tickertone.errors import InputError

CONTROL = "no_sentiment"
WORDLESS = (CONTROL, "count_only")  # the variants that hold nothing of what texts say
DATASET_NAME = r"^[A-Za-z][A-Za-z0-9_-]*$"

Day = Annotated[datetime.date, Field(strict=False)]
Decision = Literal["close", "open"]
Target = Literal["close_to_close", "gap", "open_to_close"]
Variant = Literal["sentiment", "no_sentiment", "shuffled_text", "stale_text", "count_only"]


class Section(BaseModel):
    """A block of params. Unknown keys and values of the wrong type are errors."""

    model_config = ConfigDict(extra="forbid", strict=True, frozen=True, allow_inf_nan=False)


SectionT = TypeVar("SectionT", bound=Section)


class Sizes(Section):
    first_test: Day
    fold_days: PositiveInt
    folds: PositiveInt | None
    validation_days: Annotated[int, Field(ge=5)]
    min_history: PositiveInt
    seeds: PositiveInt
    lookback: Annotated[int, Field(ge=2)]
    batch: PositiveInt
    epochs: PositiveInt
    patience: PositiveInt


class Dataset(Section):
    """The keys that all datasets have. The dataset's source checks any others."""

    model_config = ConfigDict(extra="allow")

    source: str
    exchange: str
    start: Day | None
    end: Day | None
    tickers: Annotated[list[str], Field(min_length=1)] | None
    names: dict[str, list[str]]
    trust_tags: bool
    scorer: str
    revision: str | None
    labels: str
    sizes: Sizes

    @property
    def origin(self) -> str:
        """The word that marks every output."""
        return "simulated" if self.source == "simulated" else "real"

    @model_validator(mode="after")
    def _dates_in_order(self) -> Self:
        first_test = self.sizes.first_test
        if not (self.start or datetime.date.min) < first_test <= (self.end or datetime.date.max):
            raise ValueError(
                f"sizes.first_test ({first_test}) must lie between start ({self.start}) and end ({self.end})"
            )
        return self


class Prepare(Section):
    duplicate_days: PositiveFloat
    max_silence: PositiveInt
    move_reports: Literal["keep", "drop"]


class Recipe(Section):
    """How an encoder is fine-tuned."""

    base: str
    revision: str | None
    epochs: PositiveInt
    batch: PositiveInt
    learning_rate: PositiveFloat
    nudge: NonNegativeFloat  # the length of the adversarial step in a text's embeddings
    plain_epochs: NonNegativeInt  # the first epochs go without that step, at half the cost
    length_jitter: NonNegativeInt  # tokens; batches are of similar length, yet differ between epochs


class FitScorer(Section):
    finetuned: Recipe
    accurate: Recipe
    holdout: Annotated[float, Field(gt=0, le=0.5)]
    seed: NonNegativeInt


class Score(Section):
    max_tokens: Annotated[int, Field(ge=8)]
    precision: Literal["auto", "fp32"]
    quiet_days: Literal["decay", "carry"]
    half_life: PositiveFloat


class Embed(Section):
    encoder: str | None
    revision: str | None


class ClassWeights(Section):
    bearish: float
    bullish: float
    neutral: float


class CountWeights(Section):
    comments: NonNegativeFloat
    retweets: NonNegativeFloat
    likes: NonNegativeFloat
    followers: NonNegativeFloat


class TweetEdges(Section):
    days: NonNegativeInt
    day_decay: Annotated[float, Field(gt=0, le=1)]
    neutral_band: Annotated[float, Field(ge=0, lt=1)]
    sentiment: ClassWeights
    engagement: CountWeights
    late_counts: bool
    half_life_hours: PositiveFloat | None
    damp_prolific: bool
    most_cashtags: PositiveInt | None


class Graph(Section):
    threshold: Annotated[float, Field(ge=0, le=1)]
    neighbours: PositiveInt


class Topics(Section):
    keywords: dict[str, list[str]]

    @model_validator(mode="after")
    def _none_is_blank(self) -> Self:
        for topic, words in self.keywords.items():
            if not (words and all(word.strip() for word in (topic, *words))):
                raise ValueError(f"topic {topic!r} needs a name and one keyword or more, none blank, not {words}")
            if not topic[0].isalnum():  # a spreadsheet could take it for a formula in topics.csv
                raise ValueError(f"topic {topic!r} must start with a letter or a digit")
        return self


class Controls(Section):
    stale_days: PositiveInt
    seed: NonNegativeInt


class Evaluate(Section):
    cost_bps: Annotated[float, Field(ge=0, le=1_000)] = 5
    resamples: Annotated[int, Field(ge=200, le=100_000)]
    seed: NonNegativeInt


class Params(Section):
    dataset: Annotated[str, Field(pattern=DATASET_NAME)]
    variant: Variant
    decision: Decision
    target: Target
    excess: bool
    models: Annotated[list[str], Field(min_length=1)]
    datasets: dict[str, Dataset]
    prepare: Prepare
    fit_scorer: FitScorer
    score: Score
    embed: Embed
    topics: Topics
    graph: Graph
    tweet_graph: TweetEdges
    train: dict[str, dict[str, Any]]  # each model checks its own block
    controls: Controls
    evaluate: Evaluate

    @property
    def data(self) -> Dataset:
        """The chosen dataset's block."""
        return self.datasets[self.dataset]

    @model_validator(mode="after")
    def _choices_exist(self) -> Self:
        if self.dataset not in self.datasets:
            raise ValueError(
                f"dataset {self.dataset!r} has no block under datasets. "
                f"Choose from {', '.join(self.datasets)}, or make it with `tickertone add`"
            )
        if self.excess and len(self.data.tickers or ()) == 1:
            raise ValueError("excess=true needs two tickers or more: a lone ticker equals its universe's mean")
        if self.variant == "shuffled_text" and len(self.data.tickers or ()) == 1:
            raise ValueError("shuffled_text swaps texts among tickers, so it needs two or more. Use stale_text")
        if len(set(self.models)) < len(self.models):
            raise ValueError(f"models names a model twice: {self.models}")
        return self


def load_params(path: Path = Path("params.yaml")) -> Params:
    try:
        content = YAML(typ="safe", pure=True).load(path)  # YAML 1.2, as DVC writes it: ON is text, 1e-05 a number
    except FileNotFoundError as error:
        raise InputError(f"There is no {path} here. Run this from the root of a tickertone study.") from error
    except (YAMLError, ValueError) as error:
        raise InputError(f"{path} is not valid YAML: {error}") from error
    return parse_section(Params, content)


def parse_section(section: type[SectionT], content: Any, where: str = "") -> SectionT:
    """Check a block of params; `where` is its dotted key, for messages."""
    try:
        return section.model_validate(content)
    except ValidationError as error:
        problems = error.errors()
        missing = [str(problem["loc"][-1]) for problem in problems if problem["type"] == "missing"]
        lines = [_describe(problem, where, [*missing, *section.model_fields]) for problem in problems]
        raise InputError("\n  ".join(["Fix params.yaml:", *lines])) from error


def _describe(problem: Any, where: str, known_keys: list[str]) -> str:
    key = ".".join(str(part) for part in (where, *problem["loc"]) if part != "")
    match problem["type"]:
        case "extra_forbidden":
            close = difflib.get_close_matches(str(problem["loc"][-1]), known_keys, n=1)
            advice = f"unknown param; did you mean {close[0]}?" if close else "unknown param; remove it"
        case "missing":
            advice = "missing; add it (docs/params.md lists every key)"
        case "string_type" if isinstance(problem["input"], bool | int | float):
            advice = f"{problem['input']!r} must be text. Put it in quotes, also after -S, like 'TRUE' or '7203'"
        case "value_error":
            advice = str(problem["ctx"]["error"])
        case _:
            advice = f"{problem['msg']}, not {problem['input']!r}"
    return f"{key}: {advice}" if key else advice
