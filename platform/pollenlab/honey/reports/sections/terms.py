"""Word the taxa, limits and measurements that several sections show."""

from pollenlab.honey.labels import OTHER, UNKNOWN
from pollenlab.honey.reports.document import Cell
from pollenlab.honey.reports.localization import Localizer, gettext_noop
from pollenlab.honey.rules.catalog import RuleCatalog
from pollenlab.honey.rules.limits import MeasurementBounds, MeasurementSpec, ShareLimit
from pollenlab.honey.taxonomy.table import TaxonTable

_UNIDENTIFIED_NAMES = (UNKNOWN, OTHER, "(unknown)", "unnamed pollen")
_GROUP_SUFFIX = " group"
_AT_LEAST, _AT_MOST = gettext_noop("at least {limit}"), gettext_noop("at most {limit}")
_ABOVE, _BELOW = gettext_noop("above {limit}"), gettext_noop("below {limit}")


def format_type(localizer: Localizer, rule_catalog: RuleCatalog, name: str) -> str:
    """Return the translated title of the honey type `name`."""
    return localizer.translate_term(rule_catalog.list_type_titles().get(name, name))


def format_taxon(localizer: Localizer, name: str) -> str:
    """Translate the label of unidentified grains or of a look-alike group. A taxon is unchanged."""
    if name in _UNIDENTIFIED_NAMES:
        return localizer.gettext("Unidentified")
    if name.endswith(_GROUP_SUFFIX):
        group = localizer.translate_term(name.removesuffix(_GROUP_SUFFIX))
        return localizer.gettext("{group} group", group=group)
    return name


def build_taxon_cell(localizer: Localizer, taxa: TaxonTable, name: str) -> Cell:
    """Return a cell with `name`, in italics if it is a genus or a species."""
    is_italic = name[0].isupper() and taxa.is_recognized(name) and taxa.is_single_taxon(name)
    return Cell(format_taxon(localizer, name), "italic" if is_italic else "plain")


def format_share_limit(localizer: Localizer, limit: ShareLimit) -> str:
    """Return text such as "above 15% and at most 40%"."""
    if limit.maximum == 0:
        return localizer.gettext("absent")
    bounds = {
        _AT_LEAST: limit.at_least,
        _ABOVE: limit.above,
        _AT_MOST: limit.at_most,
        _BELOW: limit.below,
    }
    return localizer.format_list(
        localizer.gettext(message, limit=localizer.format_percent_limit(percent))
        for message, percent in bounds.items()
        if percent is not None
    )


def format_measurement(localizer: Localizer, spec: MeasurementSpec, value: float) -> str:
    """Return `value` with its unit, or as "yes" or "no"."""
    if spec.yes_no:
        return localizer.gettext("yes") if value else localizer.gettext("no")
    unit = localizer.translate_term(spec.unit)
    return f"{localizer.format_number(value)} {unit}".strip()


def format_bounds(localizer: Localizer, spec: MeasurementSpec, bounds: MeasurementBounds) -> str:
    """Return `bounds` with the unit, or as the required "yes" or "no"."""
    if spec.yes_no:
        return format_measurement(localizer, spec, bounds.contains_value(1))
    if bounds.most == 0:
        return localizer.gettext("absent")
    return localizer.format_list(
        localizer.gettext(message, limit=format_measurement(localizer, spec, value))
        for message, value in {_AT_LEAST: bounds.least, _AT_MOST: bounds.most}.items()
        if value is not None
    )
