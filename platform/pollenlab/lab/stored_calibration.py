"""Give prediction sets to a model that was saved without them, as those of release 0.1.0 were."""

from contextlib import suppress
from dataclasses import replace

from pollenlab.errors import PollenlabError
from pollenlab.lab.context import LabContext
from pollenlab.serving import PYFUNC_PATH, RUN_DIRECTORY_NAME, Model


def add_set_calibration(context: LabContext, model: Model) -> Model:
    """Return `model`, calibrated on the stored predictions of its run if it has no calibration."""
    if model.set_calibration or not model.metadata.has_probabilities:
        return model
    from pollenlab.evaluation import PREDICTIONS_FILE_NAME, Predictions, calibrate_sets

    # A model without a readable table still predicts, and its result says that it has no sets.
    with suppress(OSError, ValueError, PollenlabError):
        if model.version is None:
            table = Predictions.load(model.directory / RUN_DIRECTORY_NAME / PREDICTIONS_FILE_NAME)
        elif context.get_workspace().server_uri:
            from pollenlab.tracking import load_predictions

            table = load_predictions(context.open_project(), model.metadata.run_id)
        else:  # Reading the file directly avoids importing MLflow.
            artifact_directory = model.directory.parents[len(PYFUNC_PATH.parts)]
            table = Predictions.load(artifact_directory / PREDICTIONS_FILE_NAME)
        return replace(model, set_calibration=calibrate_sets(table))
    return model
