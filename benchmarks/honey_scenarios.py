"""The steps of the speed benchmark that test, review and report honey samples."""

import re
import shlex
from functools import partial

from interfaces import Step
from page_actions import click_and_wait, download_file, load_page, wait_for_text, wrap_page

from helpers.pages import DashboardPage, HoneyPage  # isort: skip


class SeasonPage(DashboardPage):
    path = "season"


def quote_path(path):
    """Return `path` as a shell argument, and as a Python literal."""
    return shlex.quote(str(path)), repr(str(path))


def _build_upload_actions(path, kind, sample_name="s", expected_text="All samples"):
    def upload_sample(page):
        wrap_page(page).upload_files(path)
        if sample_name:
            wrap_page(page).fill_field("Sample name", sample_name)
        click_and_wait("Test the sample", expected_text, page)

    return {"dashboard": upload_sample, "before": partial(load_page, HoneyPage, kind=kind)}


def _confirm_pending_audit(lab):
    """Confirm the predictions of a required audit: a flagged sample cannot be signed without it."""
    sample = lab.sample("s")
    while sample.assess().signing_error and (grains := sample.audit()):
        sample.review({grain.number: "ok" for grain in grains})


def list_crop_steps(inputs):
    """Return the steps that classify, review and sign `inputs.size` grain crops."""
    path, literal = quote_path(inputs.get_path("grains"))
    create_sample_step = partial(Step, requires=("honey --crops",))

    def answer_grain(page):
        page.locator("[class*=st-key-answer-] button:visible").last.click()
        wait_for_text(" 1 reviewed", page)

    def fill_signer(page):
        honey_page = load_page(HoneyPage, page, sample="s", tab="Report")
        honey_page.fill_field("Analyst's name", "Analyst")

    return [
        Step("predict", f"predict {path} --out a.csv", f"lab.predict({literal})"),
        Step("evaluate", f"evaluate {path}", f"lab.evaluate({literal})"),
        Step("adapt", f"adapt {path}", f"lab.adapt({literal})"),
        Step(
            "honey --crops",
            f"honey {path} --crops --sample s",
            f"lab.honey({literal}, sample='s')",
            **_build_upload_actions(inputs.get_path("grains", ".zip"), "Crops of single grains"),
        ),
        create_sample_step(
            "sample",
            "sample s",
            "lab.sample('s').assess()",
            partial(load_page, HoneyPage, sample="s"),
        ),
        create_sample_step(
            "review, the queue",
            "review s",
            "lab.sample('s').queue()",
            partial(click_and_wait, "Review", " 0 reviewed", role="tab"),
            partial(load_page, HoneyPage, sample="s"),
        ),
        create_sample_step(
            "review, an answer",
            "review s --set 1=Erica",
            "lab.sample('s').review({1: 'Erica'})",
            answer_grain,
            partial(load_page, HoneyPage, sample="s", tab="Review", mode="Audit"),
        ),
        Step(
            "undo",
            "undo s --last-answer",
            "lab.sample('s').undo_last_answer()",
            partial(click_and_wait, "Undo", " 0 reviewed"),
            requires=("review, an answer",),
        ),
        create_sample_step(
            "report, a draft as PDF",
            "report s --out drafts",
            "lab.sample('s').draft().write('drafts')",
            partial(download_file, re.compile(r"\(pdf\)")),
            partial(load_page, HoneyPage, sample="s", tab="Report"),
        ),
        create_sample_step(
            "report --sign",
            "report s --sign Analyst",
            "lab.sample('s').sign('Analyst').write('reports')",
            partial(click_and_wait, "Sign the report", "Report 1 is signed."),
            fill_signer,
            setup=_confirm_pending_audit,
        ),
        Step("honey-set", f"honey-set {path}", f"lab.honey_set({literal})"),
    ]


def list_field_steps(inputs):
    """Return the steps that segment and test `inputs.size` whole fields, or import their boxes."""
    path, literal = quote_path(inputs.get_path("fields"))
    boxes_path, boxes_literal = quote_path(inputs.get_path("fields", ".csv"))
    return [
        Step("segment", f"segment {path} --out crops", f"lab.segment({literal}, 'crops')"),
        Step(
            "segment --use-boxes",
            f"segment {path} --use-boxes {boxes_path} --out boxed",
            f"lab.segment({literal}, 'boxed', use_boxes={boxes_literal})",
        ),
        Step("inspect, a box file", f"inspect {boxes_path}", f"lab.inspect({boxes_literal})"),
        Step(
            "honey, to its report",
            f"honey {path} --out reports",
            f"lab.sample(lab.honey({literal}, fields=True).sample).draft().write('reports')",
            **_build_upload_actions(inputs.get_path("fields", ".zip"), "Whole fields"),
        ),
    ]


def list_scan_steps(inputs):
    """Return the steps that segment and test one scan of `inputs.size` fields."""
    scan_path = inputs.get_path("scan", ".tif")
    path, literal = quote_path(scan_path)
    return [
        Step("segment, a scan", f"segment {path} --out crops", f"lab.segment({literal}, 'crops')"),
        Step(
            "honey, a scan",
            f"honey {path} --sample s",
            f"lab.honey({literal}, fields=True, sample='s')",
            **_build_upload_actions(scan_path, "Whole fields"),
        ),
    ]


def list_season_steps(inputs):
    """Return the steps that store, list, compare and export `inputs.size` manual counts."""
    sheet_path = inputs.get_path("counts", ".csv")
    path, literal = quote_path(sheet_path)
    create_season_step = partial(Step, requires=("honey --counts",))

    def export_season(page):
        load_page(SeasonPage, page)
        download_file("xlsx", page)

    return [
        Step(
            "honey --counts",
            f"honey --counts {path}",
            f"lab.honey_counts({literal})",
            **_build_upload_actions(sheet_path, "Manual count", "", re.compile("Stored|Added")),
        ),
        create_season_step("samples", "samples", "lab.samples()", partial(load_page, HoneyPage)),
        create_season_step("compare", "compare 'honey 0'", "lab.compare_sample('honey 0')"),
        create_season_step(
            "season", "season --out season", "lab.season().write('season')", export_season
        ),
    ]
