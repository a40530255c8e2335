"""A scene, from a file or from dicts."""

import copy
import json
import os
from collections.abc import Mapping
from typing import Any

import numpy as np

from talus import _arguments as check
from talus import _core


def listed_spheres(where: str, columns: Mapping[str, Any]) -> str:
    count = len(check.rows(f"{where}.position", columns.get("position", ()), 3))
    shapes = {name: (count,) if name == "radius" else (count, 3) for name in columns}
    lists = [check.numbers(f"{where}.{name}", columns[name], shapes[name]).tolist() for name in columns]
    keys = [toml_of(where, check.text(f"a key of {where}", name)).replace("%", "%%") for name in columns]
    sphere = f"{{{', '.join(f'{key} = %r' for key in keys)}}}"
    return f"[{', '.join(sphere % row for row in zip(*lists, strict=True))}]"


def toml_of(where: str, value: Any) -> str:
    """On one line. `where` is the value's key, for errors."""
    if where.endswith(".mesh") and isinstance(value, tuple | list):
        value = dict(zip(("vertices", "triangles"), check.mesh(where, value), strict=True))
    if where.endswith(".spheres") and isinstance(value, Mapping):
        return listed_spheres(where, value)
    if isinstance(value, np.ndarray) and value.dtype.kind in "iuf" and value.itemsize <= 8:
        return repr(value.tolist())
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if isinstance(value, float):
        return repr(value)
    if isinstance(value, bool | int | str | os.PathLike):
        return json.dumps(os.fspath(value) if isinstance(value, os.PathLike) else value, ensure_ascii=False)
    if isinstance(value, Mapping):
        return f"{{{', '.join(assignments_of(value, f'{where}.'))}}}"
    if isinstance(value, list | tuple):
        return f"[{', '.join(toml_of(f'{where}[{k}]', item) for k, item in enumerate(value))}]"
    raise check.refusal(where, value, "a number, a string, a list, an array or a dict")


def assignments_of(table: Mapping[str, Any], prefix: str = "") -> list[str]:
    return [
        f"{toml_of(prefix, check.text(f'the key {prefix}{key}', key))} = {toml_of(prefix + key, value)}"
        for key, value in table.items()
        if value is not None
    ]


class Scene:
    """What to simulate. It is checked whenever it is made or changed, and can be copied and pickled."""

    def __init__(self, keys: Mapping[str, Any]) -> None:
        """Take the keys of a scene file, as dicts and lists.

        An array serves for a list, and None for a key that is left out. A `mesh` may be (vertices, triangles), and
        `spheres` a dict of arrays. Paths count from the working folder.
        """
        if not isinstance(keys, Mapping):
            raise check.refusal("keys", keys, "a dict, or use Scene.load")
        self._begin("\n".join(assignments_of(keys)), is_text=True)

    @classmethod
    def load(cls, name: check.PathLike) -> "Scene":
        """Read a scene file, or take the shipped scene of that name."""
        scene = cls.__new__(cls)
        scene._begin(check.path("name", name), is_text=False)
        return scene

    def set(self, key: str, value: Any) -> None:
        """Change one key as --set does, such as "materials.sand.friction" or "walls.lid.motion.velocity"."""
        self.update({check.text("key", key): value})

    def update(self, values: Mapping[str, Any]) -> None:
        """Set several keys, which are checked together. If they are refused, the scene stays as it was."""
        if not isinstance(values, Mapping):
            raise check.refusal("values", values, "a dict")
        more = [f"{check.text('key', key)}={toml_of(key, value)}" for key, value in values.items()]
        self._take([*self._overrides, *more])

    def copy(self) -> "Scene":
        """Return one that can be changed by itself."""
        return copy.copy(self)

    def __repr__(self) -> str:
        return f"<talus.Scene {'from dicts' if self._is_text else self._source}, with {len(self._overrides)} changes>"

    def _begin(self, source: str, is_text: bool) -> None:
        self._source, self._is_text = source, is_text
        self._take([])

    # Its notes come again when it is run.
    def _take(self, overrides: list[str]) -> None:
        (_core.check_scene_text if self._is_text else _core.check_scene)(self._source, overrides)
        self._overrides = overrides

    def _start(self, options: _core.Options) -> _core.Simulator:
        options.overrides = self._overrides
        return (_core.Simulator.from_text if self._is_text else _core.Simulator.load)(self._source, options)
