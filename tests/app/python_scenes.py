"""What the tests of the Python package share."""

import contextlib
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import talus

KINDS = ("grain", "fluid", "body", "cloth", "continuum", "contact", "bond", "wall", "surface", "member")
FLOOR = {"name": "floor", "material": "sand", "plane": {"point": [0, 0, 0], "normal": [0, 0, 1]}}
MASS = 2500 * 4 / 3 * np.pi * 0.01**3
CUBE_FACES = "013 032 467 475 045 051 237 276 026 064 157 173".split()
CUBE = np.indices((2, 2, 2)).reshape(3, -1).T, np.array([list(map(int, face)) for face in CUBE_FACES])


def small_scene(spheres=((0, 0, 0.01),), young=1e7, gravity=(0, 0, -9.81), **keys):
    """Spheres of 1 cm on a floor, whose load is a probe."""
    usual = {
        "world": {"min": [-1, -1, -1], "max": [1, 1, 1], "gravity": gravity},
        "time": {"probe_every": 0.01},
        "materials": {"sand": {"density": 2500, "young": young, "restitution": 0.2}},
        "particles": [{"material": "sand", "spheres": {"position": spheres, "radius": 0.01}}] if spheres else None,
        "walls": [FLOOR],
        "probes": None if "walls" in keys else [{"name": "load", "wall_force": "floor"}],
    }
    return talus.Scene(usual | keys)


def states_of(sim):
    states = {}
    for kind in KINDS:
        with contextlib.suppress(talus.BadInput):
            states[kind] = dict(sim.state(kind))
    return states


def everything(sim):
    return sim.steps, states_of(sim), dict(sim.probes)


def assert_same(a, b):
    np.testing.assert_equal(everything(a), everything(b))


def python(*arguments, env=None, start=None, **options):
    """Runs another interpreter, which finds the package."""
    words = [sys.executable, *map(str, arguments)]
    options["env"] = os.environ | {"PYTHONPATH": str(Path(talus.__file__).parents[1])} | (env or {})
    if start:
        return start(words, **options)
    done = subprocess.run(words, capture_output=True, timeout=300, **options)
    assert done.returncode == 0, done.stderr.decode()
    return done
