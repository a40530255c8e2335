"""A recording, read a frame at a time."""

import functools
from collections.abc import Sequence
from pathlib import Path
from typing import overload

import numpy as np

from talus import _arguments as check
from talus import _core


class Frame(check.Named[dict[str, check.Array]]):
    """One moment: for each kind, the arrays that Simulation.state() gives. Each is read when first asked for."""

    def __init__(self, reader: _core.RecordingReader, index: int, time: float) -> None:
        super().__init__("kind", reader.kinds(index), functools.cache(lambda k: check.Columns(reader.read(index, k))))
        self.time = time


class Recording(Sequence[Frame]):
    """The frames that a folder of `talus run --out` holds when this is made."""

    def __init__(self, folder: check.PathLike) -> None:
        self._reader = _core.RecordingReader(check.path("folder", folder))
        self.times = np.array(self._reader.times())

    def __len__(self) -> int:
        return len(self.times)

    @overload
    def __getitem__(self, index: int) -> Frame: ...
    @overload
    def __getitem__(self, index: slice) -> list[Frame]: ...
    def __getitem__(self, index: int | slice) -> Frame | list[Frame]:
        if isinstance(index, slice):
            return [self[k] for k in range(len(self))[index]]
        number = check.whole("index", index, -(10**15))
        if not -len(self) <= number < len(self):
            raise IndexError(f"index: there is no frame {number}; the recording has {len(self)}")
        return Frame(self._reader, number % len(self), float(self.times[number]))

    @functools.cached_property
    def probes(self) -> dict[str, check.Array]:
        """The columns of probes.csv."""
        return check.Columns(self._reader.probes())

    def to_usd(self, path: check.PathLike) -> None:
        """Write every frame and kind to a .usdc, .usda or .usd file, for Blender. It needs the extra talus[usd]."""
        from talus._usd import write_usd

        write_usd(self, Path(check.path("path", path)))
