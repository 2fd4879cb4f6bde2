from .box_import import (
    ImportedBoxes as ImportedBoxes,
    convert_to_corners as convert_to_corners,
    group_grain_boxes as group_grain_boxes,
)
from .box_source import BoxSource as BoxSource
from .boxes import (
    compute_extents as compute_extents,
    compute_intersections as compute_intersections,
    compute_iou as compute_iou,
    compute_sizes as compute_sizes,
)
from .edge_rule import apply_edge_rule as apply_edge_rule
from .export import SegmentationExport as SegmentationExport, write_crops as write_crops
from .grain_detector import (
    GRAPH_FILE_NAME as GRAPH_FILE_NAME,
    SETTINGS_FILE_NAME as SETTINGS_FILE_NAME,
    DetectorSettings as DetectorSettings,
    GrainDetector as GrainDetector,
    load_pretrained_detector as load_pretrained_detector,
)
from .input_type import check_crops as check_crops, check_fields as check_fields
from .metrics import (
    DetectorScore as DetectorScore,
    FieldMatches as FieldMatches,
    compute_detector_score as compute_detector_score,
    match_boxes as match_boxes,
)
from .notices import (
    format_focus_notice as format_focus_notice,
    format_overlap_notice as format_overlap_notice,
)
from .pipeline import segment_fields as segment_fields
from .reader import Source as Source
from .results import (
    TILE_DIGEST_SEPARATOR as TILE_DIGEST_SEPARATOR,
    PreviousField as PreviousField,
    PreviousFieldFinder as PreviousFieldFinder,
    Segmentation as Segmentation,
)
from .transform import Transform as Transform
