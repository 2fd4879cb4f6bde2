"""The record of who attached and detached each honey set, stored as tags of the experiment."""

import time
from datetime import UTC, datetime
from typing import Literal

from pydantic import BaseModel

from pollenlab.system import get_user_name
from pollenlab.tracking import TAG_PREFIX, Project

_EVENT_TAG_PREFIX = TAG_PREFIX + "honey_set_event."


class HoneySetEvent(BaseModel, frozen=True):
    """One change of the honey set.

    Attributes:
        set_id: The name under which the set's grains are stored.
        name: The name of its dataset. Empty for a set that release 0.1.0 attached.
        user: The user who made the change.
        time: The time of the change in ISO 8601 format, in UTC.
    """

    action: Literal["attach", "detach"]
    set_id: str
    name: str
    user: str
    time: str


def load_honey_set_history(project: Project) -> list[HoneySetEvent]:
    """Return every change of the honey set, oldest first."""
    experiment = project.store.find_experiment()
    tags = experiment.tags if experiment else {}
    return [
        HoneySetEvent.model_validate_json(value)
        for key, value in sorted(tags.items())
        if key.startswith(_EVENT_TAG_PREFIX)
    ]


def find_attach_event(project: Project, set_id: str) -> HoneySetEvent | None:
    """Return the event that attached `set_id`, or None if none was recorded."""
    events = load_honey_set_history(project)
    return next((e for e in events if e.set_id == set_id and e.action == "attach"), None)


def record_honey_set_event(
    project: Project, action: Literal["attach", "detach"], set_id: str, name: str = ""
) -> None:
    """Store an event of the current user. `name` defaults to the one that was attached."""
    if not name and (attach_event := find_attach_event(project, set_id)):
        name = attach_event.name
    event = HoneySetEvent(
        action=action,
        set_id=set_id,
        name=name,
        user=get_user_name(),
        time=datetime.now(UTC).isoformat(timespec="seconds"),
    )
    tag_key = f"{_EVENT_TAG_PREFIX}{time.time_ns()}"
    project.client.set_experiment_tag(project.experiment_id, tag_key, event.model_dump_json())
