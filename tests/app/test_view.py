"""talus view: the real window, driven with key presses and clicks."""

import os
import subprocess
from pathlib import Path

import numpy
import pytest
from conftest import MACHINE, TALUS, TUMBLING, WET, rows_of, talus, talus_json
from PIL import Image
from window import changed_share, needs_window

pytestmark = needs_window

# The boulder, id 0, is in the middle of the picture. Nothing moves until something is changed.
STILL = """
world = { min = [-0.2, -0.2, -0.2], max = [0.2, 0.2, 0.2], gravity = [0, 0, 0] }
time = { end = 1000, step = 2e-5, record_every = 0.01 }
materials.sand = { density = 2500, young = 1e7 }
materials."rock %s" = { density = 2500, young = 1e7 }
[[particles]]
material = "rock %s"
spheres = [{ position = [0, 0, 0], radius = 0.015 }]
[[particles]]
material = "sand"
fill = { min = [-0.05, -0.05, -0.05], max = [0.05, 0.05, -0.035] }
radius = 0.002
count = 800
[[walls]]
material = "sand"
tank = { min = [-0.05, -0.05, -0.05], max = [0.05, 0.05, 0.05] }
"""


@pytest.fixture(autouse=True)
def still(in_a_folder_of_its_own):
    Path("still.toml").write_text(STILL)


@pytest.fixture
def recording():
    talus("run", TUMBLING, "--set", "time.record_every=1e-4", "--out", "run")
    return "run"


def test_a_machine_shows_its_walls_and_plots_its_probes_live_and_in_playback(view):
    window = view(MACHINE, "--out", "run")
    state = window.until(lambda state: state["step"] == 1200)
    assert state["probe_rows"] == 31 and {"Plot load", "Plot drained.total"} <= window.state()["controls"].keys()
    plain = window.picture()
    window.click("Meshes")
    window.click("wear")
    assert window.state()["legend"]["title"] == "wall wear" and changed_share(plain, window.picture()) > 0.002
    window.click("Probes")
    assert window.picture().shape[1] > plain.shape[1]
    window.quit()

    talus("run", MACHINE, "--out", "same")
    assert Path("run/probes.csv").read_bytes() == Path("same/probes.csv").read_bytes()
    window = view(MACHINE, "--out", "run", "--resume", "--steps", 1400)
    window.until(lambda state: state["step"] == 1400)
    window.quit()
    window = view("run", "--frame", 3)
    with_walls = window.picture()
    assert (window.state()["probe_rows"], window.state()["frames"]) == (36, 8)
    window.keys("w")
    assert changed_share(with_walls, window.picture()) > 0.01


def test_a_fluid_is_a_surface_or_particles_live_and_in_playback(view):
    window = view(WET, "--out", "run")
    window.until(lambda state: state["step"] == 600)
    surface = window.picture()
    assert {"Plot floor", "Plot level"} <= window.state()["controls"].keys()
    window.keys("d")
    particles = window.picture()
    assert changed_share(surface, particles) > 0.03
    window.keys("4")
    assert changed_share(particles, window.picture()) > 0.01
    window.quit()
    window = view("run", "--frame", -1)
    last = window.picture()
    window.keys("Home")
    first = window.picture()
    window.keys("d")
    assert changed_share(last, first) > 0.005 and changed_share(first, window.picture()) > 0.03


def test_a_scene_plays_pauses_steps_and_resets(view):
    window = view(TUMBLING, "--paused", "--set", "time.end=1000", "--final", "end.csv")
    first = window.picture()
    assert window.state()["step"] == 0 and first.std() > 10
    window.keys("Right", "Right")
    window.click("Step")
    assert window.state()["step"] == 3
    window.keys("space")
    window.until(lambda state: state["playing"] and state["step"] > 2000)
    window.click("Pause")
    paused = window.state()
    assert changed_share(first, window.picture()) > 0.05 and window.state()["step"] == paused["step"]
    window.keys("Home")
    assert window.state()["step"] == 0 and changed_share(first, window.picture()) == 0
    window.quit()
    assert len(rows_of("end.csv")) == 384


def test_the_camera_orbits_pans_zooms_and_frames_with_one_call_and_no_upload(view):
    window = view("still.toml", "--paused")
    start, first = window.state(), window.picture()
    assert window.state()["pictures"] == start["pictures"]
    window.drag(window.centre(), (100, 0))
    assert window.state()["camera"]["azimuth"] == pytest.approx(start["camera"]["azimuth"] - 0.6)
    assert changed_share(first, window.picture()) > 0.05
    window.drag(window.centre(), (0, 80), button=3)
    assert window.state()["camera"]["target"][2] > 0.01
    window.xdotool("click", "--repeat", 5, 4)
    assert window.state()["camera"]["distance"] == pytest.approx(start["camera"]["distance"] * 0.85**5)
    window.click("Frame all")
    end = window.state()
    assert end["camera"]["target"] == start["camera"]["target"]
    assert end["uploads"] == start["uploads"]
    assert end["particle_draws"] - start["particle_draws"] == end["pictures"] - start["pictures"] >= 4


def test_each_colouring_and_way_to_look_inside_changes_the_picture(view, recording):
    window = view(recording, "--frame", 30)
    last = window.picture()
    for key, title in zip(
        "2345c1", ["Radius", "Material", "Contact force", "Processor", "Force in a", "Speed"], strict=True
    ):
        window.keys(key)
        assert window.state()["legend"]["title"].startswith(title)
        last, before = window.picture(), last
        assert changed_share(before, last) > 0.01, title
    for control in ("Clipping plane", "Flip", "Walls", "Shading"):
        window.click(control)
        last, before = window.picture(), last
        assert changed_share(before, last) > 0.003, control


@pytest.mark.alone  # the thrown boulder soon leaves the world, and has to be seen before that
def test_a_click_inspects_what_is_visible_and_a_boulder_can_be_dragged_and_thrown(view):
    window = view("still.toml", "--paused")
    window.state()
    window.click(window.centre())
    assert window.state()["selected"] == {"kind": "grain", "id": 0, "position": pytest.approx([0, 0, 0])}
    window.click(window.centre(), shift=(0, 130))
    assert window.state()["selected"]["id"] > 0
    window.click(window.centre(), shift=(-330, -150))
    assert "selected" not in window.state()

    window.point(window.centre())
    window.xdotool("keydown", "ctrl", "mousedown", 1, "keyup", "ctrl")
    window.point(window.centre() + (0, -90))
    window.until(lambda state: state["selected"]["position"][2] > 0.02)
    window.xdotool("mouseup", 1)
    window.point(window.centre() + (0, 130))
    window.keys("t")
    assert window.until(lambda state: state["particles"] == 802)["problem"] == ""


def test_gravity_friction_mode_and_memory_change_while_it_runs(view):
    window = view("still.toml", "--mode", "hybrid")
    running = window.until(lambda state: state["tasks"]["small-small"] == "device")
    assert running["tasks"]["large-large"] == "host"
    window.click("Friction sand", shift=(20, 0))
    window.until(lambda state: state["friction"]["sand"] > 0.8)
    window.click(window.centre())
    window.drag(numpy.add(window.frames_later()["controls"]["Gravity"], (30, 0)), (-100, 0))
    window.until(lambda state: state["gravity"][2] < -1 and state["selected"]["position"][2] < -0.005)
    for control, choice in (("Memory", "copy"), ("Mode", "device"), ("Mode", "host")):
        window.click(control)
        window.click(choice)
        window.until(lambda state, control=control, choice=choice: state[control.lower()] == choice)
    end = window.until(lambda state: state["tasks"]["small-small"] == "host")
    assert end["playing"] and end["step"] > running["step"] and end["friction"]["sand"] > 0.8


def test_saving_the_scene_reloads_it_and_an_error_shows_in_the_window(view):
    window = view("still.toml", "--paused")
    good = window.picture()
    Path("still.toml").write_text(STILL.replace("count", "cuont"))
    assert "still.toml:13" in window.until(lambda state: state["problem"])["problem"]
    red = (abs(window.picture().astype(int) - (124, 38, 38)).max(axis=2) < 8).mean()
    assert red > 0.01 and window.state()["particles"] == 801
    Path("still.toml").write_text(STILL.replace("800", "100"))
    assert window.until(lambda state: state["particles"] == 101)["problem"] == ""
    assert changed_share(good, window.picture()) > 0.02


def video_frames(path):
    command = [
        "ffprobe",
        "-v",
        "error",
        "-count_frames",
        "-show_entries",
        "stream=nb_read_frames",
        "-of",
        "csv=p=0",
        path,
    ]
    return int(subprocess.check_output(command))


def test_the_window_saves_recordings_pictures_and_videos_under_new_names(view):
    Path("still-1.png").write_text("earlier")
    window = view("still.toml", "--paused")
    window.state()
    window.keys("r", "v", "space")
    window.until(lambda state: state["recording"] and state["step"] > 1500)
    window.keys("space")
    end = window.state()["step"]
    window.keys("r", "v", "s")
    window.until(lambda state: ".png" in state["message"] and not state["recording"])
    assert talus_json("info", "still-recording-1")["frames"] == -(-end // 500) + 1
    assert video_frames("still-1.mp4") >= 2
    assert Image.open("still-2.png").size == (1000, 700) and Path("still-1.png").read_text() == "earlier"


def test_with_no_argument_it_offers_the_shipped_scenes_and_answers_while_one_loads(view):
    window = view()
    window.click("boulders")
    window.keys("p")
    assert (
        window.until(lambda state: state["particles"] == 120036 and state["picture"][0] == [0, 0])["name"] == "boulders"
    )


def test_a_recording_scrubs_steps_loops_and_plays_backwards_without_a_device(view, recording, no_device):
    window = view(recording, "--paused", env=no_device)
    first = window.picture()
    window.click("Frame")
    assert (window.state()["frame"], window.state()["step"]) == (25, 500)
    assert changed_share(first, window.picture()) > 0.01
    window.keys("Left", "Left", "Right")
    assert window.state()["frame"] == 24
    window.keys("b", "space")
    window.until(lambda state: state["frame"] == 0)
    window.keys("l")
    window.until(lambda state: state["frame"] > 30)
    window.keys("space", "End")
    assert window.state()["step"] == 1000


def test_a_recording_larger_than_the_cache_plays_and_is_followed_as_it_grows(view):
    command = [TALUS, "run", TUMBLING, "--set", "world.periodic=['x','y','z']", "--set", "walls=[]", "--steps", "1e9"]
    with subprocess.Popen(
        [*command, "--set", "time.record_every=0.01", "--set", "world.gravity=[0,0,0]", "--out", "run"]
    ) as writer:
        try:
            while not Path("run/recording.pvd").exists():
                assert writer.poll() is None
            window = view("run", "--cache", 1)
            window.keys("Up", "Up")
            known = window.frames_later()["frames"]
            # A frame takes 26 kB, so these are more than the cache holds.
            state = window.until(lambda state: state["frame"] > max(known, 60) + 5)
            assert 0 < state["cached_bytes"] <= 2**20
        finally:
            writer.kill()


def test_a_damaged_frame_is_named_and_the_others_still_play(view, display, recording):
    Path("run/grain_000002.vtu").write_bytes(b"<VTKFile")
    window = view(recording, "--frame", 2)
    assert "grain_000002.vtu" in window.state()["problem"]
    window.keys("Right")
    assert (window.state()["problem"], window.state()["step"]) == ("", 60)
    window.keys("Home", "space")
    window.until(lambda state: state["step"] == 1000)
    env = {"DISPLAY": display}
    assert "damaged" in talus("view", recording, "--frame", 2, "--screenshot", "a.png", env=env, status=2).stderr
    assert "left out" in talus("view", recording, "--video", "a.mp4", "--size", "321x201", env=env).stderr
    assert video_frames("a.mp4") == 50 and not Path("a.png").exists()


def test_a_live_scene_and_its_recording_give_the_same_screenshot(display):
    env, look = {"DISPLAY": display}, ["--no-panels", "--size", "500x400", "--colour", "material"]
    Path("still.toml").write_text(STILL.replace("gravity = [0, 0, 0]", "gravity = [0, 0, -10]"))
    talus(
        "view",
        "still.toml",
        "--steps",
        1000,
        "--out",
        "run",
        "--screenshot",
        "live.png",
        "--video",
        "live.mp4",
        *look,
        env=env,
    )
    talus("view", "still.toml", "--steps", 1000, "--screenshot", "jump.png", *look, env=env)
    for frame in (0, -1):
        talus("view", "run", "--frame", frame, "--screenshot", f"{frame}.png", *look, env=env)
    live, jump, start, end = (numpy.array(Image.open(f"{name}.png")) for name in ("live", "jump", 0, -1))
    assert live.shape == (400, 500, 3) and video_frames("live.mp4") == talus_json("info", "run")["frames"] == 3
    assert changed_share(live, jump) < 0.001 and changed_share(live, end) < 0.001 < 0.01 < changed_share(start, end)


def test_spheres_have_their_true_outline_and_depth(display):
    # Seen from x, two equal spheres that cut each other side by side meet along the middle of the picture.
    group = '{{material="{}", spheres=[{{position=[0, {}, 0], radius=0.02}}], fixed=true}}'
    groups = f"particles=[{group.format('sand', -0.01)}, {group.format('rock %s', 0.01)}]"
    Path("still.toml").write_text(STILL)
    look = ["--no-panels", "--size", "600x400", "--camera", "0,0", "--colour", "material", "--screenshot", "two.png"]
    talus("view", "still.toml", "--set", groups, "--set", "walls=[]", *look, env={"DISPLAY": display})
    picture = numpy.array(Image.open("two.png")).astype(int)
    sand, rock = picture[..., 0] - picture[..., 2] > 15, picture[..., 2] - picture[..., 0] > 30
    assert sand[150:250, 250:298].all() and rock[150:250, 302:350].all()
    solid = abs(picture - picture[:, :1]).max(axis=2) > 3
    width = solid[200].sum()
    height = solid[:, 300 - width // 6].sum()
    assert width / height == pytest.approx(1.5, rel=0.02)


def test_what_cannot_work_says_what_to_do(display, recording):
    assert "talus run" in talus("view", TUMBLING, env={"DISPLAY": "", "WAYLAND_DISPLAY": ""}, status=1).stderr
    old = {"DISPLAY": display, "MESA_GL_VERSION_OVERRIDE": "2.1"}
    assert "OpenGL 3.3" in talus("view", TUMBLING, "--screenshot", "a.png", env=old, status=1).stderr
    assert "install it" in talus("view", recording, "--video", "a.mp4", env={"PATH": os.devnull}, status=1).stderr
    for flags, cause in (
        ([recording, "--frame", 51], "0 to 50"),
        ([recording, "--steps", 5], "--frame"),
        ([TUMBLING, "--frame", 0], "--steps"),
        ([TUMBLING, "--screenshot", "a.jpg"], ".png"),
        ([TUMBLING, "--size", "big"], "1920x1080"),
        ([TUMBLING, "--set", "time.step=1", "--screenshot", "a.png"], "too long"),
        (["bolders"], "boulders"),
        (["."], "no recording"),
    ):
        assert cause in talus("view", *flags, env={"DISPLAY": display}, status=2).stderr
    assert not list(Path().glob("a.*"))


def test_the_panel_compares_the_modes_and_saves_the_page(view):
    window = view(TUMBLING, "--set", "time.end=0.003")
    window.state()
    window.keys("m", "space")
    window.until(lambda state: "cancelled" in state["comparison"])
    window.click("Run again")
    state = window.until(lambda state: "a step" in state["comparison"], seconds=300)
    assert not state["playing"]
    window.click("Latency", (40, 0))
    assert window.state()["link_latency"] > 3 * state["link_latency"]
    window.click("Save page")
    window.until(lambda state: "Saved" in state["message"])
    [page], [results] = Path().glob("tumbling-comparison*.html"), Path().glob("tumbling-comparison*.json")
    assert state["comparison"] in page.read_text()
    assert talus_json("compare", results)["scene"] == "tumbling.toml"
    window.click("Close")
    window.until(lambda state: "Close" not in state["controls"])
    window.quit()
