"""The docs, and the workflow that stands for `.ci/run`."""

import re

import pytest

from support.package import CHECKOUT
from support.snippets import all_snippets, run_snippet


@pytest.mark.parametrize("snippet", [each for each in all_snippets() if not each.is_slow], ids=lambda each: each.place)
def test_a_snippet_runs(snippet, prefix, tmp_path):
    run_snippet(snippet, tmp_path, prefix)


def test_the_workflow_runs_what_ci_does():
    script, workflow = ((CHECKOUT / path).read_text() for path in (".ci/run", ".github/workflows/ci.yml"))
    commands = re.findall(r"(?m)^make .*", script)
    assert commands
    assert re.findall(r"- run: (make .*)", workflow) == commands
