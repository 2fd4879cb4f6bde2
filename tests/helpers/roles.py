"""Try operations as several logged-in users, in a child process: `enforce_roles` is permanent."""

import json
from functools import partial

from pollenlab import Lab
from pollenlab.lab import enforce_roles
from pollenlab.lab.run_service import RunService
from pollenlab.system import MissingRoleError, set_user_provider

ROLES = "analyst analyse\ntrainer train\npromoter promote\nsigner sign\nadmin all\n"
USERS = ["unlisted", "analyst", "trainer", "promoter", "signer", "admin"]


def list_allowed_users(operation):
    allowed_users = []
    for user in USERS:
        set_user_provider(partial(str, user))
        try:
            operation(user)
        except MissingRoleError:
            continue
        allowed_users.append(user)
    return allowed_users


def print_allowed_users(workspace):
    """Print a JSON object with the users who may do each operation, on the sample "a".

    Then "signer" approves the last report, which "admin" has signed.
    """
    RunService.unassigned_method = lambda self: None
    enforce_roles()
    lab = Lab(workspace)
    run_id = lab.runs()[0].run_id
    operations = {
        "read": lambda _: (lab.history(), lab.challenge(1), lab.season(), lab.sample("a").assess()),
        "review": lambda _: lab.sample("a").review({1: "Erica"}),
        "quantify": lambda _: lab.sample("a").quantify_pollen(10, total_area=100, counted_area=1),
        "edit taxa": lambda _: lab.class_taxon("Tilia", "yes"),
        "undo": lambda _: lab.sample("a").withdraw_answers([1]),
        "letterhead": lambda _: lab.set_laboratory(name="Laboratory"),
        "set note": lambda _: lab.run_service.set_run_note(run_id, "note"),
        "promote": lambda _: lab.promote(1, "reason"),
        "unassigned": lambda _: lab.run_service.unassigned_method(),
        "sign": lambda user: lab.sample("a").sign("Typed name", "", "reason", details={user: "x"}),
    }
    print(json.dumps({name: list_allowed_users(call) for name, call in operations.items()}))
    set_user_provider(lambda: "signer")
    lab.sample("a").approve_report("Typed name")
