"""talus collide and talus plan."""

import json
import os
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from talus import _arguments as check
from talus import _core
from talus._processes import mode_in_this_process

MeshLike = check.PathLike | tuple[ArrayLike, ArrayLike]


def mesh_of(argument: str, value: MeshLike) -> str | _core.Mesh:
    if isinstance(value, str | os.PathLike):
        return check.path(argument, value)
    return _core.Mesh.of(*check.mesh(argument, value))


def pose_of(argument: str, value: ArrayLike | None) -> list[float] | None:
    return None if value is None else check.vector(argument, value, 7)


def end_of(argument: str, value: ArrayLike | None) -> list[float] | None:
    return None if value is None else check.vector(argument, value, np.asarray(value, dtype=object).size)


def place_of(mode: str, device: str | int | None, threads: int | None) -> _core.Place:
    count = 0 if threads is None else check.whole("threads", threads, 1, 1024)
    return _core.Place(mode_in_this_process(check.text("mode", mode)), "" if device is None else str(device), count)


def collide(
    a: MeshLike,
    b: MeshLike | None = None,
    pose: ArrayLike | None = None,
    *,
    poses: ArrayLike | None = None,
    query: str = "intersect",
    contacts: str | None = None,
    pairs: bool = False,
    mode: str = "auto",
    device: str | int | None = None,
    threads: int | None = None,
) -> dict[str, Any]:
    """Set two meshes against each other, or one against itself, and return the fields of `talus collide --json`.

    A mesh is a file or (vertices, triangles). A pose of `b` is x, y, z, qw, qx, qy, qz. With rows of those as `poses`,
    "results" is an array that tells for each whether they intersect, or with query="distance" how far apart they are.
    """
    facts: dict[str, Any] = json.loads(
        _core.collide(
            mesh_of("a", a),
            None if b is None else mesh_of("b", b),
            pose_of("pose", pose),
            None if poses is None else check.rows("poses", poses, 7),
            check.text("query", query),
            None if contacts is None else check.text("contacts", contacts),
            bool(pairs),
            place_of(mode, device, threads),
        )
    )
    if poses is not None and contacts is None:
        facts["results"] = np.array(facts["results"])
    return facts


def plan(
    problem: check.PathLike,
    *,
    seed: int = 1,
    seconds: float = 60,
    planner: str = "auto",
    start: ArrayLike | None = None,
    goal: ArrayLike | None = None,
    timed: bool = False,
    mode: str = "auto",
    device: str | int | None = None,
    threads: int | None = None,
) -> dict[str, Any]:
    """Search for a path, and return the fields of `talus plan --json`.

    "path" has a row x, y, z, qw, qx, qy, qz for each pose, or for a robot with joints the "columns". `start` and `goal`
    are such a row, without its time. If time runs out, there are no rows, and "solved" is False.
    """
    facts: dict[str, Any] = json.loads(
        _core.plan(
            check.path("problem", problem),
            check.whole("seed", seed, 0, 9 * 10**15),
            check.number("seconds", seconds),
            check.text("planner", planner),
            end_of("start", start),
            end_of("goal", goal),
            bool(timed),
            place_of(mode, device, threads),
        )
    )
    check.warn(facts.pop("notes"))
    return facts | {"path": np.array(facts["path"]).reshape(-1, len(facts["columns"]) if "columns" in facts else 7)}
