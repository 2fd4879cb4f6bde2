from .calibration import (
    compute_smoothed_loss as compute_smoothed_loss,
    fit_logit_scale as fit_logit_scale,
    fit_temperature as fit_temperature,
)
from .comparison import (
    ClassChange as ClassChange,
    Comparison as Comparison,
    ScoreDifference as ScoreDifference,
    compare_predictions as compare_predictions,
    compute_class_aucs as compute_class_aucs,
    compute_validation_scores as compute_validation_scores,
    drop_perturbed_rows as drop_perturbed_rows,
    has_sufficient_overlap as has_sufficient_overlap,
    list_class_changes as list_class_changes,
    select_shared_validation as select_shared_validation,
)
from .confusion_matrix import (
    ConfusionCell as ConfusionCell,
    ScoredGrain as ScoredGrain,
    list_cell_grains as list_cell_grains,
    list_confusion_cells as list_confusion_cells,
    list_most_confused_classes as list_most_confused_classes,
)
from .ensemble_selection import (
    MAX_SUBSET_MEMBER_COUNT as MAX_SUBSET_MEMBER_COUNT,
    VOTING_METHODS as VOTING_METHODS,
    EnsembleCandidate as EnsembleCandidate,
    generate_candidates as generate_candidates,
    make_abbreviations_unique as make_abbreviations_unique,
)
from .evaluate import Evaluation as Evaluation, evaluate_model as evaluate_model
from .intervals import (
    Z_95 as Z_95,
    compute_wilson_interval as compute_wilson_interval,
    infer_wilson_total as infer_wilson_total,
)
from .metrics import (
    ClassScores as ClassScores,
    Scores as Scores,
    compute_average_precision as compute_average_precision,
    compute_scores as compute_scores,
)
from .permutation import MIN_GROUP_COUNT as MIN_GROUP_COUNT
from .perturbation import (
    PERTURBATION_VERSION as PERTURBATION_VERSION,
    perturb_grain as perturb_grain,
    perturb_image as perturb_image,
    perturb_stack as perturb_stack,
)
from .plots import (
    PLOT_COLORS as PLOT_COLORS,
    PLOT_MARGIN as PLOT_MARGIN,
    escape_plot_label as escape_plot_label,
    get_line_style as get_line_style,
    make_error_bars as make_error_bars,
    plot_confusion_matrix as plot_confusion_matrix,
    plot_precision_recall_curves as plot_precision_recall_curves,
    plot_reliability as plot_reliability,
    plot_roc_curves as plot_roc_curves,
    render_figure_html as render_figure_html,
)
from .predictions import (
    CONDITIONS as CONDITIONS,
    PREDICTIONS_FILE_NAME as PREDICTIONS_FILE_NAME,
    SCORED_SUBSETS as SCORED_SUBSETS,
    Condition as Condition,
    Predictions as Predictions,
    ScoredSubset as ScoredSubset,
    build_dataset_rows as build_dataset_rows,
)
from .set_calibration import calibrate_sets as calibrate_sets
