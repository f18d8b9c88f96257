"""What the CPU under the tests can do."""

from pathlib import Path

FLAGS_NEEDED = {
    "baseline": set(),
    "avx2": {"avx2", "fma", "f16c", "bmi2"},
    "avx512": {"avx512f", "avx512vl", "avx512dq", "avx512bw"},
}
DOT_FLAGS_NEEDED = {"avx2vnni": {"avx2", "avx_vnni"}, "avx512vnni": {"avx512bw", "avx512_vnni"}}


def _supported(levels):
    flags = set(Path("/proc/cpuinfo").read_text().split())
    return [name for name, needed in levels.items() if needed <= flags]


def instruction_sets():
    """The values of SPORELING_MAX_ISA that this machine has float kernels for, narrowest first."""
    return _supported(FLAGS_NEEDED)


def integer_instruction_sets():
    return _supported(FLAGS_NEEDED | DOT_FLAGS_NEEDED)
