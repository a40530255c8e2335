"""The schema and the reference of keys, which the program writes, and the links between the manual's pages."""

import json
import re
from pathlib import Path

import jsonschema
import pytest
import tomllib
from conftest import CONTINUA, MACHINE, ROOT, SOLIDS, WET, talus

SCHEMA = json.loads((ROOT / "docs/scene.schema.json").read_text())
VALIDATOR = jsonschema.Draft7Validator(SCHEMA)


@pytest.mark.parametrize(("what", "page"), [("schema", "scene.schema.json"), ("keys", "keys.md")])
def test_the_docs_have_what_the_program_prints(what, page):
    assert talus("print", what).stdout == (ROOT / "docs" / page).read_text(), f"talus print {what} --out docs/{page}"


def test_the_schema_is_one():
    VALIDATOR.check_schema(SCHEMA)


def anchors_of(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_every_link_in_the_manual_leads_somewhere():
    broken = []
    pages = [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")]
    links = [(page, link) for page in pages for link in re.findall(r"\]\(([^):\s]+)\)", page.read_text())]
    for page, link in links:
        name, _, anchor = link.partition("#")
        target = page.parent / name if name else page
        if not target.exists() or (anchor and anchor not in anchors_of(target)):
            broken.append((page.name, link))
    assert len(links) > 200 and broken == []


def test_every_scene_in_the_tree_is_valid():
    paths = [*ROOT.glob("scenes/*.toml"), *ROOT.glob("tests/**/*.toml")]
    assert len(paths) > 50
    for path in paths:
        assert [error.message for error in VALIDATOR.iter_errors(tomllib.loads(path.read_text()))] == [], path


@pytest.mark.parametrize("scene", [MACHINE, WET, SOLIDS, CONTINUA, "scoop", "digger"])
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
