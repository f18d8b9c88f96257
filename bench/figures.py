"""What the benchmark measures, against which peers, and the lead that the project aims for."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal

from bench.engines import OURS_IN_FLOAT, OURS_ON_CPU

PEERS = ("onnxruntime", "openvino")
THROUGHPUT_BATCH = 16

# ONNX Runtime has no such switch, and it does not reach the fully connected layers that OpenVINO leaves to MLAS.
AVX2_ONLY = {"SPORELING_MAX_ISA": "avx2", "ONEDNN_MAX_CPU_ISA": "AVX2"}
WITHOUT_VNNI = {"avx2": "The same with AVX2 only", "avx512": "The same with AVX-512 but no VNNI"}


@dataclass(frozen=True)
class Figure:
    """Every quantity is a cost, so the best peer's over ours is above 1 when we are ahead."""

    name: str
    title: str
    target: float | None
    threads: int
    quantity: Literal["latency", "falling asleep", "first result", "memory", "decoding", "serving"] = "latency"
    peers: Sequence[str] = PEERS
    batch: int = 1
    environment: Mapping[str, str] = field(default_factory=dict)
    reduced: bool = False
    """We may use bf16, and the peers their default precision."""
    quantized: bool = False
    """The engines run the QDQ file that `sporeling convert` makes, or a corpus model that is int8 already."""
    on_gpu: bool = False
    """We run on the first OpenCL device."""
    only: str = ""
    """How the names of the models that it suits begin."""

    @property
    def heading(self) -> str:
        return f"{self.title}, {self.threads} thread{'' if self.threads == 1 else 's'}"

    @property
    def approximates(self) -> bool:
        return self.reduced or self.quantized

    @property
    def unit(self) -> str:
        units = {"memory": "MiB", "decoding": "ms a token", "serving": "ms a request"}
        return units.get(self.quantity, "ms" if self.batch == 1 else "ms a batch")


def all_figures(thread_counts: Sequence[int]) -> list[Figure]:
    """Plain latency and serving are measured at each thread count, idling at the largest, and the rest at the first."""
    first = thread_counts[0]
    return [
        *(Figure("latency", "Latency", 1.3, threads) for threads in thread_counts),
        Figure("avx2", "Latency with AVX2 only", 1.15, first, peers=("openvino",), environment=AVX2_ONLY),
        Figure("mobile", "Latency against ncnn and MNN", 1.1, first, peers=("ncnn", "mnn")),
        Figure("litert", "Latency against LiteRT", None, first, peers=("litert",)),
        Figure("lite", "Latency against MindSpore Lite", None, first, peers=("lite",)),
        Figure("reduced", "Latency at reduced precision", None, first, peers=("openvino",), reduced=True),
        *(Figure("int8", "Latency in int8", 1.15, threads, quantized=True) for threads in thread_counts),
        Figure("int8-gain", "Our int8 against our fp32", 2, first, peers=(OURS_IN_FLOAT,), quantized=True),
        *(
            Figure(
                f"int8-{name}",
                title,
                1,
                first,
                peers=(OURS_IN_FLOAT,),
                environment={"SPORELING_MAX_ISA": name},
                quantized=True,
            )
            for name, title in WITHOUT_VNNI.items()
        ),
        Figure("throughput", f"Throughput at batch {THROUGHPUT_BATCH}", 1.15, first, batch=THROUGHPUT_BATCH),
        *(Figure("serving", "Serving many callers", 1.2, threads, "serving") for threads in thread_counts),
        Figure("start", "From opening the file to the first result", 2, first, "first result"),
        Figure("memory", "Peak memory", 1.3, first, "memory"),
        Figure("idle", "From a run's end until the threads sleep", None, max(thread_counts), "falling asleep"),
    ]


def gpu_figures(threads: int) -> list[Figure]:
    """The second's target is for a real GPU."""
    return [
        Figure("latency", "Latency on OpenCL", 1, threads, peers=("opencv",), on_gpu=True),
        Figure("gpu-gain", "Our GPU against our CPU", 10, threads, peers=(OURS_ON_CPU,), on_gpu=True, only="resnet50"),
    ]


def figures_for(model_set: str, thread_counts: Sequence[int]) -> list[Figure]:
    """The sets that show breadth race only the runtime whose format they are in."""
    if model_set == "corpus-tflite":
        return [Figure("latency", "Latency against LiteRT", 1, n, peers=("litert",)) for n in thread_counts]
    if model_set == "corpus-int8":
        return [
            Figure("latency", "Latency against LiteRT", 1.2, n, peers=("litert",), quantized=True)
            for n in thread_counts
        ]
    if model_set not in ("corpus-onnx", "hub-transformers"):
        return all_figures(thread_counts)
    peers = ("onnxruntime",)
    figures = [Figure("latency", "Latency against ONNX Runtime", 1, n, peers=peers) for n in thread_counts]
    if model_set == "hub-transformers":
        figures += [Figure("decoding", "Decoding", 1, n, "decoding", peers, only="gpt2") for n in thread_counts]
    return figures
