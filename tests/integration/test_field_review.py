"""The field audit, marks and split clumps on the command line."""

from helpers.cli import cli, run_cli_json
from helpers.records import add_sample, open_repository


def test_review_lists_corrects_and_confirms_a_field(tmp_path):
    add_sample(open_repository(tmp_path), "a")
    command = ("review", "a", "--workspace", tmp_path)
    listing = run_cli_json(*command, "--show", "fields", "--out", tmp_path / "sheet")
    assert [region["name"] for region in listing["fields"]] == ["1"]
    assert 'aria-label="Field 1"' in (tmp_path / "sheet" / "review.html").read_text()

    args = "--split 1:0,0,15,30=ok --split 1:15,0,15,30=Erica --mark 1:100,320,30,30=Erica"
    assert "Missed grains: 2 of 6" in cli(*command, *args.split(), "--check", "1").stdout
    assert "is not a box" in cli(*command, "--mark", "1:nan,0,9,9=Erica", exit_code=2).stderr

    result = run_cli_json(*command, "--unsplit", "1", "--uncheck", "1")
    assert result["grains"] == 5
    assert result["field_audit"]["checked"] == 0
