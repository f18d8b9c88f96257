"""Small MindIR files, cut from the networks that scripts/export writes."""

from support import protobuf

GRAPH = 7
NODE, PARAMETER, OUTPUT = 1, 3, 6
NODE_INPUT, NODE_OUTPUT, TENSOR_NAME = 1, 2, 7
NODE_ESSENTIALS = (NODE_INPUT, NODE_OUTPUT, 4, 5)


def cuts(content):
    """The file, and for each node of its main graph one with only what that node needs."""
    yield content
    model = protobuf.parse(content)
    graph = protobuf.parse(protobuf.values(content, GRAPH)[0])
    names = {
        value: protobuf.values(value, NODE_OUTPUT if number == NODE else TENSOR_NAME)[0]
        for number, _, value in graph
        if number in (NODE, PARAMETER)
    }
    needs = {}
    for node in [value for number, _, value in graph if number == NODE]:
        inputs = protobuf.values(node, NODE_INPUT)
        needed = needs[names[node]] = {names[node], *inputs}.union(*(needs.get(each, ()) for each in inputs))
        kept = [
            (
                number,
                kind,
                protobuf.encode(each for each in protobuf.parse(value) if each[0] in NODE_ESSENTIALS)
                if number == NODE
                else value,
            )
            for number, kind, value in graph
            if number != OUTPUT and (number not in (NODE, PARAMETER) or names[value] in needed)
        ]
        kept.append((OUTPUT, protobuf.BYTES, protobuf.encode([(1, protobuf.BYTES, names[node])])))
        yield protobuf.encode(
            (number, kind, protobuf.encode(kept) if number == GRAPH else value) for number, kind, value in model
        )
