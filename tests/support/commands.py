"""Checks on a finished `sporeling` command."""

import json
import re


def output_of(result):
    assert result.returncode == 0, result.stderr
    return result.stdout


def json_of(result):
    return json.loads(output_of(result))


def assert_refused(result, *causes, status=1):
    """It has failed cleanly, and standard error holds each of `causes`."""
    assert result.returncode == status, result.stderr
    assert not result.stdout
    assert result.stderr.startswith("sporeling: ")
    for cause in causes:
        assert str(cause) in result.stderr


def listed_operators(sporeling, title):
    """The status of each, in one section of `sporeling operators`."""
    section = output_of(sporeling("operators")).split(f"## {title}\n")[1].split("##")[0]
    return dict(re.findall(r"(?m)^\| (\w+) \|.*\| ([a-z ]+) \|$", section))
