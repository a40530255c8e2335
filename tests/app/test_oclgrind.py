"""Every kernel under Oclgrind, which sees the races and stray accesses that PoCL forgives."""

import itertools
import math
import re
import shutil
import subprocess
from pathlib import Path

import pytest
from conftest import MACHINE, ROOT, TALUS, TUMBLING, on_ranks, talus

MOST_CHECKS = ["--data-races", "--uniform-writes", "--check-api", "--inst-counts", "--log", "log"]
# That check crashes on shuffles of vectors. It also keeps the old size of a buffer that is made anew, as the fluid's
# are when they grow.
ALL_CHECKS = [*MOST_CHECKS, "--uninitialized"]

SPARSE = ["--set", "world.max=[30, 0.024, 30]", "--set", "particles.2.spheres.1.position=[20, 0.01, 25]"]
RUNS = [
    ["--lanes", 1, "--mode", "hybrid", "--memory", "copy", "--grid", "cells"],
    ["--lanes", 1, "--mode", "hybrid", "--memory", "shared", "--grid", "linked"],
    ["--lanes", 1, "--mode", "device", "--memory", "copy", "--grid", "sorted", *SPARSE],
    ["--lanes", 8, "--mode", "hybrid", "--memory", "copy", "--grid", "sorted"],
    ["--lanes", 8, "--mode", "device", "--memory", "copy", "--grid", "cells"],
]

PUDDLE = (ROOT / "tests/support/puddle.toml").read_text()

BORDER = """
world = { min = [0, 0, 0], max = [1, 1, 1] }
time.step = 1e-4
contact.large_radius = 0.02
materials.sand = { density = 2500, young = 1e4 }
particles = [{ material = "sand", spheres = [
  { position = [0.46, 0.5, 0.5], radius = 0.01 }, { position = [0.479, 0.5, 0.5], radius = 0.01, spin = [0, 9, 0] },
  { position = [0.5, 0.5, 0.5], radius = 0.01, velocity = [-9, 0, 0] }, { position = [0.6, 0.5, 0.5], radius = 0.01 },
  { position = [0.5, 0.5, 0.537], radius = 0.03 }] }]
"""

# A grain and a boulder each press on both spheres of a clump.
GROOVE = """
world = { min = [-1, -1, -1], max = [1, 1, 1] }
time.step = 1e-4
contact.large_radius = 0.02
materials.sand = { density = 2500, young = 1e4 }
bodies = [{ material = "sand", clump = [[-0.005, 0, 0, 0.01], [0.005, 0, 0, 0.01]], velocity = [0, 0, 1] }]
particles = [{ material = "sand", spheres = [
  { position = [0, 0, 0.0194], radius = 0.01 },
  { position = [0, 0, -0.0397], radius = 0.03, velocity = [0, 0, 2] }] }]
"""

# Two bonded grains and a boulder, warm and damp, which touch a warm floor in a wind.
WARM = """
world = { min = [-1, -1, -1], max = [1, 1, 1] }
time.step = 1e-4
contact.large_radius = 0.02
air.velocity = [1, 0, 0]
materials.sand = { density = 2500, young = 1e4, conductivity = 5e3, heat_capacity = 100, liquid.content = 0.01 }
bodies = [{ material = "sand", clump = [[0, 0, 0, 0.01], [0.01, 0, 0, 0.01]], position = [0.1, 0, 0.0099] }]
probes = [{ name = "blows", collisions = { min = 1e-9, max = 1 } }]
walls = [{ material = "sand", temperature = 400, plane = { point = [0, 0, 0], normal = [0, 0, 1] } }]
particles = [
  { material = "sand", bonds.young = 1e4, spheres = [
    { position = [0, 0, 0.0099], radius = 0.01, velocity = [0, 9, 0] },
    { position = [0.0199, 0, 0.0099], radius = 0.01 }] },
  { material = "ore", temperature = 350, spheres = [{ position = [0.0199, 0, 0.0498], radius = 0.03 }] },
]
[materials.ore]
density = 2500
young = 1e4
conductivity = 1
heat_capacity = 100
breakage = { energy = 1, smallest_radius = 0.007 }
"""

# It is slow enough for longer steps.
DROPPED = """
world = { min = [-1, -1, -100], max = [1, 1, 1] }
materials.sand = { density = 2500, young = 1e8 }
particles = [{ material = "sand", spheres = [{ position = [0, 0, 0], radius = 0.01 }] }]
"""

# Each kind of shape in touch from the start, with joints, a seam, a clump, and a grain on a cloth.
SOLIDS = """
world = { min = [-1, -1, -1], max = [1, 1, 1] }
time.step = 1e-3
materials.wood = { density = 500, young = 1e4 }
materials.felt = { density = 500, young = 1e4, rolling_friction = 0.1 }
rigid = { substeps = 1, iterations = 1 }
bodies = [
  { name = "a", material = "wood", box = [0.1, 0.1, 0.1], position = [0, 0, 0.05] },
  { material = "wood", box = [0.1, 0.1, 0.1], position = [0.1, 0, 0.05], velocity = [-1, 0, 0] },
  { material = "wood", capsule = { radius = 0.02, length = 0.1 }, position = [0, 0.07, 0.07] },
  { material = "wood", mesh = "shipped:block.obj", scale = 0.2, position = [0, 0, 0.1] },
  { material = "wood", mesh = "shipped:cross.obj", scale = 0.03, resolution = 8, position = [0, -0.095, 0.045] },
  { material = "wood", clump = [[0, 0, 0, 0.02], [0.02, 0, 0, 0.02]], position = [0.1, 0, 0.12], velocity = [2,0,0] },
  { material = "felt", sphere = 0.02, position = [-0.452, 0.2, 0.11999], velocity = [0.5, 0, 0] },
  { material = "wood", box = [0.1, 0.1, 0.1], position = [-0.5, 0.2, 0.05], fixed = true },
  { material = "wood", box = [0.1, 0.1, 0.1], position = [-0.4, 0.2, 0.05], fixed = true },
  { name = "bob", material = "wood", sphere = 0.02, position = [-0.5, -0.5, 0.3] },
]
joints = [
  { type = "hinge", body = "a", axis = [0, 0, 1], motor_speed = 1 },
  { type = "ball", body = "bob", anchor = [-0.4, -0.5, 0.3] },
]
particles = [{ material = "wood", spheres = [{ position = [0.53, 0.53, 0.125], radius = 0.02 }] }]
cloths = [{ sheet = { corner = [0.5, 0.5, 0.1], u = [0.1, 0, 0], v = [0, 0.1, 0], cells = [2, 2] }, stretch = 1 }]
walls = [{ name = "tank", material = "wood", tank = { min = [-0.9, -0.9, 0], max = [0.9, 0.9, 0.5] } }]
probes = [{ name = "load", wall_force = "tank" }]
contact.skin = 1e-3
"""

# A cloth that a block pinches on the floor, beside a drop of water.
TABLECLOTH = """
world = { min = [-1, -1, -1], max = [1, 1, 1] }
time.step = 1e-3
materials.wood = { density = 500, young = 1e4 }
rigid = { substeps = 1, iterations = 1 }
sph.sound_speed = 3
bodies = [{ material = "wood", box = [0.02, 0.02, 0.02], position = [0.08, 0.08, 0.02] }]
fluids = [{ fill = { min = [0, 0, 0.01], max = [0.04, 0.04, 0.03] }, spacing = 0.02 }]
walls = [{ material = "wood", plane = { point = [0, 0, 0], normal = [0, 0, 1] } }]
[[cloths]]
sheet = { corner = [0, 0, 0.005], u = [0.1, 0, 0], v = [0, 0.1, 0], cells = [2, 2] }
thickness = 0.01
stretch = 1
"""

# Sand and snow on a floor, so fast that they are sorted again and some leave.
CONTINUA = """
world = { min = [0, 0, 0], max = [0.045, 1, 1] }
time.step = 1e-3
materials.soil = { density = 1000, young = 1e3 }
continua = [
  { material = "soil", model = "sand", fill = { min = [0.035,0,0], max = [0.045,0.01,0.01] }, cell = 0.01 },
  { material = "soil", model = "snow", fill = { min = [0.035,0.01,0], max = [0.04,0.02,0.005] }, cell = 0.01 },
]
walls = [
  { name = "floor", material = "soil", plane = { point = [0, 0, 0], normal = [0, 0, 1] } },
  { material = "soil", tank = { min = [-1, -1, -1], max = [1, 0.005, 1] } },
  { material = "soil", mesh = "shipped:block.obj", position = [-0.048, 0, -0.141], motion = { spin = [0, 0.1, 0] } },
]
probes = [{ name = "torque", wall_torque = "floor" }, { name = "m", mass = "world" }]
"""

# A drop of water in a porous block, beside one that is impermeable.
SPONGES = """
world = { min = [0.005, 0.005, 0.005], max = [0.1, 0.1, 0.1] }
time.step = 1e-3
materials.soil = { density = 1000, young = 2e4 }
sph = { smoothing_length = 0.01, sound_speed = 3 }
fluids = [{ fill = { min = [0.02, 0.02, 0.02], max = [0.05, 0.04, 0.04] }, spacing = 0.01 }]
[[continua]]
material = "soil"
model = "elastic"
fill = { min = [0.02, 0.02, 0.03], max = [0.04, 0.04, 0.04] }
cell = 0.01
porosity = 0.5
permeability = 1e-9
[[continua]]
material = "soil"
model = "sand"
fill = { min = [0.05, 0.02, 0.02], max = [0.055, 0.04, 0.04] }
cell = 0.01
"""

# It flies from one rank's block into the other's.
DART = """
world = { min = [0, 0, 0], max = [0.2, 0.1, 0.1], gravity = [0, 0, 0] }
time.step = 1e-3
materials.soil = { density = 1000, young = 1e3 }
[[continua]]
material = "soil"
model = "elastic"
fill = { min = [0.035, 0.02, 0.02], max = [0.075, 0.04, 0.04] }
cell = 0.01
velocity = [2, 0, 0]
"""

# A grain and a cloth fall on those.
DRESSING = """
[[particles]]
material = "soil"
spheres = [{ position = [0.052, 0.03, 0.041], radius = 0.002 }]
[[cloths]]
sheet = { corner = [0.02, 0.02, 0.041], u = [0.02, 0, 0], v = [0, 0.02, 0], cells = [1, 1] }
thickness = 0.002
stretch = 1
velocity = [0, 0, -1]
[rigid]
substeps = 1
iterations = 1
"""

SPLINTER = "v 0 0 0\nv 1 0 0\nv 0 0.1 0\nv 0 0 0.1\nf 1 3 2\nf 1 2 4\nf 1 4 3\nf 2 3 4\n"

# One splinter goes round another.
PLAN = """
robot = "solid.obj"
obstacles = "solid.obj"
min = [-2, -2, -2]
max = [2, 2, 2]
start.position = [0, -1, 0]
goal.position = [0, 1, 0]
"""

# Likewise on a planar joint.
ARM = """<robot name="r"><link name="base"/>
<link name="a"><collision><geometry><mesh filename="solid.obj"/></geometry></collision></link>
<joint name="j" type="planar"><parent link="base"/><child link="a"/><axis xyz="0 0 1"/></joint></robot>"""
ARM_PLAN = """
robot.urdf = "arm.urdf"
obstacles = "solid.obj"
start.joints = [0, -1, 0]
goal.joints = [0, 1, 0]
"""


def crowded_scene():
    """Over one work-group of grains that touch each other, boulders and walls from the start. One leaves."""
    rows = ["x,y,z,r,vx,vy,vz", "-0.00399,0.01,0.03,0.001,-1,0,0"]
    for i, j, k in itertools.product(range(4), range(12), range(3)):
        rows.append(f"{0.00099 + 0.00199 * i},{0.002 * j},{0.00099 + 0.00199 * k},0.001001,{j % 2},{k % 2},{i % 2}")
    Path("grains.csv").write_text("\n".join(rows))
    group = 'particles.0={material="sand", file="' + str(Path("grains.csv").resolve()) + '"}'
    boulders = "[{position=[0.0039,0.0235,0.0097], radius=0.004}, {position=[0.0047,0.0082,0.0105], radius=0.0048}]"
    return [TUMBLING, "--set", group, "--set", "particles.1.spheres=" + boulders, "--set", "contact.skin=2.5e-5"]


def crowded_machine():
    """The same grains with the full law, against a moving mesh and a cylinder, with a feed and an outlet."""
    changes = [
        "particles.1.spheres.0.position.2=0.0097",
        "particles.1.spheres.1.position.2=0.016",
        "outlets.0.from=0",
        "contact.max_overlap=1",
        "walls.lid.plane.point.2=0.04",
    ]
    changes += [
        "walls.paddle.position=[0.0075,0,0.0085]",
        "walls.roller.cylinder.ends=[[0.0085,0,0.001],[0.0085,0.02,0.001]]",
    ]
    changes += [
        "feeds.0.every=1e-5",
        "feeds.0.mass_rate=2",
        "outlets.0.region={min=[-0.004,0,0], max=[0.001,0.005,0.04]}",
    ]
    return [MACHINE, *crowded_scene()[1:3], *(word for change in changes for word in ("--set", change))]


def proximity_queries():
    """A sheet that folds through itself, and boxes with one of another level among them."""
    quads = "".join(f"f {k} {k + 1} {k + 8} {k + 7}\n" for k in range(1, 42) if k % 7)
    for name, turn in (("flat.obj", 0.1), ("rolled.obj", 1.3)):
        points = [(math.cos(i * turn) + 0.1 * i, j + 0.03 * i, math.sin(i * turn)) for j in range(7) for i in range(7)]
        Path(name).write_text("".join(f"v {x} {y} {z}\n" for x, y, z in points) + quads)
    Path("solid.obj").write_text(SPLINTER)
    Path("poses.csv").write_text("0.1,0.01,0.01,1,0.1,0,0\n3,0,0,1,0,0,0\n")
    Path("rays.csv").write_text("1,2.4,5,0,0,-1\n")
    Path("boxes.csv").write_text("".join(f"{k},0,0,{k + 1.5},1,1\n" for k in range(60)) + "0,0,0,60,1,1\n")
    Path("queries.txt").write_text("vf 1  1 1 1  0 0 0  4 0 0  0 4 0  1 1 -1  0 0 0  4 0 0  0 4 0\n")
    yield from (["--boxes", "boxes.csv", "--broad", method] for method in ("grid", "sweep", "tree"))
    yield from (["solid.obj", "solid.obj", "--poses", "poses.csv", "--contacts", kind] for kind in ("convex", "field"))
    yield ["flat.obj", "rolled.obj", "--poses", "poses.csv", "--query", "distance"]
    yield ["flat.obj", "rolled.obj"]
    yield ["rolled.obj", "--self", "--to", "flat.obj"]
    yield ["rolled.obj", "--rays", "rays.csv"]
    yield ["--queries", "queries.txt"]


class Checker:
    """Runs programs under Oclgrind, and keeps the names of the kernels that had work."""

    def __init__(self):
        self.worked = set()

    def note(self, output):
        assert Path("log").read_text()[:3000] == ""
        # A launch with no items, which only compiles a kernel, stores nothing.
        for name, counts in re.findall(r"executed for kernel '(\w+)':\n(.*?)\n\n", output, re.DOTALL):
            if re.search(r"store global|atomic|memcpy\.p1", counts):
                self.worked.add(name)

    def talus(self, *arguments, checks=MOST_CHECKS, ranks=1):
        done = talus(*arguments, before=[*on_ranks(ranks), "oclgrind", *checks])
        self.note(done.stdout)
        return done

    def gtest(self, pattern, checks):
        tests = Path(TALUS).parent / "tests/talus_tests"
        self.note(subprocess.check_output(["oclgrind", *checks, tests, f"--gtest_filter={pattern}"], text=True))


def checks_for(flags):
    if flags[1] != 1:
        return MOST_CHECKS
    # The counts overrun their memory where work-groups call different functions, as those of joined launches do.
    return [each for each in ALL_CHECKS if flags[3] != "device" or each != "--inst-counts"]


def spheres(check):
    check.gtest("Limits.*", ALL_CHECKS)
    check.gtest("*FromRunToRun/device*", MOST_CHECKS)
    for flags in RUNS:
        done = check.talus("run", *crowded_scene(), "--steps", 4, *flags, checks=checks_for(flags))
        assert "Oclgrind" in done.stderr
        assert "1 left the world" in done.stdout and not re.search(r"\b0 (small|large)-", done.stdout)
    Path("groove.toml").write_text(GROOVE)
    for flags in (RUNS[2][:8], RUNS[3]):
        check.talus("run", "groove.toml", "--steps", 2, *flags, checks=checks_for(flags))
    Path("dropped.toml").write_text(DROPPED)
    assert "spared" in check.talus("run", "dropped.toml", "--steps", 400, *RUNS[2][:8]).stdout


def industrial(check):
    Path("warm.toml").write_text(WARM)
    for flags in (RUNS[2][:8], RUNS[4]):
        check.talus("run", "warm.toml", "--steps", 4, *flags, checks=checks_for(flags))


def machines(check):
    for flags in (RUNS[0], RUNS[2][:-4], RUNS[4]):
        done = check.talus("run", *crowded_machine(), "--steps", 4, *flags, checks=checks_for(flags))
        assert not re.search(r"\b0 (small-|large-small|wall|spheres of)", done.stdout)
    lid = '{material="sand", plane={point=[0,0,0.566], normal=[0,0,-1]}, motion={force=1}}'
    Path("pressed.toml").write_text(f"{BORDER}walls = [{lid}]")
    check.talus("run", "pressed.toml", "--steps", 18, *RUNS[4])


def fluids(check):
    Path("puddle.toml").write_text(PUDDLE)
    for flags, method in ((RUNS[2][:-4], "wcsph"), (RUNS[0], "dfsph"), (RUNS[3], "wcsph")):
        check.talus("run", "puddle.toml", "--set", f"sph.method={method}", "--steps", 1, *flags)
    # Alone, it takes its steps in a batch.
    alone = ["particles=[]", "fluids.0.surface_tension=0", "fluids.1.from=1", "time.step=2e-4", "walls.1.name='block'"]
    alone += ["probes=[{name='torque', wall_torque='block'}]"]
    changes = [word for change in alone for word in ("--set", change)]
    for flags in (RUNS[2][:-4], RUNS[3]):
        check.talus("run", "puddle.toml", *changes, "--steps", 3, *flags)
    # With a boulder it does too, and a servo asks for its load.
    afloat = ["particles.0.spheres=[{position=[0.035,0.01,0.031], radius=0.011}]", *alone[1:4], "probes=[]"]
    afloat += ["outlets=[]", "contact.skin=0.01"]
    words = [word for change in afloat for word in ("--set", change)]
    servo = "walls.1.motion={force=1e-3, direction=[-1,0,0]}"
    check.talus("run", "puddle.toml", *words, "--set", servo, "--steps", 18, *RUNS[2][:-4])
    # The program ends a batch after two seconds, which may be within its first step here. A test never does.
    check.gtest("PuddleBatch.*", MOST_CHECKS)
    # The probes join the sums of no particles.
    inlet = "fluids=[{inlet={centre=[0.01,0.01,0.04], radius=0.005}, velocity=[0,0,-1], spacing=0.01, from=1}]"
    check.talus("run", "puddle.toml", "--set", inlet, "--set", "particles=[]", "--steps", 1, *RUNS[2][:-4])
    # Its first rebuild advances the eddies.
    check.talus("run", "puddle.toml", *changes, "--set", "sph.method=dfsph", "--steps", 1, *RUNS[0])


def hydraulics(check):
    coarse = ["fluids.0.fill.min.0=0.06", "fluids.1.fill.min.0=0.34", "outlets.0.from=0", "fluids.2.discharge=0.016"]
    changes = [word for change in [*coarse, "time.step=6e-4", "sph.sound_speed=10"] for word in ("--set", change)]
    for flags in (RUNS[2][:-4], RUNS[3]):
        check.talus("run", ROOT / "tests/support/flume.toml", *changes, "--steps", 6, *flags)


def seepage(check):
    Path("sponges.toml").write_text(SPONGES)
    check.talus("run", "sponges.toml", "--steps", 2, *RUNS[3])
    Path("dressed.toml").write_text(SPONGES + DRESSING)
    check.talus("run", "dressed.toml", "--steps", 2, *RUNS[0])


def ranks(check):
    """A grain leaves its rank, pressed by a boulder that both have."""
    Path("border.toml").write_text(BORDER)
    Path("puddle.toml").write_text(PUDDLE)
    for scene, flags in (("border.toml", RUNS[2][:8]), ("border.toml", RUNS[3]), ("puddle.toml", RUNS[0])):
        check.talus("run", scene, "--steps", 1 if scene == "puddle.toml" else 4, *flags, ranks=2)
    warm = ["--set", "materials.sand.conductivity=5e3", "--set", "materials.sand.heat_capacity=50"]
    check.talus("run", "border.toml", "--steps", 4, *warm, *RUNS[4], ranks=2)
    Path("sponges.toml").write_text(SPONGES)
    check.talus("run", "sponges.toml", "--steps", 1, *RUNS[3], ranks=2)
    Path("dart.toml").write_text(DART)
    check.talus("run", "dart.toml", "--steps", 7, *RUNS[0], ranks=2)


def solids(check):
    Path("solids.toml").write_text(SOLIDS)
    Path("tablecloth.toml").write_text(TABLECLOTH)
    check.talus("run", "tablecloth.toml", "--steps", 1, "--mode", "device", "--lanes", 1, "--memory", "copy")
    for solver, lanes, memory in (("jacobi", 1, "copy"), ("gauss-seidel", 8, "shared")):
        arguments = ["--set", f"rigid.solver={solver}", "--mode", "device", "--lanes", lanes, "--memory", memory]
        check.talus("run", "solids.toml", "--steps", 3, *arguments)


def continua(check):
    Path("continua.toml").write_text(CONTINUA)
    for change, flags in (("mpm.stepping=implicit", RUNS[0]), ("mpm.transfer=apic", RUNS[1]), ("mpm.flip=0", RUNS[3])):
        arguments = ["--set", "continua.0.velocity=[2,0,-0.1]", "--set", change, "--set", "mpm.iterations=1"]
        steps = 1 if "implicit" in change else 7
        done = check.talus("run", "continua.toml", "--steps", steps, *arguments, *flags)
        assert steps == 1 or " 0 left" not in done.stdout
    ground = ["continua.0.geostatic=true", "continua.0.dilation_angle=5", "continua.0.fill.max.2=0.005"]
    ground += ["time.step=4e-3", "walls=[{material='soil', plane={point=[0,0,0], normal=[0,0,1]}}]", "probes=[]"]
    check.talus("run", "continua.toml", "--steps", 1, *(word for each in ground for word in ("--set", each)), *RUNS[1])
    # The plain scatter reads a word before it swaps it, which is its race by design.
    check.gtest("*Scatter.*one_lane", MOST_CHECKS[2:])


def proximity(check):
    for words in proximity_queries():
        for flags in (["--lanes", 1, "--memory", "copy"], ["--lanes", 8]):
            check.talus("collide", *words, "--mode", "device", *flags)


def planning(check):
    Path("solid.obj").write_text(SPLINTER)
    Path("plan.toml").write_text(PLAN)
    for flags in (["--lanes", 1, "--memory", "copy"], ["--lanes", 8]):
        check.talus("plan", "plan.toml", "--planner", "lazy", "--seconds", 600, "--mode", "device", *flags)
    Path("arm.urdf").write_text(ARM)
    Path("arm.toml").write_text(ARM_PLAN)
    check.talus("plan", "arm.toml", "--planner", "lazy", "--seconds", 600, "--mode", "device", "--lanes", 1)


# Each kernel has to get work in the first part whose pattern finds its "file name".
PARTS = {
    ranks: r"^world/halo|/dem/migrate|/mpm/border| clear_ghost_",
    seepage: r"volume_grid|fine_grains|fluid_continua|/sph/pores|_in_pores$|/mpm/lend",
    hydraulics: r"/sph/(hydraulics|rheology)",
    fluids: r"/sph/|^coupling/|^engine/|/dem/samples| add_loads$",
    solids: r"/rigid/|/cloth/|/dem/(clumps|tap)",
    continua: r"/mpm/",
    proximity: r"^geometry/",
    planning: r"^plan/",
    industrial: r"/dem/(air|bonds|heat|impacts)| merge_entry_sums$",
    machines: r"/dem/wall_loads| full_|_full_| merge_and_sum_loads$| gather_attribute$",
    spheres: r"",
}


# These take thousands of particles to get work. Their macro and their functions run in other kernels.
JOINS_OF_MANY = {"join_nearest_particles", "join_sample_totals"}


def kernels_of(part):
    for path in (ROOT / "kernels").rglob("*.cl"):
        if path.name == "both_sizes.cl":  # It only calls others, and runs without the counts.
            continue
        for name in re.findall(r"^(?:RUN_)?KERNEL (\w+)", path.read_text(), re.MULTILINE):
            place = f"{path.relative_to(ROOT / 'kernels')} {name}"
            if next(each for each, pattern in PARTS.items() if re.search(pattern, place)) is part:
                yield name


@pytest.mark.skipif(not shutil.which("oclgrind"), reason="Oclgrind is not installed; scripts/test installs it")
@pytest.mark.parametrize("part", PARTS)
def test_every_kernel_is_clean(part):
    check = Checker()
    part(check)
    kernels = set(kernels_of(part)) - JOINS_OF_MANY
    assert kernels and not kernels - check.worked, sorted(kernels - check.worked)
