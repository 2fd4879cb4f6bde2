"""A model in MLflow's pyfunc format. MLflow calls `_load_pyfunc`, so nothing is pickled.

Every stored model names this module and that function, so neither may be renamed.
"""

import base64
import io
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from PIL import Image

from pollenlab.errors import PollenlabError
from pollenlab.serving.model import Model
from pollenlab.serving.model_io import load_model
from pollenlab.serving.predict import PREDICTION_COLUMNS, ImageSource, predict_images

_MAX_CHANNEL_COUNT = 4


class PyfuncModel:
    """Adapts a `Model` to MLflow's `predict` interface."""

    def __init__(self, model: Model) -> None:
        self._model = model

    def predict(self, model_input: Any, params: Any = None) -> pd.DataFrame:
        """Return the columns of `PredictionResult.csv`, with one row for each image.

        Args:
            model_input: A table with the column `image` (bytes or base64) or `file` (paths), or a
                list of paths, file contents or pixel arrays. A server refuses paths.
            params: Unused. MLflow's interface requires it.

        Raises:
            MlflowException: An input is invalid, unreadable or a whole field.
        """
        from mlflow.exceptions import MlflowException

        try:
            result = predict_images(self._model, _parse_input(model_input))
            if result.skipped:
                skipped = result.skipped[0]
                raise PollenlabError(f"{skipped.file} cannot be labelled: {skipped.reason}.")
        except PollenlabError as error:
            # MLflow's server returns the message of its own exception type only.
            raise MlflowException.invalid_parameter_value(str(error)) from error
        return pd.DataFrame(result.list_rows(), columns=list(PREDICTION_COLUMNS))


def _parse_input(model_input: Any) -> list[ImageSource]:
    if not isinstance(model_input, pd.DataFrame | dict):
        items = _list_items(model_input)
    elif "image" in model_input:
        items = [_decode_base64(item) for item in _list_items(model_input["image"])]
    elif "file" in model_input:
        items = _list_items(model_input["file"])
    else:
        raise PollenlabError("The input needs a column 'image' with each file's base64 or bytes.")
    return [_make_source(item, number) for number, item in enumerate(items, start=1)]


def _list_items(column: Any) -> list[Any]:
    if isinstance(column, np.ndarray) and column.ndim == 0:
        return [column.item()]
    return [column] if isinstance(column, str | Path | bytes) else list(column)


def _decode_base64(item: Any) -> Any:
    try:
        return base64.b64decode(item) if isinstance(item, str) else item
    except ValueError as error:
        raise PollenlabError(f"The column 'image' has invalid base64: {error}.") from error


def _make_source(item: Any, number: int) -> ImageSource:
    """Convert one input item. No other function may turn an item into a path."""
    from mlflow.environment_variables import _MLFLOW_IS_IN_SERVING_ENVIRONMENT

    if not isinstance(item, str | Path):
        return f"image {number}", item if isinstance(item, bytes) else _encode_array(item, number)
    # MLflow's scoring server sets this variable before it accepts a request.
    if _MLFLOW_IS_IN_SERVING_ENVIRONMENT.get():
        raise PollenlabError(
            "A served model does not open file paths. Send the base64 of each file in the "
            "column 'image'."
        )
    return str(item), Path(item)


def _encode_array(item: Any, number: int) -> bytes:
    pixels, stream = np.asarray(item), io.BytesIO()
    if pixels.ndim not in (2, 3) or pixels.dtype.kind not in "buif" or not pixels.size:
        raise PollenlabError(f"Input {number} is not the bytes of a file or an array of pixels.")
    # JSON has no 8-bit type, so the pixels of a request arrive as int64.
    if pixels.dtype == np.int64 and 0 <= pixels.min() <= pixels.max() <= 255:
        pixels = pixels.astype(np.uint8)
    if pixels.ndim == 3 and pixels.shape[2] > _MAX_CHANNEL_COUNT:
        np.save(stream, pixels)
    else:
        Image.fromarray(pixels).save(stream, "TIFF")
    return stream.getvalue()


def _load_pyfunc(data_path: str) -> PyfuncModel:
    from mlflow.artifacts import download_artifacts

    return PyfuncModel(load_model(Path(data_path), lambda uri: Path(download_artifacts(uri))))
