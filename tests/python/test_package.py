"""The wheel, its stubs and its command."""

import tomllib

import sporeling
from support.installing import check_installed_package, new_environment
from support.package import CHECKOUT, python


def test_the_wheel_installs_into_a_new_environment(build_dir, tmp_path):
    (wheel,) = build_dir.glob("wheel/*.whl")
    check_installed_package(new_environment(tmp_path, wheel), tmp_path)


def test_the_versions_agree():
    assert tomllib.loads((CHECKOUT / "pyproject.toml").read_text())["project"]["version"] == sporeling.__version__


def test_the_stubs_are_up_to_date(tmp_path):
    python(CHECKOUT / "scripts/write_stubs.py", tmp_path)
    package = CHECKOUT / "python/sporeling"
    written, kept = (
        {path.relative_to(root): path.read_text() for path in root.rglob("*.pyi")} for root in (tmp_path, package)
    )
    assert written == kept, "run `make stubs`"


def test_a_type_checker_sees_the_types(tmp_path):
    (tmp_path / "user.py").write_text(
        "import sporeling\nfrom sporeling.dataset import vision\n"
        "sporeling.load('model.onnx', threads='2')  # type: ignore[arg-type]\n"
        "vision.Resize('large')  # type: ignore[arg-type]\n"
        "name: str = sporeling.load('model.onnx').inputs[0].name\n"
    )
    assert "Success" in python("-m", "mypy", "--strict", "user.py", cwd=tmp_path)
