"""auto: what it measures, what it caches, and that runs repeat. No test here depends on which choice is faster."""

from pathlib import Path

import pytest
from conftest import TUMBLING, contents_of, talus, talus_json

SCENE = ["avalanche", "--set", "particles.1.count=4000", "--steps", 300]
CHOICES = ["mode", "memory", "grid", "device", "work_group", "skin", "large_radius"]


def choices_of(summary):
    return {key: summary[key] for key in CHOICES}


def test_the_first_run_measures_and_the_second_repeats_it_from_the_cache():
    first = talus_json("run", *SCENE, "--final", "first.csv", "--out", "run")
    second = talus_json("run", *SCENE, "--final", "second.csv")
    assert (first["chosen_by"], second["chosen_by"]) == ("measurement", "cache")
    assert choices_of(first) == choices_of(second)
    assert Path("first.csv").read_bytes() == Path("second.csv").read_bytes()
    assert "made by an earlier measurement" in talus("run", *SCENE).stderr
    assert talus_json("run", *SCENE, "--set", "materials.sand.friction=0.3")["chosen_by"] == "cache"
    assert talus_json("run", *SCENE, "--set", "particles.1.count=9000")["chosen_by"] == "measurement"
    assert talus_json("run", *SCENE, "--tune", "again")["chosen_by"] == "measurement"

    # The recording pins the choices, so it repeats the run with no cache at all.
    talus("run", "run/scene.resolved.toml", "--final", "third.csv", env={"TALUS_CACHE": "other"})
    assert Path("first.csv").read_bytes() == Path("third.csv").read_bytes()


@pytest.mark.parametrize("mode", ["host", "hybrid"])
def test_in_a_fixed_mode_tuning_changes_no_bit(mode):
    ruled = talus_json("run", *SCENE, "--mode", mode, "--tune", "off", "--final", "ruled.csv")
    tuned = talus_json("run", *SCENE, "--mode", mode, "--final", "tuned.csv")
    assert (ruled["chosen_by"], tuned["chosen_by"]) == ("rule", "measurement")
    assert (tuned["mode"], tuned["skin"]) == (mode, ruled["skin"])
    assert Path("ruled.csv").read_bytes() == Path("tuned.csv").read_bytes()


def test_what_is_pinned_stays():
    talus("run", *SCENE)
    pins = [
        "--memory",
        "copy",
        "--grid",
        "linked",
        "--set",
        "contact.skin=1e-4",
        "--set",
        "contact.large_radius=0.0012",
    ]
    summary = talus_json("run", *SCENE, *pins)
    assert [summary[key] for key in ("memory", "grid", "skin", "large_radius")] == ["copy", "linked", 1e-4, 0.0012]
    assert summary["mode"] != "host"


def test_a_small_scene_is_not_worth_measuring(cache):
    assert talus_json("run", TUMBLING, "--steps", 1)["chosen_by"] == "rule"
    assert not cache.exists()


def test_a_damaged_or_unwritable_cache_costs_only_time(cache):
    talus("run", *SCENE, "--mode", "host")
    [(file, good)] = contents_of(cache).items()
    for damaged in (b"", good[:-1], good[:16] + b"9" + good[17:]):
        file.write_bytes(damaged)
        assert talus_json("run", *SCENE, "--mode", "host")["chosen_by"] == "measurement"
    assert "cannot be cached" in talus("run", *SCENE, "--mode", "host", env={"TALUS_CACHE": str(file)}).stderr


def test_a_device_that_fails_is_passed_over_and_tried_again(cache, broken_device):
    done = talus("run", *SCENE, env=broken_device)
    assert "is passed over" in done.stderr and "mode host" in done.stderr
    assert not cache.exists()
    assert "failed to compile" in talus("run", *SCENE, "--mode", "hybrid", env=broken_device, status=1).stderr


def test_compiled_kernels_are_cached_where_the_driver_keeps_none(cache, broken_device):
    # Without optimisation, only so that they compile sooner.
    env = {"POCL_KERNEL_CACHE": "0", "POCL_EXTRA_BUILD_FLAGS": "-cl-opt-disable -DUNOPTIMISED"}
    arguments = ["run", TUMBLING, "--mode", "device", "--steps", 50]
    talus(*arguments, "--final", "compiled.csv", env=env)
    assert len(contents_of(cache / "kernels")) == 1
    # With the compiler broken, only the cache can have given the kernels.
    talus(*arguments, "--final", "loaded.csv", env=env | broken_device)
    assert Path("compiled.csv").read_bytes() == Path("loaded.csv").read_bytes()
