from .objectives import (
    METRIC_TITLES as METRIC_TITLES,
    TAXON_METRICS as TAXON_METRICS,
    Objective as Objective,
    find_taxon as find_taxon,
)
from .results import (
    StudyResults as StudyResults,
    list_study_names as list_study_names,
    read_study as read_study,
)
from .runner import SearchResult as SearchResult, run_search as run_search
from .space import merge_ranges as merge_ranges
from .spec import SearchSpec as SearchSpec
