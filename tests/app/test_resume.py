"""Checkpoints as users meet them: signals, kills, a full disk, damage, and a scene that has changed."""

import random
import shutil
import signal
import struct
import subprocess
import time
import zlib
from pathlib import Path

import pytest
from conftest import MACHINE, ROOT, TALUS, contents_of, rows_of, talus, talus_json

LONG = [MACHINE, "--set", "time.end=0.03", "--set", "time.checkpoint_every=0.002", "--quiet"]


def results_of(folder):
    return {path.name: data for path, data in contents_of(folder).items() if "checkpoint" not in path.name}


def checkpoints_of(folder):
    return sorted(Path(folder).glob("checkpoint_*.ckpt"))


def started(*arguments):
    return subprocess.Popen([TALUS, "run", *map(str, arguments)], stdout=subprocess.DEVNULL, stderr=subprocess.PIPE)


def wait_for(path, run):
    while not Path(path).exists():
        assert run.poll() is None, run.stderr.read()
        time.sleep(0.002)


@pytest.fixture(scope="module")
def unbroken(tmp_path_factory):
    folder = tmp_path_factory.mktemp("unbroken")
    talus("run", *LONG, "--out", folder / "run", "--final", folder / "final.csv")
    return results_of(folder / "run"), (folder / "final.csv").read_bytes()


def finish_and_compare(unbroken):
    done = talus("run", *LONG, "--out", "run", "--resume", "--final", "final.csv")
    assert Path("final.csv").read_bytes() == unbroken[1]
    assert results_of("run") == unbroken[0]
    return done


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_leaves_a_checkpoint_that_gives_the_same_bits(unbroken, number):
    run = started(*LONG, "--set", "time.checkpoint_every=1", "--out", "run")
    wait_for("run/grain_000003.vtu", run)
    run.send_signal(number)
    assert run.wait() == 1 and b"--resume" in run.stderr.read()
    (checkpoint,) = checkpoints_of("run")
    assert 600 <= talus_json("info", checkpoint)["step"] < 6000
    finish_and_compare(unbroken)


def test_after_kills_at_any_moment_all_is_whole_and_the_run_goes_on(unbroken):
    chance = random.Random(1)
    for frame in (0, 1, 4, 5, 9, 10, 14, 20):
        run = started(*LONG, "--out", "run", "--resume")
        wait_for(f"run/grain_{frame:06}.vtu", run)
        time.sleep(chance.uniform(0, 0.01))
        run.kill()
        run.wait()
        for file in ["run", *checkpoints_of("run")]:
            talus("info", file)
        assert all(None not in row.values() for row in rows_of("run/probes.csv"))
    finish_and_compare(unbroken)


@pytest.mark.parametrize("limit", [3_000, 120_000])
def test_a_full_disk_leaves_the_last_checkpoint_and_the_frames_whole(unbroken, limit):
    talus("run", *LONG, "--out", "run", "--steps", 500)
    before = {path: path.read_bytes() for path in checkpoints_of("run")}
    done = talus("run", *LONG, "--out", "run", "--resume", status=1, before=["prlimit", f"--fsize={limit}"])
    assert "cannot be written" in done.stderr
    assert {path: path.read_bytes() for path in checkpoints_of("run")} == before
    assert talus_json("info", "run")["frames"] >= 3
    finish_and_compare(unbroken)


def test_a_damaged_checkpoint_is_named_and_the_one_before_is_used(unbroken):
    talus("run", *LONG, "--out", "run", "--steps", 2100)
    good, flipped, cut = checkpoints_of("run")
    cut.write_bytes(cut.read_bytes()[:-100])
    data = bytearray(flipped.read_bytes())
    data[len(data) // 2] ^= 4
    flipped.write_bytes(data)
    done = talus("run", *LONG[:-1], "--out", "run", "--resume", "--steps", 1601)
    assert f"{cut}: the checkpoint is damaged" in done.stderr and f"{flipped}: the checkpoint is damaged" in done.stderr
    assert f"{good} is at step 1600" in done.stderr
    finish_and_compare(unbroken)


def test_a_run_that_has_ended_takes_no_step_and_can_get_a_later_end(unbroken):
    first = talus_json("run", *LONG, "--set", "time.end=0.0123", "--out", "run", "--resume", "--final", "a.csv")
    before = contents_of("run")
    again = talus_json("run", "run/scene.resolved.toml", "--out", "run", "--resume", "--final", "b.csv")
    assert contents_of("run") == before and Path("a.csv").read_bytes() == Path("b.csv").read_bytes()
    assert again["first_step"] == again["steps"] == first["steps"] == 2460
    assert all(again[key] == first[key] for key in ("particles", "removed", "contacts", "frames", "feeds", "outlets"))
    finish_and_compare(unbroken)


def test_another_scene_is_refused_with_the_difference_and_nothing_is_touched():
    shutil.copy(MACHINE, "scene.toml")
    shutil.copy(MACHINE.with_name("paddle.obj"), ".")
    talus("run", "scene.toml", "--out", "run", "--steps", 10)
    before = contents_of("run")
    for change, named in [
        ("particles.0.count=900", "particles[0].count is 900, and was 1000"),
        ("particles.1.spheres.1.radius=0.003", "particles[1].spheres[1].radius is 0.003, and was 0.0036"),
        ("materials.sand.density=2600", "materials.sand.density is 2600, and was 2500"),
        ("feeds=[]", "feeds is not given, and was a list of 1"),
        ("time.step=4e-6", "time.step is 4e-06, and was 5e-06"),
    ]:
        assert named in talus("run", "scene.toml", "--out", "run", "--resume", "--set", change, status=2).stderr
    assert "--resume" in talus("run", "scene.toml", "--out", "run", status=2).stderr
    assert "--out" in talus("run", "scene.toml", "--resume", status=2).stderr
    Path("paddle.obj").write_text(Path("paddle.obj").read_text().replace("0.8", "0.7"))
    assert "contents of paddle.obj differ" in talus("run", "scene.toml", "--out", "run", "--resume", status=2).stderr
    assert contents_of("run") == before

    checkpoints_of("run")[0].unlink()
    assert (
        "count is 900"
        in talus("run", MACHINE, "--out", "run", "--resume", "--set", "particles.0.count=900", status=2).stderr
    )


def test_lost_rows_and_frames_get_a_note_and_the_rest_stays():
    talus("run", *LONG, "--out", "run", "--steps", 400)
    Path("run/probes.csv").write_text("".join(Path("run/probes.csv").read_text().splitlines(True)[:5]) + "0.00")
    Path("run/grain_000001.vtu").unlink()
    done = talus("run", *LONG, "--out", "run", "--resume", "--steps", 440)
    assert "has lost rows" in done.stderr and "grain_000001.vtu is gone" in done.stderr
    assert [float(row["time"]) for row in rows_of("run/probes.csv")] == [0, 2e-4, 4e-4, 6e-4, 2.2e-3]


def test_a_run_from_a_bed_resumes_after_the_bed_has_gone_on():
    talus("run", *LONG, "--out", "bed", "--steps", 10)
    later = [*LONG, "--set", f"particles=[{{checkpoint='{Path('bed').resolve()}'}}]", "--out", "run", "--resume"]
    talus("run", *later, "--steps", 10)
    talus("run", *LONG, "--out", "bed", "--resume", "--steps", 1300)
    assert talus_json("run", *later, "--steps", 20)["first_step"] == 10


def test_a_folder_has_one_writer():
    run = started(*LONG, "--set", "time.end=100", "--out", "run")
    try:
        wait_for("run/grain_000000.vtu", run)
        assert "another run is writing" in talus("run", *LONG, "--out", "run", "--resume", status=2).stderr
    finally:
        run.kill()
        run.wait()


def test_a_checkpoint_of_a_newer_format_is_refused():
    talus("run", *LONG, "--out", "run", "--steps", 10)
    (checkpoint,) = checkpoints_of("run")
    data = bytearray(checkpoint.read_bytes()[:-4])
    data[16:20] = struct.pack("<I", 99)
    checkpoint.write_bytes(data + struct.pack("<I", zlib.crc32(data)))
    assert "format 99" in talus("run", *LONG, "--out", "run", "--resume", status=2).stderr


def test_the_stored_checkpoint_of_format_1_goes_on_as_it_did():
    stored = ROOT / "tests/formats/checkpoint-1"
    shutil.copytree(stored / "run", "run")
    assert talus_json("info", "run")["frames"] == 2
    talus("export", "run", "--kind", "wall")
    talus("run", stored / "scene.toml", "--out", "run", "--resume", "--steps", 420, "--final", "final.csv")
    for name, found in (("final.csv", "final.csv"), ("probes.csv", "run/probes.csv")):
        right = rows_of(stored / name)
        assert len(rows_of(found)) == len(right)
        for ours, theirs in zip(rows_of(found), right, strict=True):
            for key in theirs.keys() - {"kind", "wx", "wy", "wz"}:
                assert float(ours[key]) == pytest.approx(float(theirs[key]), rel=1e-3, abs=2e-5), key


@pytest.mark.parametrize(
    ("sample", "step", "kinds"),
    [
        ("1-fluid", 200, "fluid grain"),
        ("1-solids", 123, "body cloth fluid grain"),
        ("1-continua", 180, "body continuum grain"),
        ("3-solids", 123, "body cloth fluid grain"),
        ("3-continua", 180, "body continuum grain"),
        ("3-ranks", 150, "body cloth continuum fluid grain"),
    ],
)
def test_a_stored_checkpoint_opens_in_the_state_of_the_frame_that_was_stored_with_it(sample, step, kinds):
    stored = ROOT / f"tests/formats/checkpoint-{sample}"
    shutil.copytree(stored / "run", "run")
    talus("run", stored / "scene.toml", "--out", "run", "--resume", "--steps", step, "--final", "final.csv")
    for kind in kinds.split():
        talus("export", stored / "run", "--kind", kind, "--frame", 1, "--out", "frame.csv")
        right = {row["id"]: row for row in rows_of("frame.csv")}
        found = {row["id"]: row for row in rows_of("final.csv") if row["kind"] == kind}
        assert right and found.keys() == right.keys()
        for id_, row in found.items():
            for key in ("x", "y", "z", "vx", "vy", "vz"):
                assert float(row[key]) == pytest.approx(float(right[id_][key]), abs=1e-6), (kind, id_, key)
