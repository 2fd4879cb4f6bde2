"""The notice that precedes a recount, which resets the random audit."""

from pollenlab.honey.samples.snapshot import SampleSnapshot

RECOUNT_NOTICE = (
    "A recount with another model resets the random audit. Answers are kept, but only those for "
    "grains that the new model was not trained on count towards the new audit."
)


def describe_upload_effects(snapshot: SampleSnapshot, version: int | None) -> str:
    """Return how images classified by model `version` would affect the audit, or ""."""
    if not snapshot.inference_run or not snapshot.reviews:
        return ""
    if version not in (None, snapshot.inference_run.version):
        return f"Adding images recounts the sample with version {version}. {RECOUNT_NOTICE}"
    return "Added images join the random audit, which must then be completed again."
