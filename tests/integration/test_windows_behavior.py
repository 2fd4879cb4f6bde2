"""Conditions that fail on Windows, as far as Linux can produce or observe them."""

import os
import sys
from pathlib import Path

import numpy as np
import psutil
import pytest

from helpers.cli import cli
from pollenlab.jobs.backends import local
from pollenlab.jobs.subprocesses import LocalProcess
from pollenlab.serving.openvino_runtime import OpenVinoNetwork
from pollenlab.system.processes import format_command

WORKER_SOURCE = """
import os, sys, time
from pollenlab.jobs.subprocesses import exit_with_parent

exit_with_parent()
print("Θυμάρι", os.get_blocking(0))
sys.stdout.close()
os.close(1), os.close(2)
time.sleep(600)
"""


def test_redirected_output_is_utf8_under_ansi_code_page(tmp_path):
    (tmp_path / "counts.csv").write_text("taxon,count\nThymus,300\nErica,200\n")
    result = cli(
        *("honey", "--counts", "counts.csv", "--sample", "Θυμάρι"),
        cwd=tmp_path,
        env=os.environ | {"PYTHONIOENCODING": "cp1252"},
        encoding="utf-8",
    )
    assert "Θυμάρι" in result.stdout


def test_worker_writes_utf8_and_exits_with_parent_without_blocking_read(tmp_path, monkeypatch):
    monkeypatch.setenv("PYTHONIOENCODING", "cp1252")
    (tmp_path / "worker.py").write_text(WORKER_SOURCE, encoding="utf-8")
    read_descriptor, write_descriptor = os.pipe()
    search_path = os.pathsep.join([str(tmp_path), *sys.path])
    worker = LocalProcess(["worker"], b"", {"PYTHONPATH": search_path}, write_descriptor)
    os.close(write_descriptor)
    try:
        with open(read_descriptor, encoding="utf-8") as output:
            assert output.read() == "Θυμάρι False\n"
        assert worker.wait_for_exit(0.3) is None
        worker._process.stdin.close()
        assert worker.wait_for_exit(60) == 1
    finally:
        worker.kill()


def test_compiled_network_does_not_map_weights_file(tmp_path):
    import openvino
    from openvino import opset13

    weights = np.random.default_rng(0).random((512, 512), np.float32)
    parameter = opset13.parameter([-1, 512], np.float32)
    model = openvino.Model([opset13.matmul(parameter, weights, False, False)], [parameter])
    openvino.save_model(model, tmp_path / "network.xml", compress_to_fp16=False)
    network = OpenVinoNetwork(tmp_path / "network.xml")
    network([np.ones(512, np.float32)])
    mapped_paths = {Path(region.path) for region in psutil.Process().memory_maps()}
    assert tmp_path / "network.bin" not in mapped_paths


@pytest.mark.parametrize(("request_age_seconds", "expected"), [(1, True), (3600, False)])
def test_job_of_other_user_is_recognized_by_start_time(
    tmp_path, monkeypatch, request_age_seconds, expected
):
    def deny_access(process):
        raise psutil.AccessDenied(process.pid)

    monkeypatch.setattr(psutil.Process, "cmdline", deny_access)
    request_time = psutil.Process().create_time() - request_age_seconds
    (tmp_path / "request.json").touch()
    os.utime(tmp_path / "request.json", (request_time, request_time))
    assert local.is_job_alive(tmp_path, os.getpid()) is expected


def test_command_is_quoted_for_windows_shell(monkeypatch):
    monkeypatch.setattr(sys, "platform", "win32")
    assert format_command(["import", r"C:\Lab PC\model"]) == r'import "C:\Lab PC\model"'
