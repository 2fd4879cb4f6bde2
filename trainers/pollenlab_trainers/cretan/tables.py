"""Write the paper's Tables 4 to 6 as CSV files, and its figures as HTML pages."""

import html
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import plotly.graph_objects as go

from pollenlab.evaluation import (
    ClassScores,
    Evaluation,
    Predictions,
    Scores,
    plot_confusion_matrix,
    plot_roc_curves,
)
from pollenlab.experiments import ResultRow
from pollenlab_trainers.result_tables import write_result_table

_AVERAGED_METRICS = ("precision", "sensitivity", "f1", "auc")


@dataclass(frozen=True, kw_only=True)
class StudyModel:
    """A network or an ensemble of the study.

    Attributes:
        name: Its name in the paper's tables.
        version: Its registry version.
        flags: Its flags on the leaderboard, such as "no pretraining".
        predictions: Its validation and test predictions.
    """

    name: str
    version: int
    flags: list[str]
    predictions: Predictions

    @property
    def test_scores(self) -> Scores:
        """The scores on the unperturbed test grains."""
        return self.predictions.scores_by_subset["test", "clean"]

    @property
    def title(self) -> str:
        """The name and the flags, for figures."""
        return f"{self.name} ({', '.join(self.flags)})" if self.flags else self.name

    def create_row(self, metrics: ResultRow) -> ResultRow:
        """Return a table row with `metrics` between the model's name and its version."""
        notes = ", ".join(self.flags)
        return {"model": self.name, **metrics, "version": self.version, "notes": notes}


def write_study_results(
    directory: Path,
    models: Sequence[StudyModel],
    best: StudyModel,
    focus: str,
    changed_settings: Mapping[str, object],
) -> tuple[list[ResultRow], list[str]]:
    """Write Tables 4 to 6 and Figures 4 to 6.

    Args:
        directory: An existing output directory.
        models: The rows of Tables 4 and 5.
        best: The model of Table 6 and Figures 5 and 6.
        focus: The taxon of Table 5 and Figure 4.
        changed_settings: The differences from the paper, which each caption lists.

    Returns:
        The rows of Table 4, and the names of the written files.
    """
    table4 = [model.create_row(_get_overall_metrics(model.test_scores)) for model in models]
    table5 = [
        model.create_row(_get_class_metrics(scores))
        for model in models
        for scores in model.test_scores.per_class
        if scores.taxon == focus
    ]
    table6 = [best.create_row(_get_class_metrics(scores)) for scores in best.test_scores.per_class]

    taxa_with_auc = [
        scores.taxon for scores in best.test_scores.per_class if scores.auc is not None
    ]
    focus_curves = {
        model.title: model.predictions.select("test", "clean").compute_roc_curve(focus)
        for model in models
        if model.predictions.has_probabilities and focus in taxa_with_auc
    }
    best_predictions = best.predictions.select("test", "clean")
    best_curves = {taxon: best_predictions.compute_roc_curve(taxon) for taxon in taxa_with_auc}
    note = f" Changed from the paper: {dict(changed_settings)}." if changed_settings else ""
    figures = {
        "figure4-roc-focus.html": (plot_roc_curves(focus_curves), f"ROC for {focus}."),
        "figure5-roc-best.html": (plot_roc_curves(best_curves), f"ROC of {best.title}."),
        "figure6-confusion.html": (plot_confusion_matrix(best.test_scores), f"{best.title}."),
    }
    tables = {"table4.csv": table4, "table5.csv": table5, "table6.csv": table6}
    file_names = [write_result_table(directory / name, rows) for name, rows in tables.items()]
    for name, (figure, caption) in figures.items():
        file_names.append(_write_figure(directory / name, figure, caption + note))
    return table4, file_names


def write_honey_results(directory: Path, best: StudyModel, evaluation: Evaluation) -> list[str]:
    """Write the table and the figure of section 4.2, and return their file names.

    The AUC is averaged over the classes that occur in the honey.
    """
    counts: ResultRow = {"grains": evaluation.n, "trained_on": evaluation.trained_on}
    row = best.create_row(counts | _get_overall_metrics(evaluation.scores))
    figure, caption = plot_confusion_matrix(evaluation.scores), f"{best.title} on the honey set."
    return [
        write_result_table(directory / "honey.csv", [row]),
        _write_figure(directory / "figure8-honey-confusion.html", figure, caption),
    ]


def _get_overall_metrics(scores: Scores) -> ResultRow:
    metrics = scores.to_metrics()
    names = [f"{average}_{name}" for average in ("macro", "weighted") for name in _AVERAGED_METRICS]
    return {name: metrics.get(name) for name in ("accuracy", *names)}


def _get_class_metrics(scores: ClassScores) -> ResultRow:
    return {
        "class": scores.taxon,
        "sensitivity": scores.sensitivity,
        "specificity": scores.specificity,
        "precision": scores.precision,
        "accuracy": scores.accuracy,
        "f1": scores.f1,
        "auc": scores.auc,
    }


def _write_figure(path: Path, figure: go.Figure, caption: str) -> str:
    plot = figure.update_layout(template="plotly_white").to_html(full_html=False)
    text = html.escape(caption)
    head = f'<!doctype html><meta charset="utf-8"><title>{text}</title>'
    path.write_text(f'{head}<p style="font-family:sans-serif">{text}</p>{plot}', encoding="utf-8")
    return path.name
