"""Run a command in a process with a fault injected at a named point."""

import itertools
import os
import pkgutil
import resource
import socket
import sys
from functools import partial

from helpers.forks import bind_command, run_forked

INJECTION_POINTS = {
    "load_dataset": "pollenlab.data:load_dataset",
    "store_split": "pollenlab.tracking.split_store:store_split",
    "write_features": "pollenlab_trainers.feature_cache:FeatureCache.write",
    "calibrate": "pollenlab_trainers.frozen.build:fit_fusion",
    "write_record": "pollenlab.training.result_logging:write_exported_run",
    "log_model": "pollenlab.training.result_logging:log_saved_model",
    "create_version": "mlflow:MlflowClient.create_model_version",
    "enqueue_trial": "optuna:Study.enqueue_trial",
    "ask_trial": "optuna:Study.ask",
    "plan_trial": "pollenlab.search.worker:create_training_spec",
    "record_trial": "pollenlab.search.worker:log_training_results",
    "score_trial": "pollenlab.search.worker:_evaluate_trial",
    "record_best_trial": "pollenlab.search.runner:log_training_results",
    "compare_with_champion": "pollenlab.registry.promotion:check_promotion",
    "write_history": "pollenlab.registry.history:_write_event",
    "set_alias": "pollenlab.registry.history:_set_champion_alias",
    "note_review": "pollenlab.honey.sample:insert_reviews",
    "add_row": "sqlalchemy.orm:Session.add",
    "flush_rows": "sqlalchemy.orm.unitofwork:UOWTransaction.execute",
    "commit_review": "pollenlab.honey.sample:Sample.save_answers",
    "load_model": "pollenlab.lab.context:LabContext.load_model",
    "predict": "pollenlab:Lab.predict",
}


def run_cli_with_fault(fault, *args):
    """Return the exit code and the output. `fault` is called in the new process, at its start."""
    result = run_forked(bind_command(args, fault))
    assert "Traceback" not in result.stderr, result.stderr
    return result.returncode, result.stdout + result.stderr


def inject_after(point, action, call_number=1):
    """Call `action` when the function `point` returns for the `call_number`-th time.

    `point` is a key of `INJECTION_POINTS`, or `module:function`.
    """
    return partial(_wrap_function, INJECTION_POINTS.get(point, point), action, call_number)


def _wrap_function(name, action, call_number):
    module_name, _, qualified_name = name.partition(":")
    class_name, _, attribute = qualified_name.rpartition(".")
    owner = pkgutil.resolve_name(f"{module_name}:{class_name}")
    original, call_numbers = getattr(owner, attribute), itertools.count(1)

    def wrapper(*args, **kwargs):
        result = original(*args, **kwargs)
        if next(call_numbers) == call_number:
            action()
        return result

    setattr(owner, attribute, wrapper)


def limit_file_size(max_bytes=4096):
    """Simulate a full disk: writing a file past `max_bytes` fails."""
    resource.setrlimit(resource.RLIMIT_FSIZE, (max_bytes, max_bytes))


def forbid_network():
    def exit_on_connection(event, arguments):
        is_internet = event == "socket.connect" and arguments[0].family != socket.AF_UNIX
        if is_internet or event == "socket.getaddrinfo":
            os._exit(99)

    sys.addaudithook(exit_on_connection)


def set_environment(**variables):
    os.environ.update(variables)
