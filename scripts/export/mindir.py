"""Exports networks with MindSpore: NAME.mindir, and NAME.npz with inputs and MindSpore's own results.

Usage: python -m scripts.export.mindir FOLDER
"""

import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import mindspore as ms
import numpy as np
from mindspore import Tensor, nn, ops

KEY = b"0123456789ABCDEF"
RANDOM = np.random.default_rng(0)


def floats(*shape: int) -> Any:
    return RANDOM.standard_normal(shape, np.float32)


def ids(limit: int, *shape: int) -> Any:
    return RANDOM.integers(limit, size=shape, dtype=np.int32)


class Residual(nn.Cell):
    def __init__(self) -> None:
        super().__init__()
        self.stem = nn.SequentialCell(nn.Conv2d(3, 16, 3, 2), nn.BatchNorm2d(16), nn.ReLU(), nn.MaxPool2d(3, 2, "same"))
        self.block = nn.SequentialCell(
            nn.Conv2d(16, 32, 1, has_bias=True),
            nn.ReLU6(),
            nn.Conv2d(32, 32, 3, pad_mode="pad", padding=2, dilation=2, group=32),
            nn.HSwish(),
            nn.Conv2d(32, 16, 1, group=2),
        )
        self.gate = nn.SequentialCell(nn.AdaptiveAvgPool2d(1), nn.Conv2d(16, 16, 1), nn.HSigmoid())
        self.head = nn.SequentialCell(nn.AvgPool2d(2, 2), nn.Flatten(), nn.Dropout(p=0.5), nn.Dense(256, 10))

    def construct(self, x: Tensor) -> Tensor:
        x = self.stem(x)
        return ops.softmax(self.head(x + self.block(x) * self.gate(x)))


class Segmenter(nn.Cell):
    def __init__(self) -> None:
        super().__init__()
        self.down = nn.SequentialCell(nn.Conv2d(3, 8, 3, 2), nn.GroupNorm(2, 8), nn.PReLU(8))
        self.up = nn.SequentialCell(nn.Conv2dTranspose(8, 4, 3, 2), nn.LeakyReLU(0.1))
        self.last = nn.Conv2dTranspose(12, 3, 4, 2, pad_mode="pad", padding=1, has_bias=True)

    def construct(self, x: Tensor) -> tuple[Tensor, Tensor]:
        low = self.down(x)
        wide = ops.interpolate(low, size=(12, 10), mode="bilinear")
        scores = self.last(ops.cat((self.up(low), wide), 1))
        return scores, scores.argmax(1)


class Recurrent(nn.Cell):
    def __init__(self, layer: nn.Cell, width: int) -> None:
        super().__init__()
        self.embedding, self.layer, self.head = nn.Embedding(50, 8), layer, nn.Dense(width, 3)

    def construct(self, tokens: Tensor) -> Tensor:
        return self.head(self.layer(self.embedding(tokens))[0])


class Encoder(nn.Cell):
    def __init__(self) -> None:
        super().__init__()
        self.embedding = nn.Embedding(50, 32)
        layer = nn.TransformerEncoderLayer(32, 4, 64, dropout=0.0, activation="gelu", batch_first=True)
        self.layers = nn.TransformerEncoder(layer, 2)

    def construct(self, tokens: Tensor) -> Tensor:
        return self.layers(self.embedding(tokens), src_key_padding_mask=tokens == 0)


class Recommender(nn.Cell):
    """A factorization machine beside a deep part."""

    def __init__(self) -> None:
        super().__init__()
        self.factors = nn.Embedding(100, 4)
        self.deep = nn.SequentialCell(nn.Dense(24, 8), nn.Tanh(), nn.Dense(8, 1))

    def construct(self, features: Tensor, weights: Tensor) -> Tensor:
        v = self.factors(features) * weights.expand_dims(2)
        pairs = (ops.square(v.sum(1)) - ops.square(v).sum(1)).sum(1, keepdims=True)
        return ops.sigmoid(0.5 * pairs + self.deep(v.reshape(-1, 24)))


class Branches(nn.Cell):
    def construct(self, x: Tensor, count: Tensor) -> tuple[Tensor, Tensor]:
        while count > 0:
            x = x - 1 if x.sum() > 0 else x * -2
            count = count - 1
        return x[:, 1:] + 1, count


class Function(nn.Cell):
    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__()
        self.function = function

    def construct(self, x: Tensor, y: Tensor) -> Any:
        return self.function(x, y)


def arithmetic(x: Tensor, y: Tensor) -> Any:
    unit, size = ops.tanh(x), ops.abs(y) + 1
    return (
        *(ops.acos(unit), ops.asin(unit), ops.atan(x), ops.tan(unit), ops.sin(x), ops.cos(x), ops.sinh(x), ops.cosh(x)),
        *(ops.ceil(x), ops.floor(x), ops.round(x * 3), ops.sign(x), ops.erf(x), ops.exp(x), -x, ops.reciprocal(size)),
        *(ops.log(size), ops.log1p(size), ops.sqrt(size), ops.rsqrt(size), size**x, x / size, x // size, x % size),
        *(ops.maximum(x, y), ops.minimum(x, y), ops.addn([x, y, x]), ops.clamp(x, -0.5, 0.3), ops.Mod()(x, size)),
        *(ops.elu(x), ops.selu(x), ops.silu(x), ops.mish(x), ops.softsign(x), ops.Softplus()(x), ops.GeLU()(x)),
        *(ops.logical_and(x > y, x <= 1), ops.logical_or(x < y, x >= 1), ops.logical_not(x == y), x != y),
        *(ops.isnan(x), ops.isfinite(x), (x * 4).astype(ms.int32), ops.SquaredDifference()(x, y), ops.glu(x, 1)),
    )


def reductions(x: Tensor, y: Tensor) -> Any:
    return (
        *(x.mean((1, 2)), x.amax(1), x.amin(-1, True), x.prod(0), x.sum(), (x > y).all(1), (x > y).any(2)),
        *(*ops.max(x, 1), *ops.min(x, -1, True), ops.Argmin(1)(x), *ops.topk(x, 2), ops.cumsum(x, 2)),
        *(ops.log_softmax(x, 1), ops.L2Normalize(1)(x), ops.LRN(1, 2.0, 0.3, 0.75)(x), ops.bmm(x, y.swapaxes(2, 3))),
    )


def movement(x: Tensor, y: Tensor) -> Any:
    places = (ops.abs(y) > 0.5).astype(ms.int32)
    rows = places[0, 0, :2, :2] + Tensor([[0, 0], [0, 2]], ms.int32)
    return (
        *(x.transpose(3, 0, 2, 1), x[1, ::-1, None, 1:5:2], x[..., 1], ops.slice(x, (0, 1, 2, 0), (1, -1, 2, 3))),
        *(ops.stack([x, y], 2), *ops.unstack(x, 0), *ops.split(x, 2, 1), ops.tile(x, (2, 1, 1, 2)), x[:1].squeeze(0)),
        *(ops.broadcast_to(x[:, :1], (2, 3, 6, 6)), ops.flip(x, (1, 3)), ops.triu(x, 1), ops.tril(x)),
        *(
            ops.pad(x, (1, 2, 0, 1), value=3.0),
            ops.pad(x, (1, 2, 2, 1), "reflect"),
            ops.pad(x, (1, 0, 0, 2), "replicate"),
        ),
        *(ops.Pad(((0, 0), (1, 0), (0, 2), (1, 1)))(x), ops.DepthToSpace(2)(x), ops.SpaceToDepth(2)(x)),
        *(ops.gather(x, rows, 2), ops.gather_elements(x, 3, places), ops.gather_nd(x, rows), ops.one_hot(rows, 4)),
        *(ops.tensor_scatter_add(x, rows, y[0, :2]), ops.TensorScatterUpdate()(x, rows, y[0, :2])),
        *(ops.scatter_nd(rows, y[0, :2], (2, 4, 6, 6)), ops.where(x > y, x, y), ops.masked_fill(x, y > 0, 2.0)),
        *(ops.zeros_like(x) + y, ops.ones_like(x) + y, ops.unsorted_segment_sum(x, rows[0], 3)),
        *(ops.ResizeNearestNeighbor((9, 4))(x), ops.interpolate(x, (8, 9), mode="bilinear", align_corners=True)),
        *(
            ops.interpolate(x, (8, 12), mode="bicubic"),
            ops.adaptive_avg_pool2d(x, (4, 5)),
            ops.AvgPool(3, 2, "same")(x),
        ),
    )


def networks() -> Iterator[tuple[str, nn.Cell, list[list[Any]]]]:
    """Each with one or more sets of inputs."""
    yield "cnn", Residual(), [[floats(2, 3, 32, 32)]]
    yield "segmenter", Segmenter(), [[floats(1, 3, 12, 10)]]
    yield "lstm", Recurrent(nn.LSTM(8, 16, 2, batch_first=True, bidirectional=True), 32), [[ids(50, 2, 7)]]
    yield "gru", Recurrent(nn.GRU(8, 16, batch_first=True), 16), [[ids(50, 2, 7)]]
    yield "transformer", Encoder(), [[np.array([[4, 9, 21, 7, 0, 0], [3, 3, 48, 1, 12, 0]], np.int32)]]
    yield "recommender", Recommender(), [[ids(100, 5, 6), floats(5, 6)]]
    yield "branches", Branches(), [[floats(2, 3), np.int32(count)] for count in (5, 0, 2)]
    yield "any_batch", Residual(), [[floats(batch, 3, 32, 32)] for batch in (1, 3)]
    for function in (arithmetic, reductions, movement):
        yield function.__name__, Function(function), [[floats(2, 4, 6, 6), floats(2, 4, 6, 6)]]


def export(network: nn.Cell, inputs: list[Tensor], path: Path, **options: Any) -> None:
    ms.export(network, *inputs, file_name=str(path), file_format="MINDIR", **options)


def export_other_forms(network: nn.Cell, inputs: list[Tensor], folder: Path) -> None:
    for mode in ("GCM", "CBC"):
        export(network, inputs, folder / f"cnn_{mode}", enc_key=KEY, enc_mode=f"AES-{mode}")
    # The exporter moves the weights out once they pass this many KiB, which is normally a GiB.
    ms.train.serialization.TOTAL_SAVE = 8
    export(network, inputs, folder / "external")
    export(network, inputs, folder / "external_GCM", enc_key=KEY, enc_mode="AES-GCM")
    ms.train.serialization.TOTAL_SAVE = 1 << 20


def main(folder: Path) -> None:
    ms.set_context(mode=ms.GRAPH_MODE)
    ms.set_device("CPU")
    for name, network, input_sets in networks():
        network.set_train(False)
        for weight in network.get_parameters():
            values = floats(*weight.shape) * 0.3
            weight.set_data(Tensor(np.abs(values) + 0.5 if "variance" in weight.name else values))
        arrays: dict[str, Any] = {}
        for index, inputs in enumerate(input_sets):
            results = network(*map(Tensor, inputs))
            arrays |= {f"{index}/input/{k}": each for k, each in enumerate(inputs)}
            for k, each in enumerate(results if isinstance(results, tuple) else [results]):
                arrays[f"{index}/output/{k}"] = each.asnumpy()
        np.savez(folder / name, **arrays)
        examples = [Tensor(each) for each in input_sets[0]]
        if name == "any_batch":
            examples = [Tensor(shape=(None, 3, 32, 32), dtype=ms.float32)]
        export(network, examples, folder / name)
        if name == "cnn":
            export_other_forms(network, examples, folder)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
