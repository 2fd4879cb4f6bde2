from .job_files import (
    HANDLE_FILE as HANDLE_FILE,
    LOG_FILE as LOG_FILE,
    JobRequest as JobRequest,
    list_job_directories as list_job_directories,
)
from .progress_recorder import (
    JOB_DIRECTORY_VARIABLE as JOB_DIRECTORY_VARIABLE,
    start_progress_recording as start_progress_recording,
)
from .runner import run_job as run_job
from .status import JobStatus as JobStatus, read_job_status as read_job_status
from .submit import (
    JOB_KINDS as JOB_KINDS,
    cancel_job as cancel_job,
    find_active_job as find_active_job,
    submit_job as submit_job,
)
from .subprocesses import (
    JOB_MODULE as JOB_MODULE,
    RAY_DRIVER_FLAG as RAY_DRIVER_FLAG,
    RAY_LOG_VARIABLE as RAY_LOG_VARIABLE,
    LocalProcess as LocalProcess,
    RayProcess as RayProcess,
    count_ray_gpus as count_ray_gpus,
    exit_with_parent as exit_with_parent,
    is_running_on_ray as is_running_on_ray,
)
