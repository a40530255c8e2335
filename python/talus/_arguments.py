"""Turns what a caller gives into what the compiled module takes, and names the argument where it cannot."""

import operator
import os
import re
import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from talus._core import BadInput

PathLike = str | os.PathLike[str]
Array = NDArray[Any]
Value = TypeVar("Value")


class TalusWarning(UserWarning):
    """What the talus command prints as a note."""


class UnknownName(BadInput, KeyError):
    def __str__(self) -> str:
        return str(self.args[0])


class Named(Mapping[str, Value]):
    """Gets each value when it is asked for. A wrong name's error lists the right ones."""

    def __init__(self, what: str, names: Sequence[str], get: Callable[[str], Value]) -> None:
        self._what, self._names, self._get = what, names, get

    def __getitem__(self, name: str) -> Value:
        if name not in self:
            known = f"use one of {', '.join(self._names)}" if self._names else "there is none at all"
            raise UnknownName(f"there is no {self._what} {name!r}; {known}")
        return self._get(name)

    def __contains__(self, name: object) -> bool:
        return isinstance(name, str) and name in self._names

    def __iter__(self) -> Iterator[str]:
        return iter(self._names)

    def __len__(self) -> int:
        return len(self._names)

    def __repr__(self) -> str:
        return f"<{self._what}s: {', '.join(self._names)}>"


class Columns(dict[str, Array]):
    def __missing__(self, name: str) -> Array:
        raise UnknownName(f"there is no column {name!r}; use one of {', '.join(self)}, or ask for it among the fields")


def warn(notes: Iterable[str]) -> None:
    for note in notes:
        warnings.warn(note, TalusWarning, stacklevel=4)


def refusal(argument: str, value: object, wanted: str) -> BadInput:
    return BadInput(f"{argument}: the value is {value!r:.60}; give {wanted}")


def text(argument: str, value: object) -> str:
    if not isinstance(value, str) or re.search("[\0\ud800-\udfff]", value):
        raise refusal(argument, value, "a string")
    return value


def texts(argument: str, value: Iterable[str]) -> list[str]:
    if not isinstance(value, Iterable):
        raise refusal(argument, value, "a list of names")
    return [text(argument, each) for each in (value.split(",") if isinstance(value, str) else value)]


def path(argument: str, value: PathLike) -> str:
    return text(argument, os.fspath(value) if isinstance(value, os.PathLike) else value)


def whole(argument: str, value: Any, least: int = 0, most: int = 10**15) -> int:
    try:
        number = operator.index(value)
    except TypeError:
        number = least - 1
    if not least <= number <= most:
        raise refusal(argument, value, f"a whole number from {least} to {most:g}")
    return number


def array_of(argument: str, value: ArrayLike, kinds: str, wanted: str) -> Array:
    try:
        array = np.asarray(value)
    except (TypeError, ValueError):
        raise refusal(argument, value, f"{wanted}, in rows of one length") from None
    if array.dtype.kind not in kinds and array.size > 0:
        raise refusal(argument, value, wanted)
    return array


def numbers(argument: str, value: ArrayLike, shape: tuple[int, ...] | None = None) -> NDArray[np.float64]:
    """Finite ones. With a shape, one row serves for all rows."""
    array = array_of(argument, value, "biuf", "numbers")
    if shape is not None and array.shape not in (shape, shape[1:]):
        raise BadInput(f"{argument}: its shape is {array.shape}; give {shape}")
    array = np.array(array if shape is None else np.broadcast_to(array, shape), np.float64, order="C")
    if not np.isfinite(array).all():
        raise BadInput(f"{argument}: a value is {array[~np.isfinite(array)].flat[0]}; give finite numbers")
    return array


def rows(argument: str, value: ArrayLike, width: int) -> NDArray[np.float64]:
    array = numbers(argument, value)
    if array.ndim not in (1, 2) or (array.shape[-1] != width and array.shape != (0,)):
        raise BadInput(f"{argument}: its shape is {array.shape}; give rows of {width} numbers")
    return array.reshape(-1, width)


def number(argument: str, value: ArrayLike) -> float:
    return float(numbers(argument, value, ()))


def vector(argument: str, value: ArrayLike, length: int = 3) -> list[float]:
    array = numbers(argument, value)
    if array.shape != (length,):
        raise BadInput(f"{argument}: its shape is {array.shape}; give {length} numbers")
    return list(map(float, array))


def ids(value: ArrayLike) -> NDArray[np.int64]:
    array = array_of("ids", value, "iu", "whole numbers")
    if array.ndim > 1:
        raise BadInput(f"ids: its shape is {array.shape}; give a list")
    return np.array(array.reshape(-1), np.int64)


def mesh(argument: str, value: Any) -> tuple[NDArray[np.float64], NDArray[np.uint32]]:
    if not isinstance(value, tuple | list) or len(value) != 2:
        raise refusal(argument, value, "a file, or (vertices, triangles)")
    vertices = rows(f"the vertices of {argument}", value[0], 3)
    name = f"the triangles of {argument}"
    triangles = rows(name, array_of(name, value[1], "iu", "whole numbers"), 3)
    if len(triangles) == 0 or triangles.min() < 0 or triangles.max() >= len(vertices):
        raise BadInput(f"{name}: there is none, or one names a vertex outside 0 to {len(vertices) - 1}; check them")
    return vertices, triangles.astype(np.uint32)
