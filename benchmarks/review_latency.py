"""Time one answer of the review queue on a large sample, in Chromium and in Python.

python benchmarks/review_latency.py [--workspace DIR] [--grains 5000] [--answers 20]

The model is trained on simulated grains. The sample's records are synthetic: random predictions
of that model's classes, in fields of 25 grains.
"""

import argparse
import io
import json
import shutil
import statistics
import tempfile
import time
import uuid
from pathlib import Path

import numpy as np
from PIL import Image
from playwright.sync_api import sync_playwright

from dashboard import CLICK_TIMER_SCRIPT, PROJECT, populate_workspace, serve_dashboard
from pollenlab import Lab
from pollenlab.honey.db.engine import RecordsDatabase
from pollenlab.honey.db.models import FieldRow, GrainRow, InferenceRunRow, PredictionRow, SampleRow
from pollenlab_dashboard.components.click_guard import DOUBLE_CLICK_SECONDS

GRAINS_PER_ROW = 5
FIELD_SIZE = (2000, 1500)
EMBEDDING_SIZE = 1024


def insert_sample(lab, grain_count):
    """Store a sample of synthetic records under a new name, and return that name."""
    model, random, name = lab.model(), np.random.default_rng(0), uuid.uuid4().hex[:8]
    classes = list(model.metadata.classes)
    crops = [model.references()[taxon][0] for taxon in classes]
    Image.open(io.BytesIO(crops[0])).resize(FIELD_SIZE).save(stream := io.BytesIO(), "JPEG")
    with RecordsDatabase.open(lab.context.get_workspace()).begin_transaction() as session:
        session.add(sample := SampleRow(project=PROJECT, name_key=name, name=name, user="a"))
        session.flush()
        owner = {"sample_id": sample.id, "user": "a"}
        run = InferenceRunRow(
            version=model.version, run_id=name, classes=classes, is_simulated=True, **owner
        )
        session.add(run)
        for index in range(grain_count):
            row_index, column_index = divmod(index % GRAINS_PER_ROW**2, GRAINS_PER_ROW)
            columns = owner | {"digest": f"{index:016x}", "perceptual_signature": b""}
            if row_index == column_index == 0:
                size = dict(zip(("width", "height"), FIELD_SIZE, strict=True))
                field = FieldRow(name="a.jpg", image_bytes=stream.getvalue(), **size, **columns)
                session.add(field)
                session.flush()
            probabilities = random.dirichlet(np.full(len(classes), 0.03)).astype(np.float32)
            grain = GrainRow(
                number=index + 1,
                audit_sort_key=random.random(),
                file="a.jpg",
                field_id=field.id,
                box=[100 + 380 * column_index, 100 + 280 * row_index, 110, 110],
                um_per_px=0.25,
                image_bytes=crops[probabilities.argmax()],
                **columns,
            )
            session.add(grain)
            session.flush()
            prediction = PredictionRow(
                inference_run_id=run.id,
                grain_id=grain.id,
                margin=random.normal(1, 0.8),
                domain_confidence=1,
                in_training_set=False,
                probabilities=probabilities.tobytes(),
                embedding=random.random(EMBEDDING_SIZE).astype(np.float16).tobytes(),
            )
            session.add(prediction)
    return name


def time_browser(workspace, name, answer_count):
    """Return the seconds from a key press until the next grain is displayed."""
    wall_times, cpu_times = [], []
    with serve_dashboard(workspace) as (url, server), sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": 1366, "height": 700})
        page.set_default_timeout(120_000)
        page.goto(f"{url}/honey?sample={name}&tab=Review")
        for _ in range(answer_count):
            card, button = page.get_by_text("The bar is"), page.get_by_text("Review more grains")
            card.or_(button).wait_for()
            if button.count():
                button.click()
                card.wait_for()
            page.wait_for_selector("[data-test-script-state=notRunning]")
            page.wait_for_timeout(1000 * DOUBLE_CLICK_SECONDS)
            page.evaluate(CLICK_TIMER_SCRIPT)
            cpu_start = sum(server.cpu_times()[:2])
            page.keyboard.press("1" if page.locator(".st-key-suggestions").count() else "o")
            wall_times.append(page.wait_for_function("window.elapsedMs").json_value() / 1000)
            cpu_times.append(sum(server.cpu_times()[:2]) - cpu_start)
    return {
        "browser, median": statistics.median(wall_times),
        "browser, best": min(wall_times),
        "server CPU, median": statistics.median(cpu_times),
    }


def time_python(sample):
    """Return the CPU seconds of each call, with the sample's grains already loaded once."""
    number, seconds = sample.queue()[0].number, {}
    for name, call in {
        "save_answers": lambda: sample.save_answers({number: "debris"}),
        "get_review_progress": sample.get_review_progress,
        "queue": sample.queue,
        "review": lambda: sample.review({number: "other"}),
        "assess": sample.assess,
    }.items():
        start_time = time.process_time()
        call()
        seconds[name] = time.process_time() - start_time
    return seconds


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--workspace", type=Path)
    parser.add_argument("--grains", type=int, default=5000)
    parser.add_argument("--answers", type=int, default=20)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as directory:
        lab = Lab(arguments.workspace or directory, PROJECT)
        if not lab.champion():
            populate_workspace(lab, 0)
        name = insert_sample(lab, arguments.grains)
        seconds = time_browser(lab.workspace, name, arguments.answers)
        seconds |= time_python(lab.sample(name))
    print(json.dumps({name: round(value, 3) for name, value in seconds.items()}, indent=1))


if __name__ == "__main__":
    main()
