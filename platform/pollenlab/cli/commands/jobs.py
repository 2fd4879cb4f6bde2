"""The command `jobs`."""

import click

from pollenlab import Lab, PollenlabError
from pollenlab.cli import results
from pollenlab.cli.common import CommandResult, lab_command
from pollenlab.cli.formatting import format_table
from pollenlab.cli.hints import format_error_with_hint


@lab_command("jobs")
@click.argument("job_id", required=False, metavar="[JOB]")
@click.option("--cancel", is_flag=True, help="Stop JOB and all of its processes.")
@click.option("--continue", "resume", is_flag=True, help="Resume JOB as a new job.")
@click.option("--trials", type=int, help="With --continue, a search's new total number of trials.")
@click.option("--again", is_flag=True, help="Start a new job with the settings of JOB.")
def show_jobs(
    lab: Lab, job_id: str | None, cancel: bool, resume: bool, trials: int | None, again: bool
) -> CommandResult:
    """List the background jobs, or show, cancel, continue or repeat the job with the number JOB."""
    selected_flags = {"--cancel": cancel, "--continue": resume, "--again": again}
    flags = [flag for flag, is_selected in selected_flags.items() if is_selected]
    if len(flags) > 1:
        raise PollenlabError(f"Give only one of {', '.join(flags)}.")
    if trials is not None and not resume:
        raise PollenlabError("--trials needs --continue.")
    if job_id is None:
        if flags:
            raise PollenlabError(f"{flags[0]} needs the number of a job.", operation="jobs")
        return _list_jobs(lab)
    if resume:
        job = lab.continue_job(job_id, trials)
    elif again:
        job = lab.repeat_job(job_id)
    else:
        job = lab.cancel_job(job_id) if cancel else lab.job(job_id)
    lines = [job.log, f"Job {job.id}, {job.title}: {job.state}."]
    if job.error:
        # An error about a parameter is corrected by running the job's own command again.
        operation = job.error_operation or (job.kind if job.error_parameter else None)
        error = PollenlabError(job.error, parameter=job.error_parameter, operation=operation)
        lines.append(format_error_with_hint(error))
    if job.best:
        lines.append(f"Its best result is version {job.best['version']}.")
    elif job.result:
        lines.append(f"Its result is detector version {job.result['version']}.")
    return CommandResult(lambda: results.JobOutput.from_result(job), "\n".join(filter(None, lines)))


def _list_jobs(lab: Lab) -> CommandResult:
    jobs = lab.jobs()
    rows = [(job.id, job.title, job.who, job.created, job.state, job.doing) for job in jobs]
    table = format_table(("job", "title", "user", "created", "state", "step"), rows)
    return CommandResult(
        lambda: results.JobListOutput.from_values(jobs=jobs),
        table if jobs else "No job has been started in this project.",
    )
