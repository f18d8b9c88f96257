"""Protocol Buffers without a schema. A message is a list of (number, kind, value), with bytes or an integer."""

VARINT, FIXED64, BYTES, FIXED32 = 0, 1, 2, 5


def _varint(content, at):
    value = shift = 0
    while True:
        value |= (content[at] & 127) << shift
        at, shift = at + 1, shift + 7
        if content[at - 1] < 128:
            return value, at


def _encoded_varint(value):
    return bytes([value]) if value < 128 else bytes([value & 127 | 128]) + _encoded_varint(value >> 7)


def parse(content):
    fields, at = [], 0
    while at < len(content):
        key, at = _varint(content, at)
        if key % 8 == VARINT:
            value, at = _varint(content, at)
        else:
            size, at = _varint(content, at) if key % 8 == BYTES else (8 if key % 8 == FIXED64 else 4, at)
            value, at = content[at : at + size], at + size
        fields.append((key >> 3, key % 8, value))
    return fields


def encode(fields):
    parts = []
    for number, kind, value in fields:
        length = _encoded_varint(len(value)) if kind == BYTES else b""
        parts += [_encoded_varint(number << 3 | kind), length, _encoded_varint(value) if kind == VARINT else value]
    return b"".join(parts)


def values(content, number):
    return [value for each, _, value in parse(content) if each == number]
