"""The pieces of frames and checkpoints that ranks write, and what is left of them after a failure."""

import os
import runpy
import shutil
import signal
import subprocess
import time
from pathlib import Path

import numpy as np
import pytest
from conftest import CONTINUA, ROOT, TALUS, grid_in, on_ranks, rows_of, talus, talus_json
from rank_runs import ON_RANKS, assert_same_state, errors_in, run
from talus import Recording
from vtkmodules.util.numpy_support import vtk_to_numpy

pytestmark = ON_RANKS


def test_ranks_write_pieces_that_vtk_export_python_and_the_viewer_open_as_one(display):
    Path("bed.toml").write_text(runpy.run_path(ROOT / "tests/bench/ranks")["scene_of"]("boulders"))
    flags = ["--steps", 2, "--set", "time.record_every=1", "--fields", "velocity,force,contacts"]
    flags += ["--set", "particles.0.replicate=[1,1,1]", "--set", "particles.1.replicate=[1,1,1]"]
    for ranks in (1, 3):
        run(ranks, "bed.toml", *flags)
    assert sorted(path.name for path in Path("run3").glob("grain_000001*")) == [
        "grain_000001.pvtu",
        "grain_000001_0.vtu",
        "grain_000001_1.vtu",
        "grain_000001_2.vtu",
    ]
    assert talus_json("info", "run3") == talus_json("info", "run1")

    def by_id(grid, values):
        return vtk_to_numpy(values)[np.argsort(vtk_to_numpy(grid.GetPointData().GetArray("id")))]

    grids = grid_in("run3/grain_000001.pvtu"), grid_in("run1/grain_000001.vtu")
    assert grids[0].GetNumberOfCells() == grids[1].GetNumberOfCells() > 20000
    ours, theirs = (by_id(grid, grid.GetPoints().GetData()) for grid in grids)
    assert np.abs(ours - theirs).max() < 1e-9
    assert Recording("run3")[1]["grain"]["position"].tolist() == ours.tolist()
    for name in ("id", "radius", "force"):
        ours, theirs = (by_id(grid, grid.GetPointData().GetArray(name)) for grid in grids)
        assert np.abs(ours - theirs).max() < 1e-5, name
    assert talus("export", "run3", "--frame", 0).stdout.count("\n") == len(ours) + 1

    def pairs_in(grid):
        ends = [vtk_to_numpy(grid.GetCellData().GetArray(name)) for name in ("id", "partner")]
        last = vtk_to_numpy(grid.GetCell(grid.GetNumberOfCells() - 1).GetPoints().GetData())
        assert np.linalg.norm(last[1] - last[0]) < 0.03
        return sorted(zip(np.minimum(*ends).tolist(), np.maximum(*ends).tolist(), strict=True))

    assert pairs_in(grid_in("run3/contact_000000.pvtu")) == pairs_in(grid_in("run1/contact_000000.vtu"))
    talus("view", "run3", "--frame", 1, "--screenshot", "frame.png", env={"DISPLAY": display})
    assert Path("frame.png").stat().st_size > 50_000


@pytest.mark.parametrize(("sample", "step"), [("1-continua", 180), ("1-solids", 123), ("3-ranks", 150)])
def test_ranks_go_on_from_a_stored_checkpoint_as_one_does(sample, step):
    stored = ROOT / f"tests/formats/checkpoint-{sample}"
    states = []
    for ranks in (1, 3):
        shutil.copytree(stored / "run", f"run{ranks}")
        summary, state = run(ranks, stored / "scene.toml", "--resume", "--steps", step + 2)
        assert summary["first_step"] == step
        states.append(state)
    # In two steps the new lists move the water's faces on a turning wall by no more.
    assert_same_state(*states, 2e-6, 0.01)


def test_a_scene_starts_from_clumps_that_ranks_have_settled():
    scene = [ROOT / "tests/support/clumps.toml", "--set", "bodies=[]", "--set", "probes=[]"]
    bed, _ = run(3, *scene, "--steps", 1500, out="bed")
    again = [*scene, "--set", f"particles=[{{checkpoint='{Path.cwd()}/bed'}}]", "--steps", 50]
    one, right = run(1, *again)
    assert one["bodies"]["count"] == bed["bodies"]["count"] == 40
    assert_same_state(run(2, *again)[1], right, 1e-8, 1e-4)


def assert_goes_on_from_a_whole_checkpoint(flags):
    """In `run`, as far as a run that nothing has stopped."""
    frames = talus_json("info", "run")["frames"]
    talus("export", "run", "--kind", "continuum", "--frame", frames - 1, "--out", "frame.csv")
    assert len(rows_of("frame.csv")) > 800
    steps = talus_json("info", sorted(Path("run").glob("*.ckpt"))[-1])["step"]
    last, found = run(2, CONTINUA, *flags, "--steps", steps + 20, "--resume", out="run")
    assert last["first_step"] == steps > 0 and not list(Path("run").glob(".*.part"))
    assert_same_state(found, run(1, CONTINUA, *flags, "--steps", steps + 20)[1], 1e-4, 0.01)
    assert len(Recording("run")) == last["frames"]


def test_a_rank_that_is_killed_leaves_a_run_that_goes_on():
    flags = ["--set", "time.record_every=6e-4", "--set", "time.checkpoint_every=6e-4"]
    command = [*on_ranks(3), TALUS, "run", CONTINUA, "--mode", "host", "--out", "run", "--set", "time.end=100", *flags]
    with subprocess.Popen(list(map(str, command)), stderr=subprocess.DEVNULL) as job:
        while job.poll() is None and not Path("run/continuum_000005.pvtu").exists():
            time.sleep(0.002)
        ranks = " ".join(path.read_text() for path in Path(f"/proc/{job.pid}/task").glob("*/children")).split()
        os.kill(int(ranks[-1]), signal.SIGKILL)
        assert job.wait(60) != 0
    assert_goes_on_from_a_whole_checkpoint(flags)


# A piece of a frame has about 30 kB, and the second rank's part of a checkpoint lies beyond 100 kB.
@pytest.mark.parametrize("room, named", [(4096, "_1.vtu"), (100_000, ".ckpt")])
def test_a_disk_that_fills_under_one_rank_leaves_a_run_that_goes_on(room, named):
    flags = ["--set", "time.record_every=2e-3", "--set", "time.checkpoint_every=4e-3"]
    run(3, CONTINUA, *flags, "--steps", 40, out="run")
    command = [TALUS, "run", CONTINUA, "--mode", "host", "--out", "run", "--resume", *flags]
    full = ["env", "--ignore-signal=XFSZ", "prlimit", f"--fsize={room}"]
    # Shared memory would need files of its own.
    loopback = ["--mca", "btl", "self,tcp", "--mca", "btl_tcp_if_include", "lo"]
    job = [*on_ranks(2)[:-2], *loopback, "-n", 1, *command, ":", "-n", 1, *full, *command]
    done = subprocess.run(list(map(str, job)), capture_output=True, text=True, timeout=300)
    (error,) = errors_in(done)
    assert done.returncode == 1 and "rank 1 of 2" in error and named in error and "cannot be written" in error
    assert_goes_on_from_a_whole_checkpoint(flags)
