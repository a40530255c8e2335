"""Let glass beads settle in water under a drag law of your own, here that of Schiller and Naumann."""

import numpy as np
import talus
from numpy.typing import NDArray

WATER = 1000  # kg/m^3
VISCOSITY = 1e-3  # Pa s
# The forces are held for this long. It must be well under the time in which the smallest bead loses its speed.
INTERVAL = 2e-4


def force_on(velocity: NDArray[np.float32], radius: NDArray[np.float32]) -> NDArray[np.float64]:
    radius = radius[:, None]
    reynolds = 2 * radius * np.linalg.norm(velocity, axis=1, keepdims=True) * WATER / VISCOSITY
    drag = -6 * np.pi * VISCOSITY * radius * velocity * (1 + 0.15 * reynolds**0.687)
    return np.asarray(drag + WATER * 4 / 3 * np.pi * radius**3 * np.array([0, 0, 9.81]))


radii = np.array([0.1, 0.25, 0.5, 1]) * 1e-3
places = [[0.01 * k, 0, 0] for k in range(len(radii))]
sim = talus.Simulation(
    talus.Scene(
        {
            "world": {"min": [-0.01, -0.01, -0.2], "max": [0.05, 0.01, 0.01]},
            "materials": {"glass": {"density": 2500, "young": 1e6}},
            "particles": [{"material": "glass", "spheres": {"position": places, "radius": radii}}],
        }
    )
)
while sim.time < 0.4:
    beads = sim.state("grain")
    sim.set_forces("grain", beads["id"], force_on(beads["velocity"], beads["radius"]))
    sim.run(until=sim.time + INTERVAL)

for radius, velocity in zip(radii, sim.state("grain")["velocity"], strict=True):
    print(f"radius {radius:g} m: settles at {-velocity[2]:.5f} m/s")
