"""The manual's examples run, its links lead somewhere, and its names and limits are the code's."""

import ast
import importlib
import inspect
import re
import runpy
import shlex
from collections.abc import Iterable
from pathlib import Path

import pytest

import anticip as ac
from anticip.cli.running import main

ROOT = Path(__file__).parent.parent.resolve()
DOCS = ROOT / "docs"
PAGES = [ROOT / "README.md", *sorted(DOCS.glob("*.md"))]
BLOCK = re.compile(r"^```(\w*)\n(.*?)^```", re.S | re.M)


def blocks(page, language):
    return [code for kind, code in BLOCK.findall(page.read_text("utf-8")) if kind == language]


def prose(page):
    return BLOCK.sub("", page.read_text("utf-8"))


def stated(comment):
    """The literal that a comment is, or has before a colon or a semicolon."""
    for end in re.finditer(r"[:;] |$", comment):
        try:
            return ast.parse(repr(ast.literal_eval(comment[: end.start()])), mode="eval").body
        except (SyntaxError, ValueError):
            continue
    return None


def agrees(value, claim):
    """Equal, with a number rounded to the digits that are claimed."""
    if isinstance(claim, float):
        return round(float(value), len(str(claim).partition(".")[2])) == claim
    if isinstance(claim, list | tuple) and isinstance(value, Iterable):
        return len(value) == len(claim) and all(map(agrees, value, claim))
    return value == claim


def show(line, value, *claims):
    repr(value)
    assert all(agrees(value, claim) for claim in claims), f"{line}\ngives {value!r}"


def script_of(page):
    """A page's Python, in which each expression is shown, and compared with its comment."""
    text = "".join(blocks(page, "python"))
    tree, lines = ast.parse(text), text.encode().splitlines()
    for statement in tree.body:
        if isinstance(statement, ast.Expr):
            line = lines[statement.end_lineno - 1]
            claim = stated(line[statement.end_col_offset :].decode().lstrip(" #"))
            arguments = [ast.Constant(line.decode()), statement.value, *filter(None, [claim])]
            statement.value = ast.Call(ast.Name("_show"), arguments, [])
    return ast.unparse(tree)


@pytest.mark.parametrize(
    "page", [page for page in PAGES if blocks(page, "python")], ids=lambda page: page.name
)
def test_the_examples_run_and_give_what_their_comments_say(page, tmp_path, monkeypatch):
    folder, script = tmp_path / "empty", tmp_path / "example.py"
    folder.mkdir()
    monkeypatch.chdir(folder)
    monkeypatch.setenv("ANTICIP_RECOVERY_DIR", str(tmp_path / "recovery"))
    script.write_text(script_of(page), "utf-8")
    runpy.run_path(str(script), {"_show": show})
    for line in "".join(blocks(page, "sh")).splitlines():
        if re.match(r"anticip (?!lab)", line):
            assert main(shlex.split(line, comments=True)[1:]) == 0, line


def links(page):
    for target in re.findall(r"\]\((?!https?:)([^\s)]+)", re.sub(r"`[^`]*`", "", prose(page))):
        path, _, anchor = target.partition("#")
        yield (page.parent / path).resolve() if path else page, anchor


def anchors(page):
    headings = re.findall(r"^#+ (.*)", prose(page), re.M)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


def test_links_lead_somewhere():
    broken = [
        f"{page.name}: {target.name}#{anchor}"
        for page in PAGES
        for target, anchor in links(page)
        if not target.exists() or (anchor and anchor not in anchors(target))
    ]
    assert not broken


def test_no_page_or_picture_is_orphaned():
    contents = DOCS / "README.md"
    assert set(DOCS.glob("*.md")) - {target for target, _ in links(contents)} == {contents}
    assert set(DOCS.glob("images/*")) <= {target for page in PAGES for target, _ in links(page)}


def api():
    """The part of the page that lists names, and the part that lists keywords."""
    return prose(DOCS / "api.md").split("## Keywords")


def test_the_api_page_lists_every_public_name_once():
    assert sorted(re.findall(r"^\| \[`(\w+)", api()[0], re.M)) == sorted(ac.__all__)


def test_the_api_page_names_arguments_that_exist():
    for name, listed in re.findall(r"^\| \[`(\w+)\((.*?)\)`", api()[0], re.M):
        real = list(inspect.signature(getattr(ac, name)).parameters)
        placed = re.findall(r"\b\w+\b(?!=)", listed)
        assert placed == real[: len(placed)], name
        assert set(re.findall(r"(\w+)=", listed)) <= set(real), name


def test_the_shared_keywords_are_shared():
    calls = [getattr(ac, name) for name in ac.__all__]
    taken = [
        keyword
        for call in calls
        if inspect.isfunction(call)
        for keyword in inspect.signature(call).parameters
    ]
    listed = re.findall(r"`(\w+)=`", "".join(re.findall(r"^\|.*?\|", api()[1], re.M)))
    assert listed
    assert not [keyword for keyword in listed if taken.count(keyword) < 2]


def amount(text):
    """The number in "10,000", "2²⁴", "4×10¹⁸" or "256 MiB"."""
    times, base, power, unit = re.fullmatch(r"(?:(\d)×)?([\d,]+)([⁰¹²³⁴-⁹]*) ?(\w*)", text).groups()
    exponent = int(power.translate(str.maketrans("⁰¹²³⁴⁵⁶⁷⁸⁹", "0123456789")) or 1)
    units = {"": 1, "KiB": 2**10, "MiB": 2**20, "GiB": 2**30}
    return float(int(times or 1) * int(base.replace(",", "")) ** exponent * units[unit])


def test_the_limits_are_those_of_the_source():
    """Each figure links to a module, and has the name of its constant as the link's title."""
    figures = re.findall(r'\[([^]]+)\]\(\.\./([\w/]+)\.py "(\w+)"\)', prose(DOCS / "limits.md"))
    assert len(figures) == prose(DOCS / "limits.md").count("](../") > 0
    wrong = [
        f"{path}.{name} is {value:,}, not {text}"
        for text, path, name in figures
        if (value := getattr(importlib.import_module(path.replace("/", ".")), name)) != amount(text)
    ]
    assert not wrong
