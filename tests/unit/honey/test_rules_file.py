"""Validation and merging of a laboratory's `rules.toml`."""

import pytest

from helpers.verdicts import RULE_CATALOG, assess_counts, load_rule_catalog
from pollenlab import PollenlabError
from pollenlab.honey.rules.catalog import BUILTIN_RULES_PATH, RuleCatalog
from pollenlab.honey.rules.rules_file import RulesError
from pollenlab.honey.taxonomy.editing import add_taxa
from pollenlab.honey.taxonomy.table import TaxonTable
from pollenlab.honey.taxonomy.taxa_file import Taxon

CUSTOM_RULE = '[rules.house]\nsource = "A contract"\n'
TILIA_RULE = CUSTOM_RULE + 'taxon = "Tilia"\n'


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (
            CUSTOM_RULE + 'taxon = "Tillia"\nat_least = 20',
            r"not a known taxon. Did you mean Tilia\?",
        ),
        (CUSTOM_RULE + 'taxon = "Brassica nappus"\nat_least = 20', "Did you mean Brassica napus"),
        (CUSTOM_RULE + 'taxon = "Tilia, Erica"\nat_least = 20', "not a known taxon"),
        (CUSTOM_RULE + 'taxon = ""\nat_least = 20', "not a known taxon"),
        (CUSTOM_RULE + 'taxon = "starch"\nat_least = 20', "not pollen"),
        (TILIA_RULE + "at_least = 20\nalso.Eucaliptus = { below = 5 }", "house.also.*Eucalyptus"),
        (TILIA_RULE + "at_least = 0.2", "per cent. Write 20"),
        (TILIA_RULE + "at_least = 20\nalso.Erica = { below = 0.05 }", "per cent. Write 5"),
        (TILIA_RULE + "at_least = true", "not a number"),
        (TILIA_RULE + "at_least = 120", "less than or equal to 100"),
        (TILIA_RULE + "at_least = 20\nabove = 20", "only one of"),
        (TILIA_RULE + "at_least = 20\nat_most = 10", "no range"),
        (TILIA_RULE + "at_leats = 20", "Did you mean 'at_least'"),
        (TILIA_RULE + "at_least = 20\nat-least = 30", "repeats 'at_least'"),
        (TILIA_RULE + 'at_least = 20\nsets = ["polnad"]', "Did you mean 'poland'"),
        (TILIA_RULE + "at_least = 20\nneeds.conductivity = { most = 800 }", "maximum is 5 mS/cm"),
        (TILIA_RULE + "at_least = 20\nif_measured.conductivty = { most = 1 }", "'conductivity'"),
        (TILIA_RULE + "at_least = 20\n[rules.House]\nat_least = 30", "repeats 'house'"),
        ('[rules.greek-tyme]\nat_least = 20\nsource = "A contract"', "'greek-thyme'"),
        ("[rule.greek-thyme]\nat_least = 20", "Did you mean 'rules'"),
        ('default_rules = ["polnad"]', "Did you mean 'poland'"),
        ("rules = 3", "valid dictionary"),
    ],
)
def test_invalid_rules_file_is_refused(text, message, tmp_path):
    with pytest.raises(RulesError, match=message):
        load_rule_catalog(tmp_path, text)


@pytest.mark.parametrize("limit", ["at_least = 20", '"At Least" = "20 %"', 'at-least = "20,0"'])
def test_limit_spellings_are_equivalent(limit, tmp_path):
    rule_catalog = load_rule_catalog(tmp_path, TILIA_RULE + limit)
    verdict = assess_counts({"Tilia": 150, "Trifolium": 250}, rule_catalog=rule_catalog).verdict(
        "house"
    )
    assert (verdict.limit, verdict.verdict) == (0.2, "pass")


def test_rule_is_accepted_once_its_taxon_is_added(tmp_path):
    with pytest.raises(RulesError, match="'Ziziphus'") as error:
        load_rule_catalog(tmp_path, CUSTOM_RULE + 'taxon = "Ziziphus"\nat_least = 20')
    assert error.value.operation == "taxon"
    add_taxa(tmp_path, [Taxon("Ziziphus", nectar="yes")])
    assert "house" in RuleCatalog.load(tmp_path).active_rules


def test_copy_of_the_builtin_file_changes_no_verdict(tmp_path):
    rule_catalog, counts = (
        load_rule_catalog(tmp_path, BUILTIN_RULES_PATH.read_text()),
        {"thyme": 150, "Erica": 350},
    )
    assert (
        assess_counts(counts, rule_catalog=rule_catalog).get_outcomes().items()
        >= assess_counts(counts).get_outcomes().items()
    )


def test_changed_thyme_limit_keeps_precedence_and_conductivity(tmp_path):
    rule_catalog = load_rule_catalog(tmp_path, "[rules.greek-thyme]\nat_least = 20")
    counts = {"thyme": 150, "Erica": 350}
    assert assess_counts(counts, rule_catalog=rule_catalog).verdict("greek-thyme").verdict == "pass"
    assert (
        assess_counts(counts, rule_catalog=rule_catalog, conductivity=1.3)
        .verdict("greek-thyme")
        .verdict
        == "fail"
    )


def test_custom_set_can_be_the_default(tmp_path):
    header = 'default_rules = "Buyer"\n[sets]\nbuyer = "Our buyer"\n'
    text = f'{header}{TILIA_RULE}above = 20\nsets = "buyer"'
    assert list(load_rule_catalog(tmp_path, text).active_rules) == ["house"]


def test_selection_accepts_sets_and_rules_in_any_letter_case():
    names = RULE_CATALOG.parse_selection(["Barroso PDO, UNIFLORAL"])
    assert list(RULE_CATALOG.select_rules(names).active_rules) == [
        "unifloral",
        "barroso",
        "barroso-urze",
    ]
    with pytest.raises(PollenlabError, match="Did you mean 'poland'"):
        RULE_CATALOG.parse_selection("polland")


def test_rule_for_a_misspelled_custom_taxon_is_inconclusive(tmp_path):
    (tmp_path / "taxa.csv").write_text("taxon,nectar\nTillia,yes\n")
    rule_catalog = load_rule_catalog(tmp_path, CUSTOM_RULE + 'taxon = "Tillia"\nat_least = 20')
    result = assess_counts(
        {"Tilia": 150, "Trifolium": 250}, rule_catalog=rule_catalog, taxa=TaxonTable.load(tmp_path)
    )
    assert result.verdict("house").verdict == "inconclusive"
