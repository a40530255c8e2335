"""The viewer's picture, checked against the geometry of small scenes."""

from pathlib import Path

import numpy
import pytest
from conftest import talus
from PIL import Image
from window import changed_share, needs_window

pytestmark = needs_window

FIELD_OF_VIEW = 0.56
TOWARDS_SUN = numpy.array([-0.5, -0.6, 1])
FROM_ABOVE = (-90, 90)
FROM_THE_FRONT = (-90, 0)
WORLD = """
world = { min = [-1, -1, -0.1], max = [1, 1, 1], gravity = [0, 0, 0] }
time = { end = 1, step = 1e-5 }
materials.brick = { density = 2000, young = 1e6 }
materials.snow = { density = 2000, young = 1e6 }
"""
FLOOR = """
[[walls]]
material = "brick"
plane = { point = [0, 0, 0], normal = [0, 0, 1] }
"""


def balls(*centres, radius, material="brick", velocity=(0, 0, 0)):
    listed = ", ".join(f"{{ position = {list(at)}, radius = {radius}, velocity = {list(velocity)} }}" for at in centres)
    return f'[[particles]]\nmaterial = "{material}"\nspheres = [{listed}]\n'


class Sight:
    """A window on a scene, which knows where a point of the scene is in its picture."""

    def __init__(self, view, scene, angles, *flags):
        Path("scene.toml").write_text(scene)
        camera = "--camera={},{}".format(*angles)
        self.window = view("scene.toml", "--paused", "--mode", "host", "--bare", camera, *flags)
        self.window.until(lambda state: state["step"] == 0)
        azimuth, elevation = numpy.radians(angles)
        self.back = numpy.array([numpy.cos(azimuth), numpy.sin(azimuth), 0]) * numpy.cos(elevation)
        self.back[2] = numpy.sin(elevation)
        self.right = numpy.array([-numpy.sin(azimuth), numpy.cos(azimuth), 0])

    def look(self, *keys):
        if keys:
            self.window.keys(*keys)
        self.picture = self.window.picture()[:, :, :3].astype(float)
        self.camera = self.window.until(lambda state: True)["camera"]
        return self.picture

    def pixel(self, point):
        way = numpy.subtract(point, self.camera["target"])
        height, width = self.picture.shape[:2]
        scale = height / 2 / numpy.tan(FIELD_OF_VIEW / 2) / (self.camera["distance"] - way @ self.back)
        up = numpy.cross(self.back, self.right)
        return numpy.array([width / 2 + scale * (way @ self.right), height / 2 - scale * (way @ up)])

    def colour(self, point):
        x, y = self.pixel(point).astype(int)
        return self.picture[y - 1 : y + 2, x - 1 : x + 2].mean(axis=(0, 1))

    def within(self, top_left, bottom_right):
        (left, top), (right, bottom) = self.pixel(top_left).astype(int), self.pixel(bottom_right).astype(int)
        return self.picture[top:bottom, left:right]


def is_red(colour):
    return colour[..., 0] > 1.3 * colour[..., 2]


def middle_of(mask):
    return numpy.argwhere(mask).mean(axis=0)[::-1]


def test_a_shadow_falls_where_the_sun_puts_it_and_a_corner_is_darker_than_the_open_floor(view):
    centre, radius, resting = numpy.array([0, 0, 0.3]), 0.05, (-0.2, 0.2, 0.05)
    corners = balls((-0.35, -0.35, 0.01), (0.35, 0.35, 0.01), radius=0.005)
    sight = Sight(view, WORLD + FLOOR + balls(centre.tolist(), resting, radius=radius) + corners, FROM_ABOVE)
    shadowed = sight.look()
    shadow = shadowed.sum(axis=2) < 0.85 * sight.look("k").sum(axis=2)
    shadow[:, : int(sight.pixel((0, 0, 0))[0])] = False
    expected = centre - TOWARDS_SUN * centre[2]
    assert middle_of(shadow) == pytest.approx(sight.pixel(expected), abs=3)
    pixels = sight.pixel((radius, 0, 0))[0] - sight.pixel((0, 0, 0))[0]
    assert shadow.sum() == pytest.approx(numpy.pi * pixels**2 * numpy.linalg.norm(TOWARDS_SUN), rel=0.12)

    # The second is beside the ball that hangs in the air, where a halo would be.
    places = (-0.2 + 1.05 * radius, 0.2 - 0.3 * radius, 0), (0.075, 0, 0)
    shaded = [sight.colour(place).sum() for place in places]
    sight.look("a")
    beside, far_below = (before / sight.colour(place).sum() for before, place in zip(shaded, places, strict=True))
    assert beside < 0.93 and far_below > 0.99


def test_a_ball_shows_through_water_and_the_less_the_deeper_it_is(view):
    water = "[[fluids]]\nfill = { min = [-0.3, -0.15, 0], max = [0.3, 0.15, 0.3] }\nspacing = 0.02\n"
    shallow, deep = (-0.15, 0, 0.22), (0.15, 0, 0.05)
    sight = Sight(view, WORLD + FLOOR + balls(shallow, deep, radius=0.04, material="snow") + water, FROM_ABOVE)
    sight.look("k")
    near, far, none = (sight.colour(point) for point in (shallow, deep, (0, 0, 0.05)))
    assert near[0] > far[0] + 20 and far[1] > none[1] + 10
    assert far[2] / far[0] > near[2] / near[0] > 1


def test_jelly_is_a_smooth_closed_surface_that_can_be_picked_and_cut(view):
    jelly = '[[continua]]\nmaterial = "brick"\nmodel = "elastic"\ncell = 0.04\n'
    jelly += "fill = { min = [-0.12, -0.12, 0], max = [0.12, 0.12, 0.24] }\n"
    sight = Sight(view, WORLD + jelly, FROM_THE_FRONT)

    def roughness(y):
        face = sight.within((-0.07, y, 0.19), (0.07, y, 0.05))
        return abs(numpy.diff(face, axis=1)).mean() if is_red(face).all() else numpy.inf

    sight.look()
    assert roughness(-0.12) < 0.2
    assert is_red(sight.colour((0.11, -0.12, 0.12))) and not is_red(sight.colour((0.13, -0.12, 0.12)))
    sight.window.click(sight.pixel((0.05, -0.12, 0.17)))
    assert sight.window.state()["selected"]["position"] == pytest.approx([0.05, -0.11, 0.17], abs=0.011)
    whole = sight.colour((0, 0, 0.12))
    sight.look("Escape", "x")
    # The cut is a face like the front, and not the dark inside of the back.
    assert roughness(0) < 0.2 and sight.colour((0, 0, 0.12)) == pytest.approx(whole, abs=8)
    assert not is_red(sight.colour((0.115, -0.12, 0.12)))
    sight.look("x", "j")
    assert roughness(-0.12) > 1


def test_a_plane_problem_is_a_solid_block_with_depth(view):
    scene = WORLD.replace(
        "min = [-1, -1, -0.1], max = [1, 1, 1]", 'min = [0, 0, 0], max = [0.8, 0.02, 0.6], periodic = ["y"]'
    )
    scene += '[[continua]]\nmaterial = "brick"\nmodel = "elastic"\ncell = 0.02\n'
    sight = Sight(view, scene + "fill = { min = [0.3, 0, 0.1], max = [0.5, 0.02, 0.2] }\n", FROM_ABOVE)
    sight.look()
    assert is_red(sight.within((0.32, 0.115, 0.2), (0.48, 0.005, 0.2))).all()
    assert not any(is_red(sight.colour((0.4, y, 0.2))) for y in (-0.004, 0.124))


def test_clipping_planes_hide_spheres_bodies_and_walls(view):
    kept, beyond_x, beyond_y = (-0.2, 0.2, 0.1), (0.2, 0.2, 0.1), (-0.2, -0.2, 0.1)
    body = '[[bodies]]\nmaterial = "brick"\nbox = [0.4, 0.06, 0.06]\nposition = [0, 0.06, 0.1]\n'
    tank = '[[walls]]\nmaterial = "brick"\ntank = { min = [-0.3, -0.3, 0], max = [0.3, 0.3, 0.2] }\n'
    scene = WORLD + balls(kept, beyond_x, beyond_y, radius=0.04) + body + tank
    sight = Sight(view, scene, (-60, 85), "--clip", "x=0.05,y", "--no-shadows", "--no-occlusion")
    places = [kept, (0.03, 0.06, 0.13), beyond_x, beyond_y, (0.1, 0.06, 0.13)]
    floors = [(-0.05, 0.2, 0), (0.2, -0.15, 0)]
    sight.look()
    assert [is_red(sight.colour(place)) for place in places] == [True, True, False, False, False]
    cut = [sight.colour(place).sum() for place in floors]
    sight.look("x")
    assert all(is_red(sight.colour(place)) for place in places)
    whole = [sight.colour(place).sum() for place in floors]
    assert cut[0] == pytest.approx(whole[0], abs=3) and cut[1] < whole[1] - 60


def test_a_vector_points_ahead_and_a_streak_trails_behind(view):
    corners = balls((-0.5, 0, 0), (0.5, 0, 0.6), radius=0.005)
    fast, slow = (0, 0, 0.2), (0, 0, 0.4)
    scene = WORLD + corners + balls(fast, radius=0.005, velocity=(2, 0, 0))
    sight = Sight(view, scene + balls(slow, radius=0.005, velocity=(-1, 0, 0)), FROM_THE_FRONT, "--no-walls")
    plain = sight.look()

    def reach(marked, centre):
        x, y = sight.pixel(centre)
        columns = numpy.flatnonzero((abs(marked - plain).max(axis=2) > 25)[int(y) - 20 : int(y) + 20].any(axis=0)) - x
        return max(columns, key=abs)

    vectors, streaks = sight.look("n"), sight.look("n")
    assert reach(vectors, fast) > 30 and reach(vectors, slow) == pytest.approx(-reach(vectors, fast) / 2, rel=0.15)
    assert reach(streaks, fast) < -60 and reach(streaks, slow) > 30


def test_the_quality_falls_while_a_slow_picture_moves_and_is_full_once_it_rests(view):
    sand = '[[particles]]\nmaterial = "brick"\nradius = 0.004\ncount = 60000\n'
    Path("scene.toml").write_text(WORLD + FLOOR + sand + "fill = { min = [-0.3, -0.3, 0], max = [0.3, 0.3, 0.2] }\n")
    slow_renderer = {"LIBGL_ALWAYS_SOFTWARE": "1", "LP_NUM_THREADS": "1"}
    window = view("scene.toml", "--paused", "--mode", "host", "--bare", env=slow_renderer)
    window.until(lambda state: state["step"] == 0)
    first = window.picture()
    full = window.state()["quality"]["shown"]
    window.point(window.centre())
    window.xdotool("mousedown", 1)

    def orbit(state):
        window.xdotool("mousemove", *(window.centre() + (20 + state["frames_drawn"] % 50, 0)).astype(int))
        return state["quality"]["shown"] > full

    assert not window.until(orbit)["settled"]
    window.point(window.centre())
    window.xdotool("mouseup", 1)
    assert changed_share(first, window.picture()) < 0.001 and window.state()["quality"]["shown"] == full


def test_a_screenshot_is_the_same_each_time_and_no_two_materials_share_a_colour(display):
    names = ["wet sand", "dry sand", "thing", "other"]
    scene = WORLD + "".join(f'materials."{name}" = {{ density = 2000, young = 1e6 }}\n' for name in names)
    scene += "".join(balls((0.2 * k, 0, 0.1), radius=0.1, material=name) for k, name in enumerate(names))
    Path("scene.toml").write_text(scene)
    flags = ["--mode", "host", "--bare", "--size", "200x100", "--camera=-90,0"]
    for file in ("first.png", "second.png"):
        talus("view", "scene.toml", *flags, "--screenshot", file, env={"DISPLAY": display})
    assert Path("first.png").read_bytes() == Path("second.png").read_bytes()
    colours = numpy.array(Image.open("first.png").convert("RGB"), float)[50, [35, 78, 122, 165]]
    assert colours[0, 0] > colours[0, 1] > colours[0, 2]
    assert min(numpy.linalg.norm(colours[a] - colours[b]) for a in range(4) for b in range(a)) > 45


@pytest.mark.parametrize("planes", ["w", "x,x", "x=", "y=inf", "z,", "x=1=2"])
def test_a_bad_clipping_plane_is_refused(planes):
    assert "--clip" in talus("view", "jelly", "--clip", planes, status=2).stderr
