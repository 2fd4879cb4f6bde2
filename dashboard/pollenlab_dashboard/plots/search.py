"""Optuna's plots of a study, restyled with the project's colours."""

from copy import copy

import optuna
import plotly.graph_objects as go
from optuna import visualization
from optuna.distributions import CategoricalDistribution
from optuna.trial import FrozenTrial, TrialState, create_trial
from plotly.colors import sample_colorscale

from pollenlab.evaluation import PLOT_COLORS, PLOT_MARGIN, escape_plot_label
from pollenlab.search import StudyResults
from pollenlab_dashboard.plots.layout import LEGEND_ABOVE, TRANSPARENT

MIN_IMPORTANCE_TRIAL_COUNT = 4
SPEED_LABEL = "Grains per second"

_MAX_LABELED_TRIAL_COUNT = 14
# From the worst score to the best. Both ends are visible in the light and the dark theme.
_SCORE_COLOR_SCALE = [PLOT_COLORS[1], "#a0a0a0", PLOT_COLORS[0]]


def plot_optimization_history(study: StudyResults) -> go.Figure:
    """Plot the first objective by trial. Optuna draws no best-value line for two objectives."""
    figure = visualization.plot_optimization_history(_build_display_study(study))
    trial_trace, best_trace = figure.data[:2]
    figure.data = trial_trace, best_trace
    trial_trace.update(name="Trial", marker={"color": PLOT_COLORS[0], "size": 8})
    best_trace.update(name="Best so far", line={"color": PLOT_COLORS[1], "shape": "hv"})
    figure.update_traces(hovertemplate="Trial %{x}: %{y:.2%}<extra></extra>")
    figure.update_xaxes(dtick=1 if len(study.trials) <= _MAX_LABELED_TRIAL_COUNT else None)
    figure.update_yaxes(title=escape_plot_label(study.objective_title), tickformat=".1%")
    return _apply_layout(figure)


def plot_setting_importances(study: StudyResults) -> go.Figure | None:
    """Plot each setting's importance. Return None for too few trials or equal scores."""
    scores = [trial.values[0] for trial in study.completed_trials]
    if len(scores) < MIN_IMPORTANCE_TRIAL_COUNT or len(set(scores)) < 2:
        return None
    figure = visualization.plot_param_importances(_build_display_study(study))
    figure.update_traces(
        marker_color=PLOT_COLORS[0],
        texttemplate="%{x:.0%}",
        hovertemplate="%{y}: %{x:.0%}<extra></extra>",
    )
    figure.update_xaxes(title="Relative effect on the score", tickformat=".0%")
    figure.update_yaxes(title=None)
    return _apply_layout(figure).update_layout(showlegend=False)


def plot_parallel_coordinates(study: StudyResults) -> go.Figure:
    """Plot one line per trial through its score and settings."""
    figure = visualization.plot_parallel_coordinate(
        _build_display_study(study), target_name=escape_plot_label(study.objective_title)
    )
    figure.data = [trace for trace in figure.data if trace.mode == "lines"]
    for trace in figure.data:
        relative_score = trace.y[0]  # From 0 for the worst trial to 1 for the best.
        [color] = sample_colorscale(_SCORE_COLOR_SCALE, [min(1.0, max(0.0, relative_score))])
        trace.update(line={"color": color, "width": 1.5 + 1.5 * relative_score}, opacity=0.85)
    figure.update_annotations(font={"color": "grey", "size": 12}, bgcolor=TRANSPARENT)
    return _apply_layout(figure).update_layout(plot_bgcolor=TRANSPARENT)


def plot_pareto_front(study: StudyResults) -> go.Figure:
    """Plot score against speed, for a study that has speed as its second objective."""
    figure = visualization.plot_pareto_front(
        _build_display_study(study, objective_count=2),
        target_names=[escape_plot_label(study.objective_title), SPEED_LABEL],
    )
    styles = (("Other trials", "grey", "circle"), ("Best trade-offs", PLOT_COLORS[0], "diamond"))
    for trace, (name, color, symbol) in zip(figure.data[-2:], styles, strict=True):
        trace.marker = {"color": color, "symbol": symbol, "size": 10}
        trace.update(name=name, showlegend=True, hovertemplate="%{text}<extra></extra>")
    return _apply_layout(figure.update_xaxes(tickformat=".1%"))


def _apply_layout(figure: go.Figure) -> go.Figure:
    return figure.update_layout(title_text="", height=340, margin=PLOT_MARGIN, legend=LEGEND_ABOVE)


def _build_display_study(study: StudyResults, objective_count: int = 1) -> optuna.Study:
    """Return an in-memory copy of the completed trials, with their text escaped for Plotly."""
    optuna.logging.set_verbosity(optuna.logging.ERROR)
    display_study = optuna.create_study(directions=["maximize"] * objective_count)
    trials_by_number = {trial.number: trial for trial in study.completed_trials}
    for number in range(max(trials_by_number, default=-1) + 1):
        if trial := trials_by_number.get(number):
            display_study.add_trial(_escape_trial(trial, objective_count))
        else:  # A placeholder keeps the numbers of the later trials.
            display_study.add_trial(create_trial(state=TrialState.FAIL))
    return display_study


def _escape_trial(trial: FrozenTrial, objective_count: int) -> FrozenTrial:
    params, distributions = copy(trial.params), copy(trial.distributions)
    for name, distribution in trial.distributions.items():
        if isinstance(distribution, CategoricalDistribution):
            choices = [escape_plot_label(str(choice)) for choice in distribution.choices]
            distributions[name] = CategoricalDistribution(choices)
            params[name] = escape_plot_label(str(params[name]))
    values = trial.values[:objective_count]
    return create_trial(values=values, params=params, distributions=distributions)
