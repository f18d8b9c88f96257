"""What each target starts from. All of it is built here, or by the other tests."""

import gzip
import io
import json
import struct
import wave
from pathlib import Path

import numpy as np
from PIL import Image

from data.test_data_sources import RECORDS
from formats import test_ms_weights
from fuzz import mindir_seeds, onnx_seeds
from support import seeds

RELEASED = Path(__file__).parents[1] / "released/0.1.0"

CONFIG = """[common_quant_param]
quant_type={}
bit_num=8
min_quant_weight_size=0
skip_quant_node=a,b
debug_info_save_path=debug
[mixed_bit_weight_quant_param]
init_scale=0.02
[weight_quant_param]
per_channel=false
[dynamic_quant_param]
quant_strategy=ACWL
"""
CALIBRATION = """[data_preprocess_param]
calibrate_path=x:samples,y:more
calibrate_size=3
input_type=IMAGE
image_to_format=RGB
normalize_mean=[127.5, 127.5, 127.5]
normalize_std=[127.5, 127.5, 127.5]
resize_width=8
resize_height=8
resize_method=LINEAR
center_crop_width=4
center_crop_height=4
[full_quant_param]
activation_quant_method=KL
bias_correction=false
"""


def target_of(content):
    """Of a file that another test has built."""
    if content[4:8] in (b"TFL3", b"MSL2"):
        return "tflite" if content[4:8] == b"TFL3" else "ms"
    if content[:4] in (b"\xd8\x5e\x3a\x7f", b"\xd9\x5e\x3a\x7f"):
        return "encrypted"
    return "onnx" if content[:1] == b"\x08" else "ms_v0" if content[1:4] == bytes(3) else None


def texts(*contents):
    for content in contents:
        yield content.encode()
        yield content.replace("\n", "\r\n").encode("utf-8-sig")
    yield contents[0].encode("utf-16")


def written(write):
    file = io.BytesIO()
    write(file)
    return file.getvalue()


def arrays():
    for dtype in ("?", "b", "<u2", ">i4", "<f2", ">f8", "<U3", "S2"):
        for value in (np.ones((), dtype), np.ones((2, 3, 2), dtype), np.ones((2, 3), dtype).T):
            for version in ((1, 0), (3, 0)):
                yield written(
                    lambda file, value=value, version=version: np.lib.format.write_array(file, value, version)
                )


def compressed_weights():
    huffman, int8, int16, float32 = 7, 32, 33, 43
    for tensor in test_ms_weights.FORMS.values():
        kind = (
            huffman
            if test_ms_weights.HUFFMAN in tensor.fields
            else tensor.fields.get(test_ms_weights.COMPRESSION, (0, 0))[1]
        )
        yield (
            struct.pack("<4BH", kind, int8 if tensor.bits <= 8 else int16, tensor.bits, 1, tensor.value.size)
            + tensor.data
        )
    # Two symbols in 16 states. Any bits are a stream.
    for kind, dtype, meanings in ((3, float32, struct.pack("<2f", 0.5, -1)), (5, int8, struct.pack("<2i", 3, -4))):
        yield (
            struct.pack("<4BHHHI2I", kind, dtype, 8, 1, 20, 2, 4, 2, 10, 6)
            + meanings
            + bytes(range(100, 116))
            + b"\x20"
        )


def images():
    pixels = Image.fromarray(np.random.default_rng(0).integers(0, 256, (9, 6, 3), np.uint8))
    turned = Image.Exif()
    turned[0x112] = 6
    forms = [("PNG", mode, {}) for mode in ("RGB", "RGBA", "L", "LA", "P", "1", "I;16")]
    forms += [("JPEG", mode, {}) for mode in ("RGB", "L", "CMYK")]
    forms += [
        ("JPEG", "RGB", {"progressive": True}),
        ("JPEG", "RGB", {"exif": turned}),
        ("PNG", "RGB", {"exif": turned}),
    ]
    for form, mode, options in forms:
        image = pixels.convert("L").convert(mode) if mode == "I;16" else pixels.convert(mode)
        yield written(lambda file, image=image, form=form, options=options: image.save(file, form, **options))


def sound(file):
    with wave.open(file, "wb") as writer:
        writer.setparams((2, 2, 16000, 0, "NONE", ""))
        writer.writeframes(bytes(range(40)))


def annotations():
    part = {"bbox": [1, 1.5, 2, 3], "category_id": 1, "iscrowd": 0, "area": 6}
    more = {"id": 1, "image_id": 4, "keypoints": [1, 2, 3], "num_keypoints": 1, "caption": "é", "segments_info": [part]}
    outlines = ([[1, 2, 3, 4], [7, 8]], {"counts": [3, 4], "size": [8, 6]}, {"counts": "ab"})
    for outline in outlines:
        entries = [{"segmentation": outline, **part, **more, "iscrowd": int(isinstance(outline, dict))}] * 2
        categories = [{"id": 1, "name": "c", "isthing": 1}]
        yield json.dumps({"annotations": entries, "images": [{"id": 4, "file_name": "a"}], "categories": categories})


def data_seeds():
    box = "<bndbox><xmin>1</xmin><ymin>2.5</ymin><xmax>4</xmax><ymax>7</ymax></bndbox>"
    thing = f"<object><name>dog</name><difficult>1</difficult><truncated>0</truncated>{box}</object>"
    entry = {"source": "@/a", "usage": "train", "annotation": [{"name": "dog"}, {"name": "cat"}]}
    types = {"id": "int64", "tags": "string", "weight": "float32", "sizes": "int32", "flag": "bool"}
    row = json.dumps({"tags": ["é", "b"], "weight": 0.5, "sizes": [3, 4], "flag": 1})
    by_name = {"numRows": 2, "columns": {name: {"type": each, "rank": 1} for name, each in types.items()}}
    listed = {"columns": [{"name": name, "type": each, "shape": [2, -1]} for name, each in types.items()]}
    return {
        "mnist": [struct.pack(">2IB", 0x801, 1, 7) + b"\f" + struct.pack(">4I", 0x803, 1, 28, 28) + bytes(784)],
        "cifar": [bytes(3073), bytes(3074), bytes(2 * 3073)],
        "manifest": texts(f"{json.dumps(entry)}\n{json.dumps(entry | {'usage': 'eval'})}\n"),
        "coco": texts(*annotations()),
        "voc": texts(f"a\n\f<?xml version='1.0'?><annotation>{thing * 2}</annotation>"),
        "album": texts(*(f"{json.dumps(schema)}\f{row}" for schema in (by_name, listed))),
        "csv": texts('a,b,c\n"é, ""q""\nline",3,0.5\nplain,-4,1e3\n,,\n', "sep=,\na;b\n1;2\n"),
        "tf_record": [RECORDS, gzip.compress(RECORDS, mtime=0), RECORDS[12 : 12 + RECORDS[0]]],
        "speech_commands": [names + b"\f" + written(sound) for names in (b"", b"yes/a_nohash_0.wav\n")],
        "lines": texts("a 1 2.5\né -3 1e3\n", "2 2\na 1 2\nb 3 4\n", "one\n\n two"),
        "data_settings": texts(
            '{"seed": 1, "numParallelWorkers": 2, "opConnectorSize": 3, "monitorSamplingInterval": 4}'
        ),
        "image": images(),
    }


def write_seeds(built, mindir_folders, corpora, tries):
    """`built` has the files of the other tests. Each target gets a folder in `corpora`."""
    random = np.random.default_rng(0)
    exported = [path.read_bytes() for folder in mindir_folders for path in sorted(folder.glob("*.mindir"))]
    lists = {
        "onnx": onnx_seeds.models(tries),
        "mindir": (cut for content in exported if target_of(content) is None for cut in mindir_seeds.cuts(content)),
        "ms_weights": compressed_weights(),
        "checkpoint": [(RELEASED / "line.checkpoint").read_bytes()],
        "npy": arrays(),
        "config": texts(
            CONFIG.format("FULL_QUANT") + CALIBRATION, CONFIG.format("WEIGHT_QUANT"), CONFIG.format("DYNAMIC_QUANT")
        ),
        "expected_outputs": texts("y 2 1 1\n0.5\n"),
        "numbers": texts("# two rows\n1 0 1\n1e0\t+0 1.0\n", "-1 2.5 inf nan 127 18446744073709551615"),
        "calls": [random.bytes(128) for _ in range(16 * tries)],
        **data_seeds(),
    }
    for name, contents in lists.items():
        for content in contents:
            if len(content) <= seeds.LARGEST:
                seeds.save(corpora / name, content)
    for path in [*built.iterdir(), *RELEASED.iterdir()]:
        if name := target_of(content := path.read_bytes()):
            seeds.save(corpora / name, content)
