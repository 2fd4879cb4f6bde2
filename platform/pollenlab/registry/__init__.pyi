from .cleanup import CleanupResult as CleanupResult, clean_workspace as clean_workspace
from .comparison import (
    RunComparison as RunComparison,
    compare_runs as compare_runs,
    needs_honey_score as needs_honey_score,
)
from .exported_run import (
    has_exported_run as has_exported_run,
    write_exported_run as write_exported_run,
)
from .history import (
    MAX_REASON_LENGTH as MAX_REASON_LENGTH,
    MAX_USER_NAME_LENGTH as MAX_USER_NAME_LENGTH,
    PromotionEvent as PromotionEvent,
    find_rollback_version as find_rollback_version,
    load_promotion_history as load_promotion_history,
)
from .honey_eligibility import check_rankable as check_rankable
from .honey_scoring import HoneySetScores as HoneySetScores, score_versions as score_versions
from .honey_set import (
    attach_honey_set as attach_honey_set,
    detach_honey_set as detach_honey_set,
    load_holdout_keys as load_holdout_keys,
)
from .honey_set_history import (
    HoneySetEvent as HoneySetEvent,
    find_attach_event as find_attach_event,
    load_honey_set_history as load_honey_set_history,
    record_honey_set_event as record_honey_set_event,
)
from .import_export import (
    ImportResult as ImportResult,
    export_model as export_model,
    import_model as import_model,
)
from .promotion import (
    ExpectedChampion as ExpectedChampion,
    PromotionResult as PromotionResult,
    promote_version as promote_version,
    replace_champion as replace_champion,
    roll_back_champion as roll_back_champion,
)
from .promotion_policy import PromotionCheck as PromotionCheck, check_promotion as check_promotion
from .selection import list_ranked_versions as list_ranked_versions
from .sqlite_lookup import (
    find_local_version as find_local_version,
    may_have_alias as may_have_alias,
    parse_version_reference as parse_version_reference,
)
from .usage import record_usage as record_usage
from .versions import (
    find_run as find_run,
    find_version as find_version,
    list_version_numbers as list_version_numbers,
)
