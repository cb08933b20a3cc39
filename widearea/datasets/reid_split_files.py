"""The MATLAB files in which re-id data sets publish their splits."""

from pathlib import Path

import numpy as np
import scipy.io

from widearea.errors import InputError


def find_split_file(name: str, data_folder: Path, split_files: Path | None) -> Path | None:
    """The file in `split_files`, which must then hold it, or else in the data set's folder or one level down."""
    if split_files is None:
        return next(iter([*data_folder.glob(name), *sorted(data_folder.glob(f"*/{name}"))]), None)
    if not (split_files / name).is_file():
        raise InputError(f"{split_files / name} is missing: --split-files names the folder that holds it")
    return split_files / name


def read_matrix(path: Path, variable: str) -> np.ndarray:
    try:
        return scipy.io.loadmat(path)[variable].astype(np.int64)
    except Exception as error:  # scipy reports damage through many kinds of exception
        raise InputError(f"{path} is not a MATLAB file with a matrix {variable}: copy the original again") from error
