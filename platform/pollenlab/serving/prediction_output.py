"""Format predictions for a terminal, for `pollenlab predict` and an export's `predict.py`."""

from pathlib import Path

from tabulate import tabulate

from pollenlab.serving.predict import PREDICTION_COLUMNS, PredictionResult
from pollenlab.text import format_names

SIMULATED_MODEL_WARNING = (
    "This model was trained on simulated images. Its results do not apply to real pollen."
)


def format_prediction_text(result: PredictionResult, output_path: Path | None) -> str:
    """Return a table of the predictions, or only their counts if they are in `output_path`."""
    if output_path:
        unknown_count = sum(prediction.unknown for prediction in result.calls)
        return (
            f"Wrote {output_path}. Grains: {len(result.calls)}. Unknown: {unknown_count}.\n"
            f"{result.coverage_note}"
        )
    rows = [
        (
            row.file,
            row.label,
            f"{row.confidence:.1%}",
            "yes" if row.unknown else "",
            ", ".join(f"{other.label} {other.confidence:.1%}" for other in row.candidates[1:]),
            format_names(row.prediction_set or []),
        )
        for row in result.calls
    ]
    header = (*PREDICTION_COLUMNS, "next candidates", "prediction set")
    return f"{tabulate(rows, header, disable_numparse=True)}\n\n{result.coverage_note}"


def format_prediction_warnings(result: PredictionResult) -> list[str]:
    """Return a line for each skipped file, and one if the model was trained on simulated images."""
    warnings = [f"Skipped {skipped.file}: {skipped.reason}." for skipped in result.skipped]
    if result.simulated:
        warnings.append(SIMULATED_MODEL_WARNING)
    return warnings
