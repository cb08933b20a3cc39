"""Reading a model in OpenVINO's own format."""

from pathlib import Path

import openvino as ov
from openvino.frontend import FrontEndManager

from widearea.errors import InputError


def read_graph(xml_path: str | Path) -> ov.Model:
    """Unlike `Core.read_model`, this never tries a damaged file as other formats, whose parsers flood the terminal."""
    reader = FrontEndManager().load_by_framework("ir")
    try:
        return reader.convert(reader.load(str(xml_path)))
    except RuntimeError as error:
        raise InputError(f"{xml_path} or its .bin is damaged: copy or fetch the model again") from error
