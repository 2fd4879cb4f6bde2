from .annotations.reader import read_annotations as read_annotations
from .annotations.types import (
    UNIT_FRAME as UNIT_FRAME,
    AnnotationBox as AnnotationBox,
    AnnotationSet as AnnotationSet,
)
from .dataset import Dataset as Dataset, Grain as Grain
from .duplicates import (
    DuplicateFilter as DuplicateFilter,
    DuplicateIndex as DuplicateIndex,
    compute_perceptual_signature as compute_perceptual_signature,
    hash_pixels as hash_pixels,
    make_thumbnail as make_thumbnail,
)
from .grain_image import (
    DIMENSION_NAMES as DIMENSION_NAMES,
    ImageOrVolume as ImageOrVolume,
    convert_to_image as convert_to_image,
    get_dimensions as get_dimensions,
    read_image_or_volume as read_image_or_volume,
)
from .image_content import (
    classify_image_kind as classify_image_kind,
    find_field_stop as find_field_stop,
    is_mostly_background as is_mostly_background,
)
from .image_lookup import find_grain_images as find_grain_images
from .inspection import Inspection as Inspection, inspect_dataset as inspect_dataset
from .loader import (
    load_dataset as load_dataset,
    make_no_readable_image_error as make_no_readable_image_error,
)
from .manifest.reader import read_manifest as read_manifest
from .manifest.types import ManifestEntry as ManifestEntry
from .scales import (
    ScaleLookup as ScaleLookup,
    check_scale as check_scale,
    get_plausible_scale as get_plausible_scale,
    read_metadata_scale as read_metadata_scale,
)
from .schema import RunDatasetDocument as RunDatasetDocument, SplitDocument as SplitDocument
from .slide_division import divide_slides as divide_slides
from .split import (
    Split as Split,
    SplitAssignments as SplitAssignments,
    check_trainable as check_trainable,
    describe_leaks as describe_leaks,
    split_dataset as split_dataset,
)
from .stack_detection import group_plane_files as group_plane_files
from .subsets import SUBSETS as SUBSETS
from .thumbnails import encode_square_thumbnail as encode_square_thumbnail
from .value_ranges import find_value_ranges as find_value_ranges
from .volumes import (
    DEFAULT_VOLUME_OPTIONS as DEFAULT_VOLUME_OPTIONS,
    Volume as Volume,
    VolumeOptions as VolumeOptions,
    VoxelSpacing as VoxelSpacing,
    encode_ome_tiff as encode_ome_tiff,
    read_series_volume as read_series_volume,
    read_volume as read_volume,
)
from .whole_fields import (
    ImageKind as ImageKind,
    check_single_grains as check_single_grains,
    detect_image_kind as detect_image_kind,
    select_field_kinds as select_field_kinds,
)
