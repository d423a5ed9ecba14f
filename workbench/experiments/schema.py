"""What a study's file may say. Each list is a factor, and every combination of levels is run."""

from typing import Annotated, Any, Literal, Self, TypeVar

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, model_validator

STUDY_VERSION = 1
MAX_RUNS = 1_000_000
MAX_GRID = 2_400
MAX_VALUES_A_RUN = 100_000_000

Level = TypeVar("Level")
Factor = Annotated[
    list[Level],
    Field(min_length=1),
    BeforeValidator(lambda levels: list(levels) if isinstance(levels, list | tuple | range) else [levels]),
]
Count = Annotated[int, Field(ge=1)]
Size = Annotated[float, Field(ge=0, allow_inf_nan=False)]
Positive = Annotated[float, Field(gt=0, allow_inf_nan=False)]
Name = Annotated[str, Field(min_length=1)]


class Table(BaseModel):
    """A table of TOML, in which an unknown key or a value of the wrong type is a mistake."""

    model_config = ConfigDict(extra="forbid", strict=True, frozen=True)


class EvenCover(Table):
    """Evenly spaced intervals of one length on [0, 1]."""

    intervals: Annotated[int, Field(ge=2, le=2000)]
    length: Annotated[float, Field(gt=0, lt=1)]


class Design(Table):
    """Where a subject is seen: on one interval of the cover, or in a sliding `window`."""

    name: Name
    window: Positive | None = None
    points: Annotated[Factor[Annotated[int, Field(ge=1, le=MAX_GRID)]], Field(max_length=2)] | None = None
    on_grid: bool = True

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if not self.on_grid and self.points is None:
            raise ValueError("on_grid = false needs points, such as points = [3, 6]")
        if self.points and not max(2, self.points[0]) <= self.points[-1]:
            raise ValueError("points must be a number, or [fewest, most], that reaches 2")
        return self


class CompletionMethod(Table):
    """The options of `estimate`. The rank used is `ranks` × subjects ^ `rank_growth`, rounded."""

    name: Name
    method: Literal["likelihood", "spectral"] = "likelihood"
    ranks: Count | dict[str, Count] | None = None
    rank_growth: Annotated[float, Field(ge=0, le=1)] | None = None
    fraction: Annotated[float, Field(gt=0, le=1)] | None = None
    smoothing: Literal["pairwise", "local-linear"] | None = None
    bandwidth: Positive | None = None

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        options = self.model_dump(exclude={"name", "method"}, exclude_none=True)
        if options and self.method != "spectral":
            raise ValueError(f'{next(iter(options))} needs method = "spectral"')
        if self.ranks and self.fraction:
            raise ValueError("give ranks or fraction, not both")
        if self.rank_growth and not self.ranks:
            raise ValueError("rank_growth needs ranks")
        return self


class GraphMethod(Table):
    """The options of `recover_graph`; "published" alone has its ridge and threshold chosen from the data."""

    name: Name
    method: Literal["tests", "published"] = "tests"
    ridge: Size | None = None
    threshold: Size | None = None

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if self.method != "published" and (self.ridge, self.threshold) != (None, None):
            raise ValueError('a ridge or a threshold needs method = "published"')
        return self


def _formula(kernel: Any) -> Any:
    """A kernel given as an object, as the text that a stored study can hold."""
    return str(kernel) if hasattr(kernel, "float_matrix") else kernel


class Common(Table):
    """The keys that both kinds of study have."""

    version: Literal[1] = 1
    title: str = ""
    seed: Annotated[int, Field(ge=0)] = 0
    replicates: Count = 20
    kernels: Factor[Annotated[str, BeforeValidator(_formula)]]
    subjects: Factor[Annotated[int, Field(ge=4)]]
    noise: Factor[Size] = [0.0]


class CompletionStudy(Common):
    """A study of estimators of a covariance from fragments."""

    kind: Literal["completion"] = "completion"
    grid: Annotated[int, Field(ge=3, le=MAX_GRID)] = 41
    covers: Factor[str | EvenCover]
    designs: Factor[Design] = [Design(name="dense")]
    methods: list[CompletionMethod] = [CompletionMethod(name="default")]


class GraphStudy(Common):
    """A study of estimators of a graph from whole curves."""

    kind: Literal["graph"] = "graph"
    grid: Annotated[int, Field(ge=2, le=MAX_GRID)] = 200
    cells: Factor[Annotated[int, Field(ge=2)]] = [20]
    methods: list[GraphMethod] = [GraphMethod(name="default")]


Study = CompletionStudy | GraphStudy
