"""CPack's packages, on a Debian that has no build tools."""

import os
import shutil

import pytest

from support.installing import check_command
from support.processes import attempt, run
from support.snippets import write_stand_ins

AS_ROOT = [] if os.geteuid() == 0 else ["sudo"]


@pytest.fixture(scope="module")
def system(build_dir, tmp_path_factory):
    """Its root, with the packages in /work."""
    folder = tmp_path_factory.mktemp("packages")
    run("cpack", "--config", build_dir / "CPackConfig.cmake", "-B", folder)
    root = folder / "root"
    run(*AS_ROOT, "debootstrap", "--variant=minbase", "bookworm", root)
    run(*AS_ROOT, "install", "--directory", "--mode=777", root / "work")
    for package in [*folder.glob("*.deb"), *folder.glob("*.tar.gz")]:
        shutil.copy(package, root / "work")
    assert attempt(*inside(root), "sh", "-c", "command -v cc c++ make cmake ld python3").stdout == ""
    yield root
    run(*AS_ROOT, "rm", "-rf", root)


def inside(root):
    """With a /proc, by which the loader finds libraries beside a program. It goes when the command ends."""
    return [*AS_ROOT, "unshare", "--pid", "--fork", "--mount-proc", f"--root={root}", "--wd=/work"]


def test_the_tarball_needs_nothing_installed(system):
    (tarball,) = system.glob("work/*.tar.gz")
    run(*inside(system), "tar", "xf", tarball.name)
    check_command(*inside(system), f"{tarball.name.removesuffix('.tar.gz')}/bin/sporeling", folder=system / "work")


def test_the_deb_brings_what_it_needs_and_leaves_nothing(system):
    (package,) = system.glob("work/*.deb")
    run(*inside(system), "apt-get", "update")
    run(*inside(system), "apt-get", "install", "--yes", f"./{package.name}")
    assert not (system / "usr/bin/cc").exists()
    check_command(*inside(system), "sporeling", folder=system / "work")
    write_stand_ins(system / "work")
    run(*inside(system), "sporeling", "run", "model.onnx", "-i", "cat.jpg", "--preset", "imagenet")
    assert "/opt/sporeling/lib/libsporeling.so.0" in run(*inside(system), "ldconfig", "--print-cache")
    run(*inside(system), "cat", "/usr/share/man/man1/sporeling.1", "/usr/share/bash-completion/completions/sporeling")
    assert (system / "usr/lib/pkgconfig/sporeling.pc").read_text().startswith("prefix=/opt/sporeling\n")
    run(*inside(system), "dpkg", "--remove", "sporeling")
    assert not (system / "opt/sporeling").exists()
    assert not (system / "usr/bin/sporeling").is_symlink()
