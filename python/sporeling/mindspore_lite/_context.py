from dataclasses import dataclass, field

from sporeling import _core


@dataclass(slots=True)
class _Cpu:
    precision_mode: str = "enforce_fp32"
    thread_num: int = 0
    inter_op_parallel_num: int = 0
    thread_affinity_mode: int = 0
    thread_affinity_core_list: list[int] = field(default_factory=list)


@dataclass(slots=True)
class _Gpu:
    precision_mode: str = "enforce_fp32"
    device_id: int = 0
    rank_id: int = 0
    group_size: int = 1


@dataclass(slots=True)
class _Ascend:
    precision_mode: str = "enforce_fp16"
    device_id: int = 0
    rank_id: int = 0
    provider: str = ""


@dataclass(slots=True)
class _Parallel:
    workers_num: int = 0
    config_info: dict[str, dict[str, str]] = field(default_factory=dict)
    config_path: str = ""
    device_ids: list[int] = field(default_factory=list)


@dataclass(slots=True)
class Context:
    """Its settings are checked when a model is built. Every target has the CPU behind it, to fall back on."""

    target: list[str] = field(default_factory=lambda: ["cpu"])
    cpu: _Cpu = field(default_factory=_Cpu)
    gpu: _Gpu = field(default_factory=_Gpu)
    ascend: _Ascend = field(default_factory=_Ascend)
    parallel: _Parallel = field(default_factory=_Parallel)
    group_info_file: str = ""

    def _native(self) -> _core.Context:
        if not {name.lower() for name in self.target} <= {"cpu", "gpu", "ascend"}:
            raise ValueError(f"the target is {self.target}, and must be a list of 'cpu', 'gpu' and 'ascend'")
        cpu, gpu = self.cpu, self.gpu
        if cpu.precision_mode not in ("enforce_fp32", "preferred_fp16"):
            raise ValueError(
                f"precision_mode is {cpu.precision_mode!r}, and must be 'enforce_fp32' or 'preferred_fp16'"
            )
        is_reduced = cpu.precision_mode == "preferred_fp16"
        context = _core.Context(cpu.thread_num, is_reduced, cpu.thread_affinity_mode, cpu.thread_affinity_core_list)
        if "gpu" in map(str.lower, self.target):
            context.prefer_gpu(max(gpu.device_id, 0), gpu.precision_mode == "preferred_fp16", keeps_cpu=True)
        return context
