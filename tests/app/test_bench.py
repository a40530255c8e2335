"""talus bench and talus compare, with the page in a real browser."""

import base64
import copy
import itertools
import json
import re
import shutil
import subprocess
import urllib.parse
from pathlib import Path

import pytest
from conftest import CONTINUA, ROOT, SOLIDS, TUMBLING, WET, talus, talus_json

STORED = ROOT / "tests/formats/results-1.json"
TANK = """
world = { min = [-0.1, -0.1, -0.1], max = [0.2, 0.2, 0.2] }
materials.glass.rigid = true
fluids = [{ fill = { min = [0, 0, 0], max = [0.1, 0.1, 0.1] }, spacing = 0.01 }]
walls = [{ material = "glass", tank = { min = [0, 0, 0], max = [0.1, 0.1, 0.15] } }]
"""
SMALL = [TUMBLING, "--quick", "--no-sweeps", "--rounds", 2, "--warm-up", 300]
needs_browser = pytest.mark.skipif(not shutil.which("chromium"), reason="scripts/test installs Debian's Chromium")


@pytest.fixture
def stored():
    return json.loads(STORED.read_text())


def save(name, results):
    Path(name).write_text(json.dumps(results))
    return name


def in_browser(page, script):
    """What the script returns when it runs at the end of the page."""
    result = f"btoa(encodeURIComponent(JSON.stringify((() => {{{script}}})())))"
    probe = f"<script>document.body.textContent = '@' + {result} + '@'</script>"
    Path("probe.html").write_text(Path(page).read_text().replace("</body>", probe + "</body>"))
    flags = [
        "--headless",
        "--no-sandbox",
        "--disable-gpu",
        "--disable-background-networking",
        "--user-data-dir=profile",
    ]
    dom = subprocess.check_output(
        ["chromium", *flags, "--dump-dom", Path("probe.html").resolve().as_uri()], text=True, timeout=120
    )
    return json.loads(urllib.parse.unquote(base64.b64decode(re.search(r"<body>@(.*)@", dom)[1]).decode()))


def test_a_quick_run_times_every_variant_and_sweep():
    table = talus("bench", "--quick", "--device", 0, "--out", "results.json").stdout
    results = json.loads(Path("results.json").read_text())
    grids = ["sorted", "cells", "linked"]
    expected = [("host", "shared", grid) for grid in grids]
    expected += itertools.product(["hybrid", "device"], ["shared", "copy"], grids)
    assert [(each["mode"], each["memory"], each["grid"]) for each in results["variants"]] == expected
    assert (results["format"], results["version"]) == ("talus-bench", 1)
    assert results["scene"]["large_small_contacts"] > 0 and results["scene"]["rebuilds"] > 0
    for each in results["variants"]:
        step = each["step_seconds"]
        assert 0 < step["low"] <= step["median"] <= step["high"]
        # The tasks overlap, so together they take from the longest one to the sum of all.
        computing = [task["seconds"] for task in each["tasks"] if not task["name"].startswith(("pack ", "unpack "))]
        assert 0.999 * max(computing) <= each["compute_seconds"] <= 1.001 * sum(computing)
        assert each["transfer_seconds"] > 0 or each["memory"] == "shared"
        assert each["waits"] > 0 or each["mode"] != "hybrid"
        assert each["agrees"] and each["deviation"] < 1e-3
        assert (each["bytes_copied"] > 0) == (each["memory"] == "copy")
        assert 150 < each["peak_memory_bytes"] / results["scene"]["timed_spheres"] < 1000
        places = {task["name"]: task["on_device"] for task in each["tasks"]}
        assert (places["small-small"], places["large-small"]) == (each["mode"] != "host", each["mode"] == "device")
        assert {"small-small", "large-small"} <= {span["name"] for span in each["timeline"]}
    sweeps = {point["sweep"] for point in results["sweeps"]}
    assert sweeps == {"spheres", "boulders", "boulder_size"} or "left out" in " ".join(results["notes"])
    assert "hybrid, copy, linked" in table and "Modelled" in table

    [machine] = talus_json("compare", "results.json")["machines"]
    for modelled in machine["modelled"]:
        [measured] = [
            each
            for each in results["variants"]
            if [each[key] for key in ("mode", "memory", "grid")] == [modelled["mode"], "copy", "sorted"]
        ]
        assert modelled["bytes_copied"] == pytest.approx(measured["bytes_copied"], rel=1e-5)
    assert len(machine["modelled"]) == 2


@pytest.mark.parametrize(
    "scene, flags, grids, task",
    [
        (WET, ["--set", "particles=[]"], 1, "fluid forces"),
        (SOLIDS, [], 3, "fluid forces"),
        (CONTINUA, [], 3, "grid to points"),
    ],
)
def test_a_scene_with_any_matter_is_timed_and_compared(scene, flags, grids, task):
    quick = ["--quick", "--no-sweeps", "--rounds", 1, "--warm-up", 20, "--device", 0]
    table = talus("bench", scene, *flags, *quick, "--out", "results.json").stdout
    results = json.loads(Path("results.json").read_text())
    assert len(results["variants"]) == 5 * grids and not results["scene"]["has_only_spheres"]
    for each in results["variants"]:
        assert each["agrees"] and (each["bytes_copied"] > 0) == (each["memory"] == "copy")
        assert [load["bytes"] > 0 for load in each["loads"] if load["task"] == task] == [True]
    assert re.search(rf"{task} +device, shared +[\d.]+ GB/s +\d+%", table)
    assert "The fastest is" in talus("compare", "results.json", "--out", "page.html").stdout


def test_a_fluid_is_swept_over_its_spacing():
    Path("tank.toml").write_text(TANK)
    table = talus("bench", "tank.toml", "--quick", "--rounds", 1, "--warm-up", 2, "--out", "results.json").stdout
    results = json.loads(Path("results.json").read_text())
    sizes = sorted({point["spheres"] for point in results["sweeps"] if point["sweep"] == "resolution"})
    assert (sizes == [4**3, 6**3, 10**3] and "In this scene" in table) or "left out" in " ".join(results["notes"])
    talus("compare", "results.json", "--out", "page.html")


@pytest.mark.parametrize(
    "speeds, finding",
    [
        ([0.5, 0.5, 0.5], "has not overtaken the threads at 30000"),
        ([2, 0.5, 2], "overtakes the threads between 2000 and 30000 spheres"),
        ([2, 2, 2], "at every size, from 100 spheres"),
    ],
)
def test_the_size_is_named_from_which_the_device_is_faster(stored, speeds, finding):
    point = {"sweep": "spheres", "memory": "shared", "grid": "sorted", "large_small_contacts": 0}
    stored["sweeps"] = [
        point | place | {"value": size, "spheres": size, "step_seconds": dict.fromkeys(("median", "low", "high"), time)}
        for size, speed in zip((100, 2000, 30000), speeds, strict=True)
        for place, time in (({"mode": "host", "device": None}, 1), ({"mode": "device", "device": 0}, 1 / speed))
    ]
    assert finding in talus("compare", save("a.json", stored)).stdout


def test_a_round_without_a_rebuild_is_noted(no_device):
    Path("still.toml").write_text(
        "world = { min = [0, 0, 0], max = [1, 1, 1], gravity = [0, 0, 0] }\n"
        "materials.sand = { density = 2500, young = 1e7 }\n"
        'particles = [{ material = "sand", spheres = [{ position = [0.5, 0.5, 0.5], radius = 0.01 }] }]\n'
    )
    results = talus_json("bench", "still.toml", *SMALL[1:], "--out", "results.json", env=no_device)
    assert results["scene"]["rebuilds"] == 0 and "not rebuilt" in " ".join(results["notes"])


def test_a_device_that_fails_is_reported_and_the_rest_is_timed(broken_device):
    done = talus(
        "bench", *SMALL, "--json", "--out", "results.json", env=broken_device | {"POCL_DEVICES": "pthread basic"}
    )
    results = json.loads(done.stdout)
    assert ["failed to compile" in device["error"] for device in results["devices"]] == [True, True]
    assert [each["mode"] for each in results["variants"]] == ["host"] * 3
    assert "failed and was not timed" in done.stderr
    assert "failed and was not timed" in talus("compare", "results.json", "--out", "page.html").stdout
    assert "nothing to model" in Path("page.html").read_text()


def test_without_a_device_it_times_the_host_and_knows_a_scene_wherever_it_lies(no_device):
    shutil.copy(TUMBLING, "moved.toml")
    talus("bench", *SMALL, "--out", "a.json", env=no_device)
    talus("bench", "moved.toml", *SMALL[1:], "--threads", 1, "--out", "b.json", env=no_device)
    talus("bench", *SMALL, "--set", "materials.sand.friction=0.1", "--out", "c.json", env=no_device)
    assert [each["label"][:3] for each in talus_json("compare", "a.json", "b.json")["machines"]] == ["a (", "b ("]
    assert "c.json: the results are for another scene" in talus("compare", "a.json", "c.json", status=2).stderr


@pytest.mark.parametrize(
    "arguments, message",
    [
        (["bench", "--set", "time.end=1"], "the built-in bed has no values to set"),
        (["bench", "--device", "nonesuch"], "there is no OpenCL device"),
        (["bench", "--out", "missing/results.json"], "missing"),
        (["bench", "scene.toml", "--out", "scene.toml"], "scene.toml"),
        (["bench", "--rounds", 0], "--rounds"),
        (["compare", "results.json", "--bandwidth", 0], "--bandwidth"),
        (["compare", "results.json", "--latency", "nan"], "--latency"),
        (["compare", "results.json", "--out", "results.json"], "results.json"),
        (["compare", "scene.toml"], "scene.toml:1: the result file is damaged, or is not one"),
    ],
)
def test_bad_usage_is_refused_and_overwrites_nothing(arguments, message):
    shutil.copy(TUMBLING, "scene.toml")
    shutil.copy(STORED, "results.json")
    assert message in talus(*arguments, status=2).stderr
    assert Path("scene.toml").read_bytes() == TUMBLING.read_bytes()
    assert Path("results.json").read_bytes() == STORED.read_bytes()


@pytest.mark.parametrize(
    "change, message",
    [
        (lambda results: results.update(version=2, variants=None), "is of version 2, newer than version 1"),
        (lambda results: results.pop("format"), "this is not a result file"),
        (lambda results: results["scene"].pop("steps"), "damaged: scene.steps is missing"),
        (lambda results: results.update(variants=[]), "damaged: variants does not start"),
        (lambda results: results["variants"][4].update(device=7), "damaged: variants[4] has a mode and a device"),
        (lambda results: results["variants"][1].update(mode="fast"), "damaged: variants[1].mode is not"),
        (
            lambda results: results["variants"][2]["step_seconds"].update(median="1"),
            "variants[2].step_seconds.median is not a number",
        ),
        (lambda results: results["variants"][2]["step_seconds"].update(median=0), "variants[2].step_seconds is zero"),
        (lambda results: results["host"].update(flops=-1), "host.flops is -1"),
    ],
)
def test_a_bad_result_file_is_named_and_the_old_page_stays(stored, change, message):
    change(stored)
    Path("page.html").write_text("old")
    error = talus("compare", STORED, save("bad.json", stored), "--out", "page.html", status=2).stderr
    assert "bad.json" in error and message in error
    assert Path("page.html").read_text() == "old"


def test_a_result_file_reads_as_editors_save_it_and_not_when_cut_or_nested():
    text = STORED.read_text()
    Path("saved.json").write_bytes(b"\xef\xbb\xbf" + text.replace("\n", "\r\n").encode())
    assert talus("compare", "saved.json").stdout == talus("compare", STORED).stdout
    for contents, message in [
        (text[: len(text) // 2], "cut short"),
        ("[" * 1000000, "nests too deep"),
        ("[1e999]", "out of range"),
    ]:
        Path("bad.json").write_text(contents)
        assert message in talus("compare", "bad.json", status=2).stderr


def test_the_page_needs_no_other_file_and_calls_no_cpu_a_gpu():
    table = talus("compare", STORED, "--out", "page.html").stdout
    page = Path("page.html").read_text()
    assert not re.search(r"https?:|\bsrc=|\bhref=|url\(|@import|\bnan\b|\binf\b", page)
    assert not re.search(r"GPU|APU", page + table) and "(CPU device)" in page
    assert page.count("<svg") == 2 + 3 + 15


@needs_browser
def test_the_pages_controls_give_the_programs_own_projection(stored):
    card = copy.deepcopy(stored)
    card["label"] = "card"
    card["devices"][0]["kind"] = "discrete GPU"
    files = [STORED, save("card.json", card)]
    talus("compare", *files, "--out", "page.html")
    shown = in_browser(
        "page.html",
        """
        const set = (id, value) => Object.assign(document.getElementById(id), {value})
            .dispatchEvent(new Event('input'));
        const state = () => ({
            cells: [...document.querySelectorAll('#link tbody tr')].map(row => row.cells[3].textContent),
            bars: [...document.querySelectorAll('.projection .modelled')].map(bar => bar.getBBox().width),
            error: !document.getElementById('link-error').hidden});
        const before = state();
        set('bandwidth', 0.01), set('latency', 500);
        const after = state();
        set('bandwidth', -1);
        return [before, after, state()];
        """,
    )
    for state, flags in zip(shown, [[], ["--bandwidth", 0.01, "--latency", 500]], strict=False):
        machines = talus_json("compare", *files, *flags)["machines"]
        expected = [each["link_step_seconds"] for machine in machines for each in machine["modelled"]]
        seconds = [float(cell.split()[0]) * {"µs": 1e-6, "ms": 1e-3}[cell.split()[1]] for cell in state["cells"]]
        assert seconds == pytest.approx(expected, rel=6e-3) and len(seconds) == 4 and not state["error"]
    assert shown[1]["bars"][0] > shown[0]["bars"][0] > 0
    assert shown[2] == shown[1] | {"error": True}


@needs_browser
def test_users_text_stays_text(stored):
    nasty = "</script></title><img src=x onerror=\"document.title='hit'\"> & {0} é\x1b[2J"
    stored["label"] = stored["processor"] = stored["scene"]["name"] = stored["devices"][0]["name"] = nasty
    stored["notes"] = [nasty]
    for variant in stored["variants"]:
        variant["tasks"][0]["name"] = variant["timeline"][0]["name"] = nasty
    assert "\x1b" not in talus("compare", save("a.json", stored), STORED, "--out", "page.html").stdout
    images, title = in_browser("page.html", "return [document.images.length, document.title]")
    assert (images, title) == (0, "talus: " + nasty.replace("\x1b", " "))
