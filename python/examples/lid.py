"""Hold the load on a lid with a controller of your own, while the floor under the sand moves up."""

import numpy as np
import talus

LOAD = 20  # N
GAIN = 0.002  # m/s for each N that is missing
INTEGRAL_TIME = 0.02  # s
FASTEST = 0.05  # m/s
INTERVAL = 0.001  # s

cell = {"min": [0, 0, 0], "max": [0.04, 0.04, 0.04]}
scene = talus.Scene(
    {
        "world": {"min": [0, 0, -0.01], "max": [0.04, 0.04, 0.05], "periodic": ["x", "y"]},
        "time": {"probe_every": INTERVAL},
        "materials": {"sand": {"density": 2500, "young": 1e7, "restitution": 0.3}},
        "particles": [
            {"material": "sand", "fill": cell, "radius": {"min": 0.0016, "max": 0.0024}, "solid_fraction": 0.5}
        ],
        "walls": [
            {"name": "floor", "material": "sand", "plane": {"point": [0, 0, 0], "normal": [0, 0, 1]}},
            {"name": "lid", "material": "sand", "plane": {"point": [0, 0, 0.04], "normal": [0, 0, -1]}},
        ],
        "probes": [{"name": "load", "wall_force": "lid"}],
    }
)

sim = talus.Simulation(scene)
sim.walls["floor"].velocity = (0, 0, 0.005)
drift = 0.0
while sim.time < 0.5:
    sim.run(until=sim.time + INTERVAL)
    correction = GAIN * (sim.probes["load.z"][-1] - LOAD)
    if abs(correction) < GAIN * LOAD / 2:
        drift += correction * INTERVAL / INTEGRAL_TIME
    sim.walls["lid"].velocity = (0, 0, np.clip(drift + correction, -FASTEST, FASTEST))

held = sim.probes["load.z"][sim.probes["time"] > 0.4]
print(f"load: {held.mean():.3f} N, from {held.min():.3f} to {held.max():.3f}")
print(f"the lid rises at {sim.walls['lid'].velocity[2]:.5f} m/s")
