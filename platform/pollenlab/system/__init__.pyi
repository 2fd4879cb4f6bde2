from .atomic_io import (
    check_new_or_empty as check_new_or_empty,
    create_staging_directory as create_staging_directory,
    replace_path as replace_path,
    stage_directory as stage_directory,
    stage_file as stage_file,
)
from .gpu import list_visible_gpus as list_visible_gpus
from .identity import (
    USER_VARIABLE as USER_VARIABLE,
    get_authenticated_user as get_authenticated_user,
    get_user_name as get_user_name,
    set_user_provider as set_user_provider,
)
from .json_files import (
    read_json as read_json,
    write_bytes_atomically as write_bytes_atomically,
    write_json as write_json,
)
from .log_setup import configure_logging as configure_logging
from .parallel import (
    get_core_count as get_core_count,
    map_batches as map_batches,
    map_blas_tasks as map_blas_tasks,
)
from .processes import (
    DETACHED_FLAGS as DETACHED_FLAGS,
    NEW_GROUP_FLAGS as NEW_GROUP_FLAGS,
    UTF8_ENVIRONMENT as UTF8_ENVIRONMENT,
    configure_output_encoding as configure_output_encoding,
    format_command as format_command,
)
from .progress import (
    ProgressEvent as ProgressEvent,
    ScoreEvent as ScoreEvent,
    StepEvent as StepEvent,
    StudyEvent as StudyEvent,
    emit_progress as emit_progress,
    open_progress_bar as open_progress_bar,
    set_progress_listener as set_progress_listener,
    track_progress as track_progress,
)
from .roles import (
    MissingRoleError as MissingRoleError,
    Role as Role,
    check_role as check_role,
    read_roles as read_roles,
)
from .timeout import call_with_timeout as call_with_timeout
from .user_cache import get_user_cache_directory as get_user_cache_directory
