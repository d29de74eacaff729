"""Every example in the manual runs: `pycon` blocks as doctests, `console` blocks through the command."""

import doctest
import re
import shlex
import shutil

import pytest
from support import EXAMPLES, ROOT

FLAGS = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE
PAGES = [
    page
    for page in (ROOT / "README.md", *sorted(ROOT.glob("docs/*.md")))
    if re.search("```(pycon|console)", page.read_text())
]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_examples(page, fcakit):
    shutil.copytree(EXAMPLES, "examples")
    names = {}
    for kind, block in re.findall(r"```(pycon|console)\n(.*?)```", page.read_text(), re.DOTALL):
        if kind == "pycon":
            test = doctest.DocTestParser().get_doctest(block, names, page.name, str(page), 0)
            failures = []
            doctest.DocTestRunner(optionflags=FLAGS).run(
                test, out=failures.append, clear_globs=False
            )
            assert not failures, "".join(failures)
            names = test.globs
            continue
        for command, expected in re.findall(
            r"^\$ fcakit (.*)\n((?:[^$].*\n|\n)*)", block, re.MULTILINE
        ):
            ended = fcakit(*shlex.split(command))
            assert ended.status == 0, ended.err
            assert doctest.OutputChecker().check_output(expected, ended.out, FLAGS), ended.out


def test_links_lead_somewhere():
    for page in (ROOT / "README.md", *ROOT.glob("docs/*.md")):
        for target in re.findall(r"\]\(([^)#:]+)[)#]", page.read_text()):
            assert (page.parent / target).exists(), (page.name, target)
