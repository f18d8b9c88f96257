"""What the CPU under the tests can do."""

from pathlib import Path

FLAGS_NEEDED = {
    "baseline": set(),
    "avx2": {"avx2", "fma", "f16c", "bmi2"},
    "avx512": {"avx512f", "avx512vl", "avx512dq", "avx512bw"},
}


def instruction_sets():
    """The values of SPORELING_MAX_ISA that this machine has, narrowest first."""
    flags = set(Path("/proc/cpuinfo").read_text().split())
    return [name for name, needed in FLAGS_NEEDED.items() if needed <= flags]
