from .assessment import Assessment as Assessment
from .count_sources import CountSource as CountSource, assess_sources as assess_sources
from .db.engine import RecordsDatabase as RecordsDatabase
from .db.models import LaboratoryRow as LaboratoryRow, ReportRow as ReportRow
from .history.changes import Change as Change
from .labels import MISSED as MISSED, OTHER as OTHER, UNKNOWN as UNKNOWN, WITHDRAWN as WITHDRAWN
from .manual_counts.grid import MAX_SHEET_BYTES as MAX_SHEET_BYTES
from .manual_counts.mapping import (
    GROUP_MODES as GROUP_MODES,
    MAPPABLE_ROLES as MAPPABLE_ROLES,
    CountSheetError as CountSheetError,
    SheetMapping as SheetMapping,
)
from .manual_counts.preview import preview_worksheets as preview_worksheets
from .manual_counts.reader import read_count_sheet as read_count_sheet
from .manual_counts.result import CountSheet as CountSheet
from .quantitative.analysis import (
    QuantitativeError as QuantitativeError,
    compute_quantitative_result as compute_quantitative_result,
)
from .reports.confirmation import (
    describe_unconfirmed_declaration as describe_unconfirmed_declaration,
)
from .reports.content import describe_result as describe_result
from .reports.laboratory import (
    MAX_LOGO_BYTES as MAX_LOGO_BYTES,
    Laboratory as Laboratory,
    read_laboratory as read_laboratory,
    update_laboratory as update_laboratory,
)
from .reports.languages import LANGUAGES as LANGUAGES, SOURCE_LANGUAGE as SOURCE_LANGUAGE
from .reports.report import HoneyReport as HoneyReport
from .reports.sections.identity import DETAIL_LABELS as DETAIL_LABELS
from .reports.signature import Signature as Signature, allows_conclusion as allows_conclusion
from .reports.signing import (
    REPORT_FORMATS as REPORT_FORMATS,
    VerdictsChangedError as VerdictsChangedError,
)
from .repository import SampleRepository as SampleRepository, SampleSummary as SampleSummary
from .review.field_checks import find_field_regions as find_field_regions
from .review.marks import (
    format_duplicate_warnings as format_duplicate_warnings,
    list_shared_boxes as list_shared_boxes,
)
from .review.plan import ReviewProgress as ReviewProgress
from .review.sheet import (
    read_review_answers as read_review_answers,
    write_field_sheet as write_field_sheet,
    write_review_sheet as write_review_sheet,
)
from .rules.catalog import (
    BUILTIN_RULES_PATH as BUILTIN_RULES_PATH,
    RULES_FILE_NAME as RULES_FILE_NAME,
    Rule as Rule,
    RuleCatalog as RuleCatalog,
)
from .rules.rules_file import RulesError as RulesError
from .sample import Sample as Sample
from .samples.corrected_fields import CorrectedField as CorrectedField
from .samples.details import (
    DATE_KEYS as DATE_KEYS,
    DetailKey as DetailKey,
    parse_date as parse_date,
)
from .samples.entries import parse_entries as parse_entries
from .samples.image_lookup import load_images_by_digest as load_images_by_digest
from .samples.ingestion import (
    IngestionBuffer as IngestionBuffer,
    classify_crops as classify_crops,
    classify_fields as classify_fields,
)
from .samples.naming import NamingMode as NamingMode
from .samples.recount_notice import (
    RECOUNT_NOTICE as RECOUNT_NOTICE,
    describe_upload_effects as describe_upload_effects,
)
from .samples.regions import FieldRegion as FieldRegion
from .samples.snapshot import (
    HIDDEN_PREDICTION as HIDDEN_PREDICTION,
    SampleGrain as SampleGrain,
    SampleSnapshot as SampleSnapshot,
)
from .samples.stored_field import StoredField as StoredField
from .season.accuracy import (
    ACCURACY_DEFINITIONS as ACCURACY_DEFINITIONS,
    TaxonAccuracy as TaxonAccuracy,
)
from .season.comparison import (
    DeclarationCheck as DeclarationCheck,
    SampleComparison as SampleComparison,
    compare_sample as compare_sample,
)
from .season.profiles import SampleProfile as SampleProfile, load_profiles as load_profiles
from .season.spectra import TaxonNames as TaxonNames
from .season.table import (
    SEASON_FILE_NAMES as SEASON_FILE_NAMES,
    Season as Season,
    build_season as build_season,
)
from .statistics.spectrum import TaxonShare as TaxonShare
from .taxonomy.editing import (
    PossibleMisspellingError as PossibleMisspellingError,
    add_taxa as add_taxa,
    read_custom_taxa as read_custom_taxa,
    remove_names as remove_names,
    rename_taxon as rename_taxon,
)
from .taxonomy.name_parser import strip_separators as strip_separators
from .taxonomy.table import DEBRIS as DEBRIS, TaxonTable as TaxonTable
from .taxonomy.taxa_file import (
    Taxon as Taxon,
    parse_nectar_status as parse_nectar_status,
    parse_representation as parse_representation,
)
from .taxonomy.typed_names import NameMatch as NameMatch, match_typed_name as match_typed_name
from .verdicts.reasons import describe_unrecognized_name as describe_unrecognized_name
from .verdicts.verdict import Verdict as Verdict
