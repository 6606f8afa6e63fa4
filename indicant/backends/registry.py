"""Backends by name: the built-in ones, and those of the entry-point group `indicant.backends`."""

from __future__ import annotations

from importlib.metadata import EntryPoint, entry_points

from indicant.backends.protocol import Backend
from indicant.errors import InputError
from indicant.names import Lexicon, run_together

GROUP = "indicant.backends"
_BUILT_IN = {
    "sgd": "gradient:SGD",
    "adam": "gradient:Adam",
    "fisher": "gradient:Fisher",
    "newton": "newton:Newton",
    "predictive-coding": "predictive_coding:PredictiveCoding",
    "wasserstein": "wasserstein:Wasserstein",
    "sreta": "sreta:Sreta",
    "neo": "neo:Hebbian",
}


def available() -> dict[str, EntryPoint]:
    """Nothing is imported until it is wanted. A plug-in cannot take a built-in name."""
    built_in = {name: EntryPoint(name, f"indicant.backends.{path}", GROUP) for name, path in _BUILT_IN.items()}
    return built_in | {point.name: point for point in entry_points(group=GROUP) if point.name not in built_in}


def _value(text: str) -> object:
    for kind in (int, float):
        try:
            return kind(text)
        except ValueError:
            continue
    return {"true": True, "false": False, "none": None}.get(text.lower(), text)


def resolve(backend: str | Backend) -> Backend:
    """A backend as it is, or by its name with any settings: `adam`, or `adam:rate=0.01,momentum=0.8`.

    >>> resolve("sgd:rate=0.5")
    SGD(rate=0.5)
    """
    if not isinstance(backend, str):
        if isinstance(backend, type) or not isinstance(backend, Backend):
            raise InputError(f"a backend is a name, or an object with a method `bind`; not {backend!r}")
        return backend
    name, _, text = backend.partition(":")
    points = available()
    lexicon = Lexicon("backend", run_together, points)
    point = points[lexicon.names[lexicon.one(name.strip())]]
    settings = {
        key.strip(): _value(value.strip()) for key, _, value in (p.partition("=") for p in text.split(",") if p)
    }
    try:
        kind = point.load()
    except Exception as error:  # another package's fault
        raise InputError(f"the backend {point.name} cannot be loaded from {point.value}: {error!r}") from error
    for key, value in settings.items():
        if isinstance(value, str) and str(getattr(kind, "__annotations__", {}).get(key)).startswith(("float", "int")):
            raise InputError(f"the setting {key} of the backend {point.name} must be a number, not '{value}'")
    try:
        return resolve(kind(**settings))
    except TypeError as error:
        known = ", ".join(getattr(kind, "__dataclass_fields__", ())) or error
        raise InputError(f"the backend {point.name} does not take '{text}'; its settings are {known}") from None
