from .active_run import (
    ActiveRun as ActiveRun,
    start_run as start_run,
    terminate_stale_runs as terminate_stale_runs,
)
from .aliases import (
    CHAMPION_ALIAS as CHAMPION_ALIAS,
    get_aliases as get_aliases,
    get_champion_version as get_champion_version,
)
from .artifact_logging import (
    log_model as log_model,
    log_predictions as log_predictions,
    log_predictions_table as log_predictions_table,
    log_saved_model as log_saved_model,
)
from .environment import extend_http_retries as extend_http_retries
from .leaderboard import (
    build_leaderboard as build_leaderboard,
    collapse_run_groups as collapse_run_groups,
    load_leaderboard as load_leaderboard,
)
from .project import Project as Project
from .ranking import (
    HONEY_GROUP as HONEY_GROUP,
    INACTIVE_HONEY_SET_NOTE as INACTIVE_HONEY_SET_NOTE,
    RANKING_RULE as RANKING_RULE,
)
from .records import RunRecord as RunRecord, VersionRecord as VersionRecord
from .run_artifacts import (
    DATASET_FILE_NAME as DATASET_FILE_NAME,
    MODEL_ARTIFACT_NAME as MODEL_ARTIFACT_NAME,
    PARENT_PREDICTIONS_FILE_NAME as PARENT_PREDICTIONS_FILE_NAME,
    get_honey_predictions_file_name as get_honey_predictions_file_name,
    load_predictions as load_predictions,
)
from .run_details import (
    MAX_NOTE_LENGTH as MAX_NOTE_LENGTH,
    LearningCurve as LearningCurve,
    RunDetails as RunDetails,
    load_learning_curves as load_learning_curves,
    load_run_details as load_run_details,
    write_note as write_note,
)
from .runs import (
    ADAPTED_RECIPE as ADAPTED_RECIPE,
    ENSEMBLE_RECIPE as ENSEMBLE_RECIPE,
    HONEY_METRIC_PREFIX as HONEY_METRIC_PREFIX,
    HONEY_SET_TAG as HONEY_SET_TAG,
    RUN_KINDS as RUN_KINDS,
    RUN_STATUSES as RUN_STATUSES,
    RunSummary as RunSummary,
    compute_ranking_key as compute_ranking_key,
    get_honey_set_name as get_honey_set_name,
    load_run_tags as load_run_tags,
)
from .split_store import resolve_split as resolve_split, store_split as store_split
from .sqlite_store import SqliteStore as SqliteStore
from .tags import (
    TAG_PREFIX as TAG_PREFIX,
    LineageParams as LineageParams,
    RunTags as RunTags,
    format_recipe_tags as format_recipe_tags,
)
