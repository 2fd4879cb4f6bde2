"""Custom taxa and rule selections, through `Lab` and the command line."""

import pytest

from helpers.cli import cli, run_cli_json
from pollenlab import Lab, PollenlabError


def test_custom_taxa_reject_reserved_names_and_unknown_columns(tmp_path):
    lab = Lab(tmp_path)
    for name, synonym in (("Thymbra", "unknown"), ("Erica", "Thymbra")):
        with pytest.raises(PollenlabError, match=f"'{synonym}' cannot be"):
            lab.class_taxon(name, synonyms=[synonym])
    (tmp_path / "rules" / "taxa.csv").write_text("taxon,nectariferous\nCistus,yes\n")
    with pytest.raises(PollenlabError, match="no column 'nectariferous'"):
        lab.taxa()


def test_unknown_nectar_status_blocks_only_affected_verdicts(tmp_path):
    (count_sheet := tmp_path / "count.csv").write_text(
        "taxon,count\nthyme,80\nErica,240\nNova,480\n"
    )
    lab = Lab(tmp_path)
    [result] = lab.honey_counts(count_sheet)
    assert result.verdict("greek-thyme").verdict == "inconclusive"
    assert "Nova" in " ".join(result.verdict("greek-thyme").reasons)
    assert result.verdict("eucalyptus").verdict == "fail"
    for nectar, outcome in (("no", "pass"), ("yes", "fail")):
        lab.class_taxon("nova", nectar)
        assert lab.sample("count").assess().verdict("greek-thyme").verdict == outcome


def test_taxon_command_records_a_synonym_and_forgets_it(empty_lab):
    count_sheet = b"taxon,count\nThymbar,150\nErica,350\n"
    sample = empty_lab.sample(empty_lab.honey_counts(("a.csv", count_sheet))[0].sample)
    workspace_args = ("--workspace", empty_lab.workspace)
    process = cli("taxon", "Thymbar", "--nectar", "yes", *workspace_args, exit_code=2)
    assert "Did you mean Thymbra?" in process.stderr
    cli("taxon", "Thymbra", "--synonym", "Thymbar", *workspace_args)
    assert sample.assess().verdict("greek-thyme").verdict == "pass"
    [row] = run_cli_json("taxon", "Thymbar", "--forget", *workspace_args)["taxa"]
    assert row["read as"] == ""
    assert row["suggestion"] == "Thymbra"


def test_sample_keeps_its_rule_selection(empty_lab):
    empty_lab.honey_counts(("a.csv", b"taxon,count\nRobinia,200\nRubus,300\n"))
    workspace_args = ("--workspace", empty_lab.workspace)
    cli("sample", "a", "--rules", "Poland", *workspace_args)
    result = empty_lab.sample("a").assess()
    assert result.rule_sets == ["poland"]
    assert result.verdict("polish-robinia").verdict == "pass"
    assert list(run_cli_json("rules", "poland", *workspace_args)["rules"]) == [
        v.rule for v in result.verdicts
    ]
    assert run_cli_json("sample", "a", "--rules", "", *workspace_args)["rule_sets"] == ["standard"]


def test_unknown_rule_taxon_blocks_neither_taxon_command_nor_signed_reports(empty_lab, tmp_path):
    (count_sheet := tmp_path / "a.csv").write_text("taxon,count\nZiziphus,150\nTrifolium,350\n")
    empty_lab.sample(empty_lab.honey_counts(count_sheet)[0].sample).sign("Analyst")
    (directory := empty_lab.workspace / "rules").mkdir(exist_ok=True)
    rule = '[rules.sidr]\ntaxon = "Ziziphus"\nat_least = 20\nsource = "A contract"'
    (directory / "rules.toml").write_text(rule)
    workspace_args = ("--workspace", empty_lab.workspace)
    assert (
        "not a known taxon"
        in cli("honey", "--counts", count_sheet, *workspace_args, exit_code=2).stderr
    )
    assert run_cli_json("report", "a", "--number", 1, *workspace_args)["signature"]["number"] == 1
    cli("taxon", "Ziziphus", "--nectar", "yes", *workspace_args)
    assert empty_lab.sample("a").assess().verdict("sidr").verdict == "pass"
