from .corrections import (
    read_corrections as read_corrections,
    record_correction as record_correction,
    undo_correction as undo_correction,
)
from .datasets import (
    DatasetCatalog as DatasetCatalog,
    DatasetRecord as DatasetRecord,
    find_record as find_record,
    generate_dataset_name as generate_dataset_name,
)
from .library.build import (
    TaxonSummary as TaxonSummary,
    screen_crops as screen_crops,
    summarize_taxa as summarize_taxa,
    update_library as update_library,
)
from .library.detection import detect_crops as detect_crops
from .library.schema import CropState as CropState, LibraryCrop as LibraryCrop
from .library.sources import read_reference_fields as read_reference_fields
from .library.store import MIN_GRAIN_COUNT as MIN_GRAIN_COUNT, Library as Library
from .schema import LabelCorrection as LabelCorrection
from .summary import (
    DatasetSummary as DatasetSummary,
    compute_file_fingerprint as compute_file_fingerprint,
    has_conflicting_labels as has_conflicting_labels,
)
from .upload_labels import (
    exclude_files as exclude_files,
    format_table as format_table,
    relabel_grain as relabel_grain,
    write_table as write_table,
)
from .uploads import (
    UploadedFile as UploadedFile,
    expand_zip_uploads as expand_zip_uploads,
    find_unused_path as find_unused_path,
    hash_upload as hash_upload,
    is_repeated_upload as is_repeated_upload,
    record_upload as record_upload,
    store_uploads as store_uploads,
)
