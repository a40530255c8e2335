"""Sweep the width of a bin's slot in a pool of processes, and plot the flow beside Beverloo's law: sweep.png."""

import multiprocessing
from concurrent.futures import ProcessPoolExecutor

import numpy as np
import talus
from matplotlib.figure import Figure

DIAMETER = 0.004
DEPTH = 4 * DIAMETER  # of a periodic slice through a long bin
WIDTHS = np.array([5, 6, 7, 8, 9]) * DIAMETER


def bin_with_slot(width: float) -> talus.Scene:
    corners = [[side * x, y, 0] for side in (-1, 1) for x in (width / 2, 0.04) for y in (0, DEPTH)]
    floor = np.array(corners), np.array([[0, 1, 2], [1, 3, 2], [4, 5, 6], [5, 7, 6]])
    sides = [{"point": [side * 0.04, 0, 0], "normal": [-side, 0, 0]} for side in (-1, 1)]
    fill = {"min": [-0.04, 0, 0], "max": [0.04, DEPTH, 0.2]}
    radius = {"min": 0.45 * DIAMETER, "max": 0.55 * DIAMETER}
    return talus.Scene(
        {
            "world": {"min": [-0.05, 0, -0.03], "max": [0.05, DEPTH, 0.21], "periodic": ["y"]},
            "time": {"end": 0.4, "probe_every": 0.01},
            "materials": {"sand": {"density": 2500, "young": 3e6, "friction": 0.5, "restitution": 0.3}},
            "particles": [{"material": "sand", "fill": fill, "radius": radius, "solid_fraction": 0.5}],
            "walls": [{"material": "sand", "mesh": floor}, *({"material": "sand", "plane": each} for each in sides)],
            "probes": [{"name": "flow", "mass_flow": {"point": [0, 0, -0.01], "normal": [0, 0, -1]}}],
        }
    )


def flow_through(width: float) -> float:
    """In kg/s for each metre of the slot's length."""
    sim = talus.Simulation(bin_with_slot(width), mode="host", threads=1, quiet=True)
    sim.run()
    return float(sim.probes["flow"][sim.probes["time"] > 0.2].mean() / DEPTH)


if __name__ == "__main__":
    with ProcessPoolExecutor(mp_context=multiprocessing.get_context("spawn")) as pool:
        flows = np.array(list(pool.map(flow_through, WIDTHS)))
    for width, flow in zip(WIDTHS, flows, strict=True):
        print(f"{width:.3f} m: {flow:.2f} kg/(s m)")

    law = np.polynomial.Polynomial.fit(WIDTHS, flows ** (2 / 3), 1)
    figure = Figure(layout="constrained")
    axes = figure.subplots(subplot_kw={"xlabel": "width of the slot, mm", "ylabel": "flow, kg/(s m)"})
    axes.plot(1000 * WIDTHS, flows, "o", label="talus")
    axes.plot(1000 * law.linspace()[0], law.linspace()[1] ** 1.5, label="Beverloo's law, fitted")
    axes.legend()
    figure.savefig("sweep.png")
