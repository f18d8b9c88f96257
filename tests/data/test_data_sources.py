"""Sources with annotations, against MindSpore's own or against what was written."""

import csv
import gzip
import json
import struct
import wave
import zlib

import numpy as np
import pytest
from PIL import Image

RANDOM = np.random.default_rng(3)


def write(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


def picture(path):
    path.parent.mkdir(parents=True, exist_ok=True)
    Image.fromarray(RANDOM.integers(0, 256, (8, 6, 3), np.uint8)).save(path, "PNG")
    return str(path)


@pytest.mark.parametrize("classes", [{}, {"dog": 7}])
def test_manifest(classes, agree, ours, tmp_path):
    entries = [("train", ["dog"]), ("eval", ["eel"]), ("TRAIN", ["dog", "cat"]), ("train", ["cat"])]
    lines = [
        json.dumps(
            {"source": picture(tmp_path / f"{i}.png"), "usage": usage, "annotation": [{"name": n} for n in names]}
        )
        for i, (usage, names) in enumerate(entries)
    ]
    path = write(tmp_path / "list", "\n".join(lines))
    spelt = f"ds.ManifestDataset('{path}', shuffle=False, decode=True, class_indexing={classes or None})"
    agree("Manifest", [path, "train", classes], spelt)
    with pytest.raises(ValueError, match=r"line 2 .* is 'eval\.'"):
        ours("Manifest", [write(path, path.read_text().replace('"eval"', '"eval."')), "train", classes])


@pytest.mark.parametrize("task", ["Detection", "Stuff", "Keypoint", "Panoptic", "Captioning"])
def test_coco(task, agree, tmp_path):
    def annotation(number, image, crowd):
        part = {"bbox": [number, 1.5, 2, 3], "category_id": 1 + crowd, "iscrowd": crowd, "area": 6 + number}
        outline = {"counts": [3, 4, 5], "size": [8, 6]} if crowd else [[1, 2, 3, 4, 5, 6], [7, 8]]
        more = {
            "keypoints": [1, 2, number],
            "num_keypoints": 1,
            "caption": f"é {number}",
            "segments_info": [part, part],
        }
        return {"id": number, "image_id": image, "segmentation": outline, **part, **more}

    images = [{"id": i, "file_name": f"{i}.png"} for i in (9, 4, 5)]
    for image in images:
        picture(tmp_path / image["file_name"])
    categories = [{"id": i, "name": f"c{i}", "isthing": 1} for i in (1, 2)]
    annotations = [annotation(1, 4, 0), annotation(2, 9, 0), annotation(3, 4, 1)]
    path = write(
        tmp_path / "a.json", json.dumps({"annotations": annotations, "images": images, "categories": categories})
    )
    agree(
        "Coco", [tmp_path, path, task], f"ds.CocoDataset('{tmp_path}', '{path}', '{task}', shuffle=False, decode=True)"
    )


@pytest.mark.parametrize(("task", "classes"), [("Segmentation", {}), ("Detection", {}), ("Detection", {"cat": 4})])
def test_voc(task, classes, agree, tmp_path):
    box = "<bndbox><xmin>1</xmin><ymin>2.5</ymin><xmax>4</xmax><ymax>7</ymax></bndbox>"
    for name, objects in {"b": ["dog", "cat"], "a": ["dog"]}.items():
        picture(tmp_path / f"JPEGImages/{name}.jpg")
        picture(tmp_path / f"SegmentationClass/{name}.png")
        parts = (f"<object><name>{o}</name><difficult>{i}</difficult>{box}</object>" for i, o in enumerate(objects))
        write(tmp_path / f"Annotations/{name}.xml", f"<annotation>{''.join(parts)}</annotation>")
    for folder in ("Main", "Segmentation"):
        write(tmp_path / f"ImageSets/{folder}/train.txt", "b\na\n")
    spelt = f"ds.VOCDataset('{tmp_path}', '{task}', class_indexing={classes or None}, shuffle=False, decode=True)"
    agree("VOC", [tmp_path, task, classes], spelt)


@pytest.mark.parametrize("usage", ["train", "valid", "test", "all"])
def test_speech_commands(usage, agree, tmp_path):
    names = ["yes/ab_nohash_0.wav", "yes/cd_nohash_12.wav", "no/ab_nohash_1.wav", "_background_noise_/hum.wav"]
    for name in names:
        with wave.open(str(write(tmp_path / name, "")), "wb") as file:
            file.setparams((1, 2, 16000, 0, "NONE", ""))
            file.writeframes(RANDOM.bytes(40))
    write(tmp_path / "testing_list.txt", names[1] + "\n")
    write(tmp_path / "validation_list.txt", names[2] + "\n")
    arguments = f"'{tmp_path}', '{usage}', shuffle=False"
    others = "['sample_rate', 'label', 'speaker_id', 'utterance_number']"
    # MindSpore divides samples by 32767, and every other reader by 32768.
    spelt = f"ds.SpeechCommandsDataset({arguments}).map(lambda x: np.round(x * 32767) / 32768, 'waveform')"
    agree("SpeechCommands", [tmp_path, usage], f"{spelt}.project(['waveform', *{others}])")


def test_album(ours, tmp_path):
    image = picture(tmp_path / "a.png")
    write(tmp_path / "rows/12.JSON", json.dumps({"image": image, "tags": ["é", "b"], "weight": 0.5, "sizes": [3, 4]}))
    write(tmp_path / "rows/notes.txt", "")
    types = {"id": "int64", "image": "uint8", "tags": "string", "weight": "float32", "sizes": "int32", "more": "int32"}
    schema = write(tmp_path / "schema.json", json.dumps({"columns": {n: {"type": t} for n, t in types.items()}}))
    row = ours("Album", [tmp_path / "rows", schema, list(types)])
    assert [x.tolist() for x in row] == [12, np.asarray(Image.open(image)).tolist(), ["é", "b"], 0.5, [3, 4], []]


def field(number, content):
    assert len(content) < 128
    return bytes([number << 3 | 2, len(content)]) + content


def record(**features):
    def with_checksum(data):
        value = 0xFFFFFFFF
        for byte in data:
            value ^= byte
            for _ in range(8):
                value = value >> 1 ^ value % 2 * 0x82F63B78
        value ^= 0xFFFFFFFF
        return data + struct.pack("<I", ((value >> 15 | value << 17) + 0xA282EAD8) % 2**32)

    example = field(1, b"".join(field(1, field(1, name.encode()) + field(2, each)) for name, each in features.items()))
    return with_checksum(struct.pack("<Q", len(example))) + with_checksum(example)


RECORDS = b"".join(
    record(
        name=field(1, field(1, b"row %d" % i)),
        x=field(2, field(1, struct.pack("<4f", i, 2, 3, 4.5))),
        y=field(3, field(1, bytes([i, 100])) if i else b"\x08\x07\x08\x09"),
    )
    for i in range(3)
)


@pytest.mark.parametrize(("compression", "pack"), [("", bytes), ("GZIP", gzip.compress), ("ZLIB", zlib.compress)])
@pytest.mark.parametrize("has_schema", [False, True])
def test_tf_record(has_schema, compression, pack, agree, tmp_path):
    files = [str(write(tmp_path / name, pack(RECORDS))) for name in "ab"]
    columns = {"name": {"type": "string", "rank": 0}, "x": {"type": "float32", "rank": 2, "shape": [2, -1]}}
    columns["y"] = {"type": "int32", "rank": 1}
    schema = str(write(tmp_path / "schema.json", json.dumps({"columns": columns}))) if has_schema else ""
    names = ["y", "name", "x"]
    plain = [str(write(tmp_path / "plain", RECORDS * 2))]
    agree(
        "TFRecord",
        [files, schema, names, compression],
        f"ds.TFRecordDataset({plain}, {schema or None!r}, {names}, shuffle=False)",
    )


@pytest.mark.parametrize(
    ("content", "compression", "message"),
    [
        (RECORDS[:-3], "", "is cut off"),
        (RECORDS[:-6] + b"\xff" + RECORDS[-5:], "", "row 3: its checksum is wrong"),
        (gzip.compress(RECORDS), "", "or is compressed"),
        (gzip.compress(RECORDS)[:-20], "GZIP", "is cut off"),
        (record(x=b"\x12\x7f"), "", "not an Example"),
    ],
    ids=range(5),
)
def test_a_damaged_tf_record_is_named(content, compression, message, ours, tmp_path):
    with pytest.raises(ValueError, match=message):
        ours("TFRecord", [[write(tmp_path / "a", content)], "", [], compression])


TABLE = [["name", "count", "weight"], ['é, "q"\nsecond line', 3, 0.5], ["plain", -4, 1000.0]]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("delimiter", ",;\t")
def test_text_reads_the_same_however_it_was_saved(encoding, ending, delimiter, ours, tmp_path):
    path = tmp_path / "a.csv"
    with path.open("w", encoding=encoding, newline=ending) as file:
        csv.writer(file, delimiter=delimiter, lineterminator="\n").writerows([*([*row, ""] for row in TABLE), [""] * 4])
    assert [x.item() for x in ours("CSV", [[path], delimiter, ["", 0, 0.0], []])] == TABLE[1] + TABLE[2]
    path.write_text(f"one{delimiter} é\n\n \n two", encoding=encoding, newline=ending)
    assert [x.item() for x in ours("TextFile", [[path]])] == [f"one{delimiter} é", " two"]


def test_csv_agrees_with_mindspore(agree, tmp_path):
    path = str(write(tmp_path / "a.csv", '"a,""b",1,2.5\n,-2,1e3\n'))
    spelt = f"ds.CSVDataset('{path}', ',', ['', 0, 0.0], ['s', 'i', 'f'], shuffle=False)"
    agree("CSV", [[path], ",", ["", 0, 0.0], ["s", "i", "f"]], spelt)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"a,b\n1,caf\xe9\n", "line 2 of .* is not UTF-8"),
        (b"a;b\n1;2\n", "delimiter may be another"),
        (b'a,b\n1,"2\n3,4\n', "never closed"),
        (b"a,b\n1,2\n3\n", "row 2: it has 1 fields, not 2"),
        (b'a,b\n"1,5",2\n', "row 1: a: '1,5' is not a number"),
        (b"a,a\n1,2\n", "'a'"),
    ],
)
def test_an_ambiguous_csv_is_explained(content, message, ours, tmp_path):
    with pytest.raises(ValueError, match=message):
        ours("CSV", [[write(tmp_path / "a.csv", content)], ",", [0.0, ""], []])
