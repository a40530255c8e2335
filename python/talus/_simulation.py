"""A scene that is being simulated."""

import sys
import weakref
from collections.abc import Callable, Iterable, Mapping
from types import TracebackType
from typing import Any, TypeVar

import numpy as np
from numpy.typing import ArrayLike

from talus import _arguments as check
from talus import _core
from talus._parts import Feed, Joint, Part, Wall, constant
from talus._picture import Picture, take_picture
from talus._processes import mode_in_this_process
from talus._scene import Scene

Kind = TypeVar("Kind", bound=Part)
# How long the compiled module steps before Python looks for Ctrl-C, s.
PATIENCE = 0.1
VECTORS = ("position", "velocity", "spin", "turn")


class Simulation:
    """It steps when it is told to. Between steps it can be read and steered.

    Reading changes nothing of what follows. A call that raises BadInput leaves the simulation as it was.
    """

    __slots__ = ("__weakref__", "_core", "_quiet", "feeds", "joints", "probes", "walls")

    def __init__(
        self,
        scene: Scene | _core.SavedRun | check.PathLike,
        *,
        mode: str = "auto",
        threads: int | None = None,
        device: str | int | None = None,
        memory: str | None = None,
        lanes: int | None = None,
        grid: str | None = None,
        work_group: int | None = None,
        tune: str = "cached",
        set: Mapping[str, Any] | None = None,
        steps: int | None = None,
        out: check.PathLike | None = None,
        fields: Iterable[str] | None = None,
        resume: bool = False,
        final: check.PathLike | None = None,
        trace: check.PathLike | None = None,
        quiet: bool = False,
    ) -> None:
        """Start a scene, a scene file or a shipped scene. The keywords are the flags of `talus run`.

        From what save() has returned, it starts a branch of that run, and takes no keyword but `quiet`.
        """
        groups: list[tuple[Callable[[str, Any], Any], dict[str, Any]]] = [
            (check.text, {"memory": memory, "grid": grid, "device": None if device is None else str(device)}),
            (from_1_to_1024, {"threads": threads, "lanes": lanes, "work_group": work_group}),
            (check.whole, {"steps": steps}),
            (check.path, {"out": out, "final": final, "trace": trace}),
            (check.texts, {"fields": fields}),
        ]
        given = {
            name: convert(name, value)
            for convert, values in groups
            for name, value in values.items()
            if value is not None
        }
        if isinstance(scene, _core.SavedRun):
            if given or set or resume or (mode, tune) != ("auto", "cached"):
                raise _core.BadInput("scene: a branch runs as its saved run did; leave out the keywords")
            self._core = _core.Simulator.from_saved(scene)
        else:
            scene = scene.copy() if isinstance(scene, Scene) else Scene.load(check.path("scene", scene))
            if set is not None:
                scene.update(set)
            options = _core.Options()
            given |= {"mode": mode_in_this_process(check.text("mode", mode)), "tune": check.text("tune", tune)}
            for name, value in (given | {"resume": bool(resume)}).items():
                setattr(options, name, value)
            self._core = scene._start(options)
        self._quiet = bool(quiet)
        weakref.finalize(self, self._core.close)
        self._list_parts()
        check.warn(self._core.take_notes())

    def step(self, count: int = 1) -> None:
        """Take that many steps. Other threads run meanwhile, and Ctrl-C stops it at a whole step."""
        self._advance(self._core.steps() + check.whole("count", count))

    def run(self, until: float | None = None) -> None:
        """Step to the nearest step to that time, by default to the end, and then write as `talus run` does at its end.

        That is a frame and a checkpoint with `out`, and the files of `final` and `trace`.
        """
        last = self._core.last_step() if until is None else self._core.step_at(self._time_ahead(until))
        if last is None:
            raise _core.BadInput("until: the scene has no time.end; give the time to run to")
        self._advance(last)
        self._core.write_outputs()
        check.warn(self._core.take_notes())

    def close(self) -> None:
        """End the files of `out`, `final` and `trace`. It is called once the simulation is dropped, and by `with`."""
        self._core.close()

    @property
    def time(self) -> float:
        """In s."""
        return self._core.time()

    @property
    def steps(self) -> int:
        """Since the scene's start."""
        return self._core.steps()

    @property
    def time_step(self) -> float:
        """In s."""
        return self._core.time_step()

    def state(self, kind: str = "grain", fields: Iterable[str] | None = None) -> dict[str, check.Array]:
        """Return a snapshot of one kind, in the order of ids, as arrays by name.

        The kind is grain, fluid, body, cloth, continuum, contact, bond, wall, surface or member. `fields` names the
        columns beside id, position and radius, as --fields does. Grains have force, torque and entry_time only if
        asked.
        """
        names = None if fields is None else check.texts("fields", fields)
        return check.Columns(self._core.state(check.text("kind", kind), names))

    def write(self, kind: str, ids: ArrayLike, **columns: ArrayLike) -> None:
        """Change columns of the state of grains or bodies. Each has a row for each id, or one row for all."""
        chosen = check.ids(ids)
        self._core.write(check.text("kind", kind), chosen, self._columns(columns, len(chosen)))
        check.warn(self._core.take_notes())

    def add(self, kind: str, **columns: ArrayLike) -> check.Array:
        """Add grains with at least a position, a radius and a material, and return their ids."""
        count = len(check.rows("position", columns.get("position", ()), 3))
        ids = self._core.add(check.text("kind", kind), count, self._columns(columns, count))
        check.warn(self._core.take_notes())
        return ids

    def remove(self, kind: str, ids: ArrayLike) -> None:
        """Take grains or bodies away. They pass no outlet, and their ids are not used again."""
        self._core.remove(check.text("kind", kind), check.ids(ids))

    def set_forces(self, kind: str, ids: ArrayLike, forces: ArrayLike, torques: ArrayLike = (0, 0, 0)) -> None:
        """Push grains or bodies at their centres of mass, in N and N m. Each keeps its load until it is set again."""
        chosen = check.ids(ids)
        loads = check.numbers("forces", forces, (len(chosen), 3)), check.numbers("torques", torques, (len(chosen), 3))
        self._core.set_forces(check.text("kind", kind), chosen, *loads)

    @property
    def gravity(self) -> check.Array:
        """In m/s^2. Setting it ends a table of gravity."""
        return constant(self._core.gravity())

    @gravity.setter
    def gravity(self, value: ArrayLike) -> None:
        self._core.set_gravity(check.vector("gravity", value))

    def save(self) -> _core.SavedRun:
        """Keep the whole run in memory, for restore() or for Simulation(saved). Either goes on with the same bits."""
        return self._core.save()

    def restore(self, saved: _core.SavedRun) -> None:
        """Go back to a saved run, with its probes and all that was steered."""
        if not isinstance(saved, _core.SavedRun):
            raise check.refusal("saved", saved, "what save() has returned")
        self._core.restore(saved)
        self._list_parts()

    def picture(
        self,
        size: tuple[int, int] = (800, 600),
        *,
        camera: tuple[float, float] | None = None,
        zoom: float = 1,
        colour: str | None = None,
        clip: str | None = None,
    ) -> Picture:
        """Draw the present state with the flags of `talus view`. It needs OpenGL 3.3, on a display or under xvfb."""
        flags = {
            "size": "{:g}x{:g}".format(*check.vector("size", size, 2)),
            "camera": None if camera is None else "{},{}".format(*check.vector("camera", camera, 2)),
            "zoom": str(check.number("zoom", zoom)),
            "colour": None if colour is None else check.text("colour", colour),
            "clip": None if clip is None else check.text("clip", clip),
        }
        return take_picture(self._core, [f"--{name}={value}" for name, value in flags.items() if value is not None])

    def __enter__(self) -> "Simulation":
        return self

    def __exit__(self, kind: type | None, error: BaseException | None, trace: TracebackType | None) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"<talus.Simulation at step {self.steps}, {self.time:g} s>"

    def _list_parts(self) -> None:
        self.walls = self._named("wall", Wall)
        self.joints = self._named("joint", Joint)
        self.feeds = self._named("feed", Feed)
        self.probes = check.Named("probe column", self._core.probe_columns(), self._core.probe_rows)

    # One without a name goes by its number, as under --set.
    def _named(self, what: str, kind: type[Kind]) -> Mapping[str, Kind]:
        core = self._core
        places = {name or str(k): k for k, name in enumerate(core.names(f"{what}s"))}
        return check.Named(what, list(places), lambda name: kind(core, places[name]))

    def _time_ahead(self, until: float) -> float:
        seconds = check.number("until", until)
        if not self.time - self.time_step / 2 <= seconds <= self.time_step * 1e15:
            raise check.refusal("until", until, f"a time from now, {self.time:g} s, to 1e15 steps")
        return seconds

    def _advance(self, last: int) -> None:
        first = self._core.steps()
        if self._core.advance(last, PATIENCE) < last:
            from tqdm.auto import tqdm  # it takes longer to load than many runs take

            is_watched = "ipykernel" in sys.modules or (sys.stderr is not None and sys.stderr.isatty())
            hidden = self._quiet or not is_watched
            with tqdm(total=last - first, unit=" steps", delay=1, leave=False, disable=hidden) as bar:
                while (now := self._core.advance(last, PATIENCE)) < last:
                    bar.update(now - first - bar.n)
                    check.warn(self._core.take_notes())
        check.warn(self._core.take_notes())

    def _columns(self, columns: Mapping[str, ArrayLike], count: int) -> dict[str, check.Array]:
        values = dict(columns)
        material = check.array_of("material", values.get("material", 0), "Uiu", "names or numbers of materials")
        if material.dtype.kind == "U":
            names = self._core.names("materials")
            places = check.Named("material", names, names.index)
            values["material"] = np.vectorize(places.__getitem__, otypes=[int])(material.astype(object))
        return {
            name: check.numbers(name, value, (count, 3) if name in VECTORS else (count,))
            for name, value in values.items()
        }


def from_1_to_1024(argument: str, value: int) -> int:
    return check.whole(argument, value, 1, 1024)
