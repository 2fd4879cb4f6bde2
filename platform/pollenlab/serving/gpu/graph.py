"""Read the `.xml` and `.bin` files of an OpenVINO graph, without OpenVINO."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self
from xml.etree import ElementTree

import numpy as np
from numpy.typing import NDArray

DTYPES = {
    "boolean": "bool",
    **{f"f{bits}": f"float{bits}" for bits in (16, 32, 64)},
    **{f"i{bits}": f"int{bits}" for bits in (8, 16, 32, 64)},
    **{f"u{bits}": f"uint{bits}" for bits in (8, 16, 32, 64)},
}
"""NumPy's name for each element type."""


@dataclass(frozen=True)
class Node:
    """One operation of a graph.

    Attributes:
        id: Identifies the node, and its first output.
        operation: The operation's type and version, such as "Add-1".
        attributes: The operation's attributes, as stored.
        input_ids: The node that produces each input.
    """

    id: str
    operation: str
    attributes: dict[str, str]
    input_ids: list[str]

    def get_flag(self, name: str) -> bool:
        """Return the Boolean attribute `name`."""
        return self.attributes[name] == "true"

    def get_integers(self, name: str) -> list[int]:
        """Return the attribute `name`, which is a comma-separated list."""
        return [int(value) for value in self.attributes[name].replace(",", " ").split()]

    def check_attributes(self, **expected_values: str) -> None:
        """Raise `NotImplementedError` if an attribute is set to another than its expected value."""
        for name, expected in expected_values.items():
            if (actual := self.attributes.get(name, expected)).lower() != expected:
                raise NotImplementedError(f"{self.operation} with {name}={actual} is unsupported")


@dataclass(frozen=True)
class Graph:
    """A graph with one input and one output.

    Attributes:
        input_id: The node that stands for the input.
        input_shape: The input's shape, with None for a dynamic dimension.
        output_id: The node that produces the output.
        constants: The value of each constant node, by id.
        nodes: All other nodes, in topological order.
    """

    input_id: str
    input_shape: tuple[int | None, ...]
    output_id: str
    constants: dict[str, NDArray[Any]]
    nodes: list[Node]

    @classmethod
    def load(cls, graph_path: Path) -> Self:
        """Read `graph_path` (`.xml`), and the weights in the `.bin` file of the same stem.

        Raises:
            NotImplementedError: The graph uses the second output of a node.
        """
        nodes = _read_nodes(ElementTree.parse(graph_path).getroot())
        weights = graph_path.with_suffix(".bin").read_bytes()
        [parameter] = [node for node in nodes if node.operation == "Parameter-1"]
        [result] = [node for node in nodes if node.operation == "Result-1"]
        constants = {
            node.id: _read_constant(node, weights) for node in nodes if node.operation == "Const-1"
        }
        dimensions = parameter.attributes["shape"].replace(",", " ").split()
        return cls(
            input_id=parameter.id,
            input_shape=tuple(int(size) if size.isdecimal() else None for size in dimensions),
            output_id=result.input_ids[0],
            constants=constants,
            nodes=[node for node in nodes if node.input_ids and node is not result],
        )


def _read_nodes(root: ElementTree.Element) -> list[Node]:
    layers = {layer.attrib["id"]: layer for layer in root.iterfind("layers/layer")}
    source_ids = {}
    for edge in (element.attrib for element in root.iterfind("edges/edge")):
        source = layers[edge["from-layer"]]
        if edge["from-port"] != source.findall("output/port")[0].attrib["id"]:
            raise NotImplementedError(f"{source.attrib['type']} has several outputs")
        source_ids[edge["to-layer"], edge["to-port"]] = edge["from-layer"]
    return [
        Node(
            id=layer_id,
            operation=f"{layer.attrib['type']}-{layer.attrib['version'].removeprefix('opset')}",
            attributes={} if (data := layer.find("data")) is None else data.attrib,
            input_ids=[
                source_ids[layer_id, port.attrib["id"]] for port in layer.iterfind("input/port")
            ],
        )
        for layer_id, layer in layers.items()
    ]


def _read_constant(node: Node, weights: bytes) -> NDArray[Any]:
    start = int(node.attributes["offset"])
    buffer = memoryview(weights)[start : start + int(node.attributes["size"])]
    values = np.frombuffer(buffer, DTYPES[node.attributes["element_type"]])
    return values.reshape(node.get_integers("shape"))
