"""talus run, info and devices: flags, outputs and exit statuses."""

import gzip
import json
import os
import pty
import shutil
import subprocess
from pathlib import Path

import pytest
from conftest import SHARED, TALUS, TUMBLING, contents_of, rows_of, talus, talus_json


@pytest.mark.parametrize("mode", ["hybrid", "device", "host"])
def test_the_summary_and_the_final_state_agree(mode):
    summary = talus_json("run", TUMBLING, "--mode", mode, "--steps", 300, "--grid", "linked", "--final", "end.csv")
    rows = rows_of("end.csv")
    assert ",".join(rows[0]) == "id,kind,x,y,z,vx,vy,vz,wx,wy,wz,radius"
    assert [(row["id"], row["kind"]) for row in rows] == [(str(i), "grain") for i in range(384)]
    expected = {"particles": 384, "removed": 0, "steps": 300, "time": 0.0015, "mode": mode, "memory": "shared"}
    assert summary | expected | {"grid": "linked", "bytes_copied": 0} == summary
    assert set(summary["contacts"]) == {"small_small", "large_small", "large_large", "wall"}
    assert summary["contacts"]["small_small"] > 0 and summary["step_seconds"] > 0 and summary["setup_seconds"] > 0
    assert (summary["device"] == "none") == (mode == "host")


def test_no_steps_give_back_the_scene():
    talus("run", TUMBLING, "--steps", 0, "--final", "start.csv")
    boulder = [float(value) for value in list(rows_of("start.csv")[380].values())[2:]]
    assert boulder == pytest.approx([0.0041, 0.0235, 0.0041, -0.2, 0.6, -0.3, 40, 0, 90, 0.004], rel=1e-14)


def test_a_final_state_is_a_particle_file_that_reads_back_exactly():
    talus("run", TUMBLING, "--steps", 100, "--final", "first.csv")
    group = 'particles=[{material="sand", file="' + str(Path("first.csv").resolve()) + '"}]'
    talus("run", TUMBLING, "--set", group, "--set", "walls=[]", "--steps", 0, "--final", "second.csv")
    for first, second in zip(rows_of("first.csv"), rows_of("second.csv"), strict=True):
        assert [float(second.pop(axis)) for axis in "xyz"] == pytest.approx(
            [float(first.pop(a)) for a in "xyz"], abs=1e-17
        )
        assert first == second


def test_an_output_goes_through_a_link_and_after_what_a_log_holds():
    Path("link.csv").symlink_to("target.csv")
    talus("run", TUMBLING, "--steps", 0, "--final", "link.csv")
    assert Path("link.csv").is_symlink() and len(rows_of("target.csv")) == 384
    Path("log").write_text("earlier\n")
    with open("log", "a") as log:
        subprocess.run([TALUS, "run", TUMBLING, "--steps", "0", "--final", "/dev/stdout"], stdout=log, check=True)
    assert Path("log").read_text().startswith("earlier\nid,kind,") and "384 spheres" in Path("log").read_text()


def test_a_list_in_an_override_stays_whole():
    assert talus_json("run", TUMBLING, "--set", "world.gravity=[0,0,-1]", "--set", "time.end=1e-4")["steps"] == 20


def test_the_shipped_scene_runs_by_name_and_its_final_state_has_every_row():
    summary = talus_json("run", "boulders", "--steps", 5, "--final", "end.csv")
    assert summary["chosen_by"] == "measurement"
    assert [int(row["id"]) for row in rows_of("end.csv")] == list(range(120036))


def test_without_a_device_auto_runs_on_the_host_and_says_so(no_device):
    done = talus("run", TUMBLING, "--steps", 5, "--json", env=no_device)
    assert json.loads(done.stdout)["mode"] == "host"
    assert "no OpenCL device" in done.stderr
    assert "--mode host" in talus("run", TUMBLING, "--mode", "hybrid", env=no_device, status=2).stderr
    assert talus_json("devices", env=no_device) == {"devices": []}


def test_a_device_is_chosen_by_index_or_name():
    device = talus_json("devices")["devices"][0]
    assert device["name"] in talus("devices").stdout
    for choice in ("0", device["name"][:8].upper()):
        assert talus_json("run", TUMBLING, "--steps", 1, "--device", choice)["device"] == device["name"]


def test_info_gives_the_values_in_force_for_each_pair_that_can_meet():
    pairs = {tuple(pair.pop("materials")): pair for pair in talus_json("info", "hopper")["pairs"]}
    assert set(pairs) == {("gravel", "gravel"), ("gravel", "steel")}
    assert pairs["gravel", "steel"]["rolling_friction"] == pairs["gravel", "steel"]["twisting_friction"] == 0.05


def test_the_trace_shows_the_even_work_on_the_device_and_the_uneven_on_threads():
    talus("run", "avalanche", "--mode", "hybrid", "--memory", "copy", "--steps", 100, "--trace", "trace.json")
    events = json.loads(Path("trace.json").read_text())["traceEvents"]
    lanes = {event["tid"]: event["args"]["name"] for event in events if event["name"] == "thread_name"}

    def spans(name, lane):
        found = [event for event in events if event["name"] == name and event["args"]["step"] > 0]
        assert {lanes[event["tid"]].split()[0] for event in found} == {lane}
        return [(event["ts"], event["ts"] + event["dur"]) for event in found]

    small, mixed = spans("small-small", "device"), spans("large-small", "thread")
    # The set-up has the large-large forces of the first step, since it counts the contacts.
    assert len(small) >= 100 and len(mixed) >= 100 and len(spans("large-large", "thread")) == 99
    assert any(event.get("cat") == "copy" and event["args"]["bytes"] > 0 for event in events)


def test_a_terminal_gets_a_progress_bar_with_the_time_left():
    master, slave = pty.openpty()
    with subprocess.Popen([TALUS, "run", TUMBLING, "--steps", "1e9"], stderr=slave) as process:
        os.close(slave)
        shown = b""
        while b" left" not in shown:
            shown += os.read(master, 1000)
        process.kill()
    assert b"\r[" in shown and b"of 1000000000" in shown


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (["--mode", "gpu"], "auto, hybrid, device or host"),
        (["--steps", "-1"], "whole number"),
        (["--threads", "0"], "whole number"),
        (["--device", "17"], "no OpenCL device '17'"),
        (["--fields", "velocity,colour"], "'colour'"),
        (["--set", "time.step=1"], "too long for the stiffness"),
        (["--set", "particles.0.count=1e12"], "memory"),
        (["--final", "nowhere/end.csv"], "cannot be written"),
        (["--final", "scene.toml"], "already reads or writes"),
        (["--trace", "kept.csv"], "already reads or writes"),
        (["--out", "scene.toml"], "not a folder"),
        (["--trace", ""], "empty"),
        (["--frobnicate"], "--frobnicate"),
    ],
)
def test_bad_input_exits_with_2_and_changes_nothing(flags, cause):
    shutil.copy(TUMBLING, "scene.toml")
    Path("kept.csv").write_text("earlier results")
    before = contents_of(".")
    done = talus("run", "scene.toml", "--json", "--out", "new", "--final", "kept.csv", *flags, status=2)
    assert cause in done.stderr and done.stdout == ""
    assert contents_of(".") == before and not Path("new").exists()


@pytest.mark.parametrize("arguments", [[], ["run"], ["run", "bolders"], ["info", "gone.data"], ["info", "."], ["fly"]])
def test_bad_usage_exits_with_2(arguments):
    assert talus(*arguments, status=2).stderr != ""


def test_info_describes_a_scene_and_a_compressed_particle_file():
    scene = talus_json("info", TUMBLING)
    assert (scene["count"], scene["large"], scene["fixed"], scene["materials"]) == (384, 3, 2, ["sand", "rock"])
    Path("beads.csv.gz").write_bytes(gzip.compress(b"x,y,z,d\n0,0,0,1\n2,4,6,3\n"))
    beads = talus_json("info", "beads.csv.gz")
    assert [beads[key] for key in ("count", "radius_min", "radius_max", "mean_position")] == [2, 0.5, 1.5, [1, 2, 3]]


@pytest.mark.skipif(not (SHARED / "particle-files").exists(), reason="other people's files are not in this repository")
def test_info_reads_the_files_of_other_projects():
    for name, expected in json.loads((SHARED / "particle-files/expected.json").read_text()).items():
        found = talus_json("info", SHARED / "particle-files" / name)
        for key in expected.keys() - {"notes"}:
            assert found[key] == pytest.approx(expected[key], rel=1e-10, abs=1e-15), (name, key)
