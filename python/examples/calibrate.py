"""Fit friction and rolling friction to a measured angle of repose and bulk density: calibrate.py DEGREES KG_PER_M3.

Each trial is a ledge test. Grains settle in a box, which gives the density. One side then opens, and what stays has the
angle. A trial scatters by about a degree, which would mislead an optimiser's differences. So a quadratic is fitted to a
grid of trials, and the optimiser searches that. Fresh trials then check the answer.
"""

import argparse
import itertools
import multiprocessing
from concurrent.futures import ProcessPoolExecutor

import numpy as np
import talus
from numpy.typing import NDArray
from scipy.optimize import least_squares

Values = NDArray[np.float64]

RADIUS = 0.002
GRAIN_DENSITY = 2600
LENGTH, DEPTH, HEIGHT = 50 * RADIUS, 8 * RADIUS, 40 * RADIUS
# Of friction and rolling friction. The search runs over their logarithms.
LEAST, MOST = np.log([0.15, 0.02]), np.log([0.9, 0.3])
# How well the angle and the density are known.
UNCERTAINTY = np.array([1, 10])


def ledge(friction: float, rolling_friction: float, seed: int) -> talus.Scene:
    sand = {"density": GRAIN_DENSITY, "young": 1e6, "restitution": 0.3}
    fill = {"min": [0, 0, 0], "max": [LENGTH, DEPTH, 1.6 * HEIGHT]}
    radius = {"min": 0.85 * RADIUS, "max": 1.15 * RADIUS}
    floor = [[x, y, 0] for x in (0, LENGTH) for y in (0, DEPTH)], [[0, 2, 1], [1, 2, 3]]
    lip = [[LENGTH, y, z] for z in (0, 4 * RADIUS) for y in (0, DEPTH)], floor[1]
    core = {"min": [6 * RADIUS, 0, 6 * RADIUS], "max": [LENGTH - 6 * RADIUS, DEPTH, 0.6 * HEIGHT]}
    return talus.Scene(
        {
            "world": {"min": [-0.01, 0, -0.01], "max": [LENGTH + 0.03, DEPTH, 2 * HEIGHT], "periodic": ["y"]},
            "time": {"probe_every": 0.1},
            "materials": {"sand": sand | {"friction": friction, "rolling_friction": rolling_friction}},
            "particles": [{"material": "sand", "fill": fill, "radius": radius, "solid_fraction": 0.3, "seed": seed}],
            "walls": [
                {"material": "sand", "mesh": floor},
                {"material": "sand", "mesh": lip},
                {"material": "sand", "plane": {"point": [0, 0, 0], "normal": [1, 0, 0]}},
                {"material": "sand", "plane": {"point": [LENGTH, 0, 0], "normal": [-1, 0, 0]}, "until": 0.3},
            ],
            "probes": [{"name": "packing", "packing_fraction": core}],
        }
    )


def trial(logarithms: Values, seed: int) -> tuple[float, float]:
    """Return the angle of repose and the bulk density."""
    friction, rolling_friction = np.exp(logarithms)
    sim = talus.Simulation(ledge(friction, rolling_friction, seed), mode="host", threads=1, quiet=True)
    sim.run(until=0.3)
    density = GRAIN_DENSITY * sim.probes["packing"][-1]
    sim.run(until=1.1)
    x, _, z = sim.state("grain")["position"].T
    stations = np.linspace(0.15, 0.85, 10) * LENGTH
    surface = [np.sort(z[abs(x - station) < 2 * RADIUS])[-5:].mean() for station in stations]
    return float(np.degrees(np.arctan(-np.polyfit(stations, surface, 1)[0]))), float(density)


def quadratic_terms(logarithms: Values) -> Values:
    a, b = logarithms.T
    return np.stack([np.ones_like(a), a, b, a * a, a * b, b * b], axis=-1)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("measured", type=float, nargs=2, help="the angle of repose and the bulk density")
    measured = np.array(parser.parse_args().measured)

    with ProcessPoolExecutor(mp_context=multiprocessing.get_context("spawn")) as pool:
        grid = np.array(list(itertools.product(*np.linspace(LEAST, MOST, 4).T)))
        results = np.array(list(pool.map(trial, grid, itertools.count(1))))
        weights = np.linalg.lstsq(quadratic_terms(grid), results, rcond=None)[0]
        # More of one friction can make up for less of the other, so a weak pull to the middle settles a near tie.
        middle = (LEAST + MOST) / 2
        fit = least_squares(
            lambda x: np.r_[(quadratic_terms(x) @ weights - measured) / UNCERTAINTY, (x - middle) / (MOST - LEAST)],
            middle,
            bounds=(LEAST, MOST),
        )
        angle, density = np.mean(list(pool.map(trial, [fit.x] * 4, range(101, 105))), axis=0)

    print("friction {:.3f}, rolling friction {:.3f}".format(*np.exp(fit.x)))
    print(f"these give {angle:.1f} degrees and {density:.0f} kg/m^3")
    if (abs([angle, density] - measured) > 2 * UNCERTAINTY).any():
        raise SystemExit("No pair in the range fits both. The grains' density or their shape may be off.")
