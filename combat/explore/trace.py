"""Record calls while making them, so that the code an explorer shows is the code it ran."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from types import ModuleType
from typing import Any

from matplotlib.figure import Figure


class Traced:
    """A value with the Python that produced it. Attributes, items and calls are traced in turn.

    >>> from combat import coinflip
    >>> chance = traced(coinflip).battle(3, 2).named("result").win
    >>> chance.value, chance, chance.setup
    (0.6875, result.win, ('from combat import coinflip', 'result = coinflip.battle(3, 2)'))
    """

    def __init__(self, value: Any, code: str, setup: tuple[str, ...] = ()) -> None:
        self.value, self.code, self.setup = value, code, setup

    def __repr__(self) -> str:
        return self.code

    def __getattr__(self, name: str) -> "Traced":
        if name.startswith("__"):
            raise AttributeError(name)
        return Traced(getattr(self.value, name), f"{self.code}.{name}", self.setup)

    def __getitem__(self, key: Any) -> "Traced":
        return Traced(self.value[key], f"{self.code}[{key!r}]", self.setup)

    def __call__(self, *args: Any, **kwargs: Any) -> "Traced":
        setup = list(self.setup)
        value = self.value(*_unwrap(args, setup), **_unwrap(kwargs, setup))
        return Traced(value, f"{self.code}({_arguments(args, kwargs)})", tuple(dict.fromkeys(setup)))

    def named(self, name: str) -> "Traced":
        """The same value, assigned to a variable on a line of its own."""
        return Traced(self.value, name, (*self.setup, f"{name} = {self.code}"))


def traced(module: ModuleType) -> Traced:
    """A module whose calls are recorded, along with its import."""
    package, _, name = module.__name__.rpartition(".")
    return Traced(module, name, (f"from {package} import {name}" if package else f"import {name}",))


@dataclass(frozen=True)
class View:
    """What an explorer shows for one setting: `chart(result, **options)`, then any `details`."""

    chart: Callable[..., Figure]  # a function of combat.charts
    result: Traced  # a pandas table, or something with a table(); it is also the CSV
    options: Mapping[str, Any] = field(default_factory=dict)
    details: Any = None  # text, a pandas table, or a list of them

    def draw(self, ax: Any = None) -> Figure:
        """The chart, on `ax` or on a new figure."""
        return self.chart(self.result.value, ax=ax, **self.options)

    def code(self) -> str:
        """A program that reproduces the result and its chart."""
        lines = [*self.result.setup, "from combat import charts"]
        ours = sorted({line.split()[-1] for line in lines if line.startswith("from combat import ")})
        rest = [line for line in lines if not line.startswith("from combat import ")]
        rest.sort(key=lambda line: not line.startswith("import "))
        chart = f"charts.{self.chart.__name__}({_arguments([Traced(None, 'result')], self.options)})"
        return "\n".join([f"from combat import {', '.join(ours)}", *rest, f"result = {self.result}", chart])


def _arguments(args: Any, kwargs: Mapping[str, Any]) -> str:
    return ", ".join([*map(repr, args), *(f"{name}={value!r}" for name, value in kwargs.items())])


def _unwrap(value: Any, setup: list[str]) -> Any:
    """The plain value, adding the lines that it needs to `setup`."""
    if isinstance(value, Traced):
        setup.extend(value.setup)
        return value.value
    if type(value) in (list, tuple):
        return type(value)(_unwrap(item, setup) for item in value)
    if type(value) is dict:
        return {key: _unwrap(item, setup) for key, item in value.items()}
    return value
