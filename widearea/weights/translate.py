"""An OpenVINO graph as a torch module, so that the retail encoders run on a GPU with the same weights."""

import operator
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import openvino as ov
import torch
from torch import fx, nn
from torch.nn import functional

from widearea.errors import InputError
from widearea.weights.ir import read_graph

ELEMENTWISE: dict[str, Callable[..., Any]] = {
    "Add": operator.add,
    "Subtract": operator.sub,
    "Multiply": operator.mul,
    "Relu": torch.relu,
    "Sigmoid": torch.sigmoid,
}


def translate(xml_path: str | Path) -> nn.Module:
    """The graph's first output as a function of its input, for any batch size."""
    model = read_graph(xml_path)
    model.reshape([1, *model.input().partial_shape[1:]])
    translation = Translation()
    for operation in model.get_ordered_ops():
        try:
            translation.add(operation)
        except NotImplementedError as error:
            raise InputError(
                f"{xml_path} uses {operation.get_type_name()} in a way that only OpenVINO runs: use --device cpu"
            ) from error
    translation.graph.output(translation.tensor(model.get_results()[0].input_value(0)))
    return fx.GraphModule(translation.parts, translation.graph).eval().requires_grad_(False)


class Translation:
    """Builds a torch graph one OpenVINO operation at a time, from a graph whose shapes are those of one picture."""

    def __init__(self) -> None:
        self.graph = fx.Graph()
        self.parts = nn.Module()
        self.nodes: dict[str, fx.Node] = {}

    def add(self, operation: ov.Node) -> None:
        # Constants are read where they are used. Integers only work out shapes, which are already known.
        is_integer = operation.get_output_element_type(0).is_integral()
        if not (is_integer or _constant(operation.output(0)) is not None or operation.get_type_name() == "Result"):
            self.nodes[operation.get_name()] = self._node(operation)

    def tensor(self, output: ov.Output) -> fx.Node:
        name = output.get_node().get_name()
        if name not in self.nodes:
            self.parts.register_buffer(name, _weights(output))
            self.nodes[name] = self.graph.get_attr(name)
        return self.nodes[name]

    def _node(self, operation: ov.Node) -> fx.Node:
        kind, settings, inputs = operation.get_type_name(), operation.get_attributes(), operation.input_values()
        call = self.graph.call_function
        if kind == "Parameter":
            return self.graph.placeholder("pictures")
        if kind in ELEMENTWISE:
            return call(ELEMENTWISE[kind], tuple(map(self.tensor, inputs)))
        source = self.tensor(inputs[0])
        match kind:
            case "Convolution" | "GroupConvolution":
                return self._layer(operation, _convolution(operation), source)
            case "MaxPool" | "AvgPool":
                return self._layer(operation, _pooling(kind, settings), source)
            case "Gather":
                _require(_integers(inputs[2]) == [1] and len(inputs[1].shape) == 1)
                return call(pick_channels, (source, _integers(inputs[1])))
            case "MatMul":
                _require(settings["transpose_b"] and not settings["transpose_a"])
                return call(functional.linear, (source, self.tensor(inputs[1])))
            case "MVN":
                _require(settings["normalize_variance"] and settings["eps_mode"] == "INSIDE_SQRT")
                return call(standardise, (source, _integers(inputs[1]), settings["eps"]))
            case "PRelu":
                return call(functional.leaky_relu, (source, _only(_weights(inputs[1]))))
            case "ReduceMean":
                return call(torch.mean, (source, _integers(inputs[1]), settings["keep_dims"]))
            case "Reshape":
                batch, *shape = operation.output(0).shape
                _require(batch == 1)
                return call(torch.reshape, (source, (-1, *shape)))
        raise NotImplementedError

    def _layer(self, operation: ov.Node, layer: nn.Module, source: fx.Node) -> fx.Node:
        self.parts.add_module(operation.get_name(), layer)
        return self.graph.call_module(operation.get_name(), (source,))


def pick_channels(values: torch.Tensor, channels: list[int]) -> torch.Tensor:
    return values[:, channels]


def standardise(values: torch.Tensor, axes: list[int], epsilon: float) -> torch.Tensor:
    """Works in single precision: in half, large variances overflow and small ones vanish."""
    wide = values.float()
    variance, mean = torch.var_mean(wide, axes, correction=0, keepdim=True)
    return ((wide - mean) * torch.rsqrt(variance + epsilon)).to(values.dtype)


def _convolution(operation: ov.Node) -> nn.Conv2d:
    settings, weights = operation.get_attributes(), _weights(operation.input_value(1))
    _require(len(settings["strides"]) == 2)
    groups = len(weights) if operation.get_type_name() == "GroupConvolution" else 1
    weights = weights.reshape(-1, *weights.shape[-3:])
    outputs, inputs, height, width = weights.shape
    geometry = (height, width), settings["strides"], _padding(settings), settings["dilations"]
    layer = nn.Conv2d(inputs * groups, outputs, *geometry, groups=groups, bias=False, device="meta")
    layer.weight = nn.Parameter(weights)
    return layer


def _pooling(kind: str, settings: dict[str, Any]) -> nn.Module:
    geometry = settings["kernel"], settings["strides"], _padding(settings)
    ceiling = settings["rounding_type"] != "floor"
    if kind == "MaxPool":
        return nn.MaxPool2d(*geometry, dilation=settings.get("dilations", 1), ceil_mode=ceiling)
    return nn.AvgPool2d(*geometry, ceil_mode=ceiling, count_include_pad=not settings["exclude-pad"])


def _padding(settings: dict[str, Any]) -> Any:
    _require(settings["auto_pad"] == "explicit" and settings["pads_begin"] == settings["pads_end"])
    return settings["pads_begin"]


def _constant(output: ov.Output) -> np.ndarray | None:
    """The values of a constant, which may be stored in half precision behind a conversion."""
    node = output.get_node()
    if node.get_type_name() == "Convert":
        return _constant(node.input_value(0))
    return node.get_data() if node.get_type_name() == "Constant" else None


def _weights(output: ov.Output) -> torch.Tensor:
    values = _constant(output)
    _require(values is not None)
    return torch.from_numpy(np.array(values, np.float32))


def _integers(output: ov.Output) -> list[int]:
    return _weights(output).long().flatten().tolist()


def _only(values: torch.Tensor) -> float:
    _require(values.numel() == 1)
    return values.item()


def _require(supported: bool) -> None:
    if not supported:
        raise NotImplementedError
