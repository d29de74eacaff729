"""The public names explain themselves."""

import ast
import doctest
import inspect
import re
import shlex
import shutil
from collections import Counter

import polars as pl
import pytest
from support import CAFE, EXAMPLES, ROOT, WATER, terminal

import fcakit as fca
from fcakit.cli.app import app

COMMANDS = [name for name in app.commands if name != "compile"]


def public():
    for name in fca.__all__:
        yield name, getattr(fca, name)
        for owner in getattr(getattr(fca, name), "__mro__", ()):
            for member, value in (
                vars(owner).items() if owner.__module__.startswith("fcakit") else ()
            ):
                if not member.startswith("_") and (
                    inspect.isroutine(value) or isinstance(value, property)
                ):
                    yield f"{owner.__name__}.{member}", getattr(owner, member)


PUBLIC = dict(public())


@pytest.mark.parametrize("name", PUBLIC)
def test_help_is_enough(name, monkeypatch, tmp_path):
    thing, text = PUBLIC[name], inspect.getdoc(PUBLIC[name])
    assert text
    if not callable(thing):
        return
    if inspect.isroutine(thing):
        signature = inspect.signature(thing)
        listed = re.findall(r"\w+", " ".join(re.findall(r"(?m)^(\S.*)\n    \S", text)))
        assert set(signature.parameters) - {"self"} <= set(listed)
        assert signature.return_annotation is None or re.search("Returns|Yields", text)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("COLUMNS", "80")
    example, failures = doctest.DocTestParser().get_doctest(text, {}, name, None, 0), []
    assert doctest.DocTestRunner().run(example, out=failures.append).attempted
    assert not failures, "".join(failures)


def test_no_two_classes_share_a_name():
    trees = (ast.parse(file.read_text()) for file in (ROOT / "src").rglob("*.py"))
    names = Counter(
        node.name for tree in trees for node in tree.body if isinstance(node, ast.ClassDef)
    )
    assert [name for name, uses in names.items() if uses > 1] == []


@pytest.mark.parametrize("command", COMMANDS)
def test_each_command_has_an_example_that_runs(fcakit, monkeypatch, command):
    shutil.copytree(EXAMPLES, "examples")
    monkeypatch.setattr("builtins.input", lambda: "y")
    fcakit("implications", CAFE, "-o", "basis.json")
    text = fcakit(command, "--help").out
    assert not re.search(r"<(bool|str|list)", text)
    assert fcakit(*shlex.split(re.search(r"Example:\s+fcakit (.*)", text)[1])).status == 0


def test_errors_name_the_options_of_their_door(fcakit, water):
    with pytest.raises(fca.InputError, match=r"^min_support .* use min_count"):
        water.concepts(min_support=5)
    assert "--min-support is" in fcakit("concepts", WATER, "--min-support", 5).err
    assert "'min_count'" in fcakit("follows", WATER, "min_count").err


def test_a_context_cannot_be_changed_through_its_arrays(water):
    lattice = water.lattice()
    for array in (
        water.to_numpy(),
        lattice.counts,
        lattice.stability(),
        *lattice.stability_bounds(),
    ):
        array[:] = 0
    with pytest.raises(ValueError, match="WRITEABLE"):
        lattice.covers.flags.writeable = True
    assert (water.crosses, lattice.counts[0], lattice.stability()[0]) == (34, 8, 23 / 32)


def test_things_show_themselves_in_a_notebook_as_text():
    ctx = fca.Context.from_table(pl.DataFrame({"<b>": ["u", "u", "v"]}))
    for thing in (ctx, ctx.scaling, ctx.check("<b>=u", "<b>=v"), ctx.rules()):
        assert "&lt;b&gt;=u" in thing._repr_html_()


def test_a_narrow_terminal_drops_measures_and_breaks_no_word():
    screen = terminal(
        "rules", CAFE, "--min-support", 0.1, "--sort", "lift", columns=80, rows=40
    ).read()
    lines = re.sub(r"\x1b\[[\d;]*m", "", screen[screen.index("premise") :]).splitlines()
    assert lines[0].split()[:2] == ["premise", "conclusion"]
    assert "confidence" in lines[0]
    assert "conviction" in " ".join(lines[-2:])
    whole = set(re.split(r"[ ,]+", " ".join(fca.read(CAFE).attributes)))
    assert set(re.findall(r"[^\s,]*[a-z][^\s,]*", " ".join(lines[2:-3]))) <= whole
