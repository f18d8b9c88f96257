"""Exit status 2 is for arguments that do not parse, whatever the files hold."""

import re

import pytest

from support.commands import assert_refused, output_of


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("", "command"),
        ("rnu", "rnu"),
        ("--frobnicate", "--frobnicate"),
        ("run", "MODEL"),
        ("info", "MODEL"),
        ("bench", "MODEL"),
        ("run m.onnx other.onnx", "other.onnx"),
        ("run m.onnx -i a.npy b.npy", "b.npy"),
        ("run m.onnx -i", "--input"),
        ("run m.onnx -o a -o b", "--output"),
        ("run m.onnx --json", "--json"),
        ("run m.onnx --threads many", "--threads"),
        ("run m.onnx --threads -1", "--threads"),
        ("run m.onnx --threads 1.5", "--threads"),
        ("run m.onnx --threads 99999999999", "--threads"),
        ("run m.onnx info m.onnx", "info"),
        ("info m.onnx --shape 1,,3", "--shape"),
        ("info m.onnx --shape x=1,-3", "--shape"),
        ("info m.onnx --shape 99999999999999999999", "--shape"),
        ("bench m.onnx --runs 0", "--runs"),
        ("bench m.onnx --runs -1", "--runs"),
        ("bench m.onnx --seconds 0", "--seconds"),
        ("bench m.onnx --seconds nan", "--seconds"),
        ("bench m.onnx --seconds inf", "--seconds"),
        ("bench m.onnx --runs 1 --seconds 1", "excludes"),
        ("bench m.onnx -i x.npy --shape 1", "excludes"),
        ("check", "MODEL"),
        ("check m.onnx -i x.npy --shape 1", "excludes"),
        ("check m.onnx --tolerance -1", "--tolerance"),
        ("check m.onnx --tolerance nan", "--tolerance"),
        ("check m.onnx --tolerance inf", "--tolerance"),
        ("run m.onnx --precision fp16", "--precision"),
    ],
)
def test_arguments_that_do_not_parse(sporeling, arguments, cause):
    assert_refused(sporeling(*arguments.split()), cause, status=2)


@pytest.mark.parametrize(
    ("command", "words"),
    [
        ([], ["run", "info", "bench", "check"]),
        (["run"], ["--input", "--output", "--threads", "--precision"]),
        (["info"], ["--shape", "--json"]),
        (["bench"], ["--input", "--shape", "--threads", "--runs", "--seconds", "--profile", "--json"]),
        (["check"], ["--input", "--shape", "--threads", "--precision", "--tolerance", "--json"]),
    ],
)
def test_help(sporeling, command, words):
    text = output_of(sporeling(*command, "--help"))
    assert [word for word in words if word not in text] == []


def test_version(sporeling):
    assert re.fullmatch(r"sporeling \d+\.\d+\.\d+\n", output_of(sporeling("--version")))
