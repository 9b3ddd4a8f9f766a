"""Walks an application with pyatspi, as most agents' tools do: one line of JSON in, one out."""
import json
import sys
import time

import pyatspi


def describe(element, parent):
    interfaces = element.get_interfaces()
    node = {
        "parent": parent,
        "role": element.getRoleName(),
        "name": element.name,
        "states": [pyatspi.stateToString(state) for state in element.getState().getStates()],
    }
    if "Component" in interfaces:
        box = element.queryComponent().getExtents(pyatspi.DESKTOP_COORDS)
        node["box"] = {"x": box.x, "y": box.y, "width": box.width, "height": box.height}
    if "Text" in interfaces:
        node["text"] = element.queryText().getText(0, -1)
    if "Value" in interfaces:
        node["value"] = element.queryValue().currentValue
    return node


def walk(element, nodes, parent=None):
    index = len(nodes)
    nodes.append(describe(element, parent))
    yield nodes[index]
    for child in element:
        if child is not None:
            yield from walk(child, nodes, index)


for line in sys.stdin:
    request = json.loads(line)
    until = request.get("until")
    nodes = []

    began = time.perf_counter()
    application = next(each for each in pyatspi.Registry.getDesktop(0) if each.get_process_id() == request["pid"])
    for node in walk(application, nodes):
        if until and node["role"] in until["roles"] and set(until["states"]) <= set(node["states"]):
            break
    print(json.dumps({"milliseconds": (time.perf_counter() - began) * 1000, "nodes": nodes}), flush=True)
