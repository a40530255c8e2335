"""The JSON Schema of scenes, the reader and the reference pages say the same."""

import json
import re
import tomllib
from pathlib import Path

import jsonschema
import pytest
from conftest import CONTINUA, MACHINE, ROOT, SOLIDS, WET, talus

SCHEMA = json.loads((ROOT / "docs/scene.schema.json").read_text())
VALIDATOR = jsonschema.Draft7Validator(SCHEMA)
PAGES = ("scenes", "walls", "fluids", "bodies", "cloth", "continua", "probes")


def nodes_in(node):
    if isinstance(node, dict):
        yield node
    for child in node.values() if isinstance(node, dict) else node if isinstance(node, list) else ():
        yield from nodes_in(child)


def quoted_lists(pattern, *globs):
    text = "".join(path.read_text() for glob in globs for path in ROOT.glob(glob))
    return {frozenset(re.findall(r'"([^"]+)"', found)) for found in re.findall(pattern, text)}


TABLES = {frozenset(node["properties"]) for node in nodes_in(SCHEMA) if "properties" in node}
CHOICES = {frozenset(node["enum"]) for node in nodes_in(SCHEMA) if "enum" in node}


def test_it_has_the_readers_tables_and_choices():
    VALIDATOR.check_schema(SCHEMA)
    # The reader looks at a fill a second time, once it knows which form that has.
    second_looks = {frozenset({"vessel", "level"}), frozenset({"centre", "radius"})}
    assert quoted_lists(r"section\(\s*\{([^}]*)\}\)", "sim/scene/read_*.cpp") - second_looks == TABLES
    fields = re.split(", | or ", talus("run", "boulders", "--fields", "?", status=2).stderr.split("use ")[1].strip())
    others = {frozenset(fields), frozenset("xyz"), frozenset({"world"})}
    assert quoted_lists(r"_names\{([^}]*)\}", "sim/scene/*.hpp") | others == CHOICES


def test_the_reference_pages_name_every_key_and_choice_and_no_other():
    pages = "".join((ROOT / f"docs/{page}.md").read_text() for page in PAGES)
    in_code = set(
        re.findall(r"[\w-]+", " ".join(re.findall(r"`+([^`]+)`+", pages) + re.findall("^## .*", pages, re.MULTILINE)))
    )
    recorded = set(re.findall(r"`(\w+)`", (ROOT / "docs/files.md").read_text()))
    assert set().union(*TABLES) - in_code == set()
    assert set().union(*CHOICES) - in_code - recorded == set()
    tables = re.findall(r"^\| key \|.*\n\|[ |-]+\n((?:\|.*\n)+)", pages, re.MULTILINE)
    listed = {key for row in "".join(tables).splitlines() for key in re.findall(r"`(?:\w+\.)?(\w+)", row.split("|")[1])}
    assert len(listed) > 80 and listed - set().union(*TABLES) == set()


def test_every_scene_in_the_tree_is_valid():
    paths = [*ROOT.glob("scenes/*.toml"), *ROOT.glob("tests/**/*.toml")]
    assert len(paths) > 50
    for path in paths:
        assert [error.message for error in VALIDATOR.iter_errors(tomllib.loads(path.read_text()))] == [], path


@pytest.mark.parametrize("scene", [MACHINE, WET, SOLIDS, CONTINUA, "scoop"])
def test_a_resolved_scene_is_valid(scene):
    talus("run", scene, "--steps", 0, "--mode", "host", "--out", "run")
    VALIDATOR.validate(tomllib.loads(Path("run/scene.resolved.toml").read_text()))


@pytest.mark.parametrize(
    "fault", ["time.stop = 1", "time.end = -1", "contact.model = 'soft'", "walls = [{ tank = { min = [0, 0] } }]"]
)
def test_what_it_refuses_the_reader_does_too(fault):
    text = "world = { min = [0, 0, 0], max = [1, 1, 1] }\nfluids = [{ particles = [[0, 0, 0]], spacing = 0.1 }]\n"
    for extra, status in (("", 0), (fault, 2)):
        Path("scene.toml").write_text(text + extra)
        talus("info", "scene.toml", status=status)
        assert VALIDATOR.is_valid(tomllib.loads(text + extra)) == (status == 0)
