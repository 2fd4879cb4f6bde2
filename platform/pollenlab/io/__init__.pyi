from .archive import (
    MAX_FILE_COUNT as MAX_FILE_COUNT,
    MAX_UNPACKED_BYTES as MAX_UNPACKED_BYTES,
    extract_zip as extract_zip,
)
from .bit_depth import (
    PER_FILE_SCALING as PER_FILE_SCALING,
    HighBitDepthPixels as HighBitDepthPixels,
    IntensityExtent as IntensityExtent,
    IntensityScaling as IntensityScaling,
    ValueRange as ValueRange,
    ValueRanges as ValueRanges,
    scale_for_hashing as scale_for_hashing,
)
from .csv_writer import encode_csv as encode_csv
from .discovery import (
    NOT_GRAINS_FILE_NAME as NOT_GRAINS_FILE_NAME,
    find_images as find_images,
    get_natural_sort_key as get_natural_sort_key,
    is_image as is_image,
    iterate_files as iterate_files,
    list_directory as list_directory,
    list_unsupported_files as list_unsupported_files,
    make_no_images_error as make_no_images_error,
)
from .image import (
    NPY_MAGIC as NPY_MAGIC,
    UnexpectedStackError as UnexpectedStackError,
    check_readable as check_readable,
    convert_to_rgb as convert_to_rgb,
    decode_image as decode_image,
    get_high_bit_depth_codec as get_high_bit_depth_codec,
    open_source as open_source,
    read_header as read_header,
    read_image as read_image,
    read_orientation as read_orientation,
)
from .limits import (
    MAX_PIXELS as MAX_PIXELS,
    MIN_IMAGE_SIZE as MIN_IMAGE_SIZE,
    check_file_size as check_file_size,
    check_image_size as check_image_size,
    check_voxel_count as check_voxel_count,
)
from .path_policy import (
    DATA_DIRECTORIES_VARIABLE as DATA_DIRECTORIES_VARIABLE,
    TEMP_DIRECTORY_PREFIX as TEMP_DIRECTORY_PREFIX,
    check_path_exists as check_path_exists,
    is_path_allowed as is_path_allowed,
    list_data_directories as list_data_directories,
    resolve_user_path as resolve_user_path,
)
from .skipped_files import SkippedFile as SkippedFile, format_skipped_files as format_skipped_files
from .slides.scene import Region as Region, Scene as Scene
from .slides.slide_file import (
    OversizedScanError as OversizedScanError,
    is_vendor_file as is_vendor_file,
    open_scenes as open_scenes,
)
from .table_reader import (
    TABLE_SUFFIXES as TABLE_SUFFIXES,
    TableNotFoundError as TableNotFoundError,
    TableRow as TableRow,
    read_grids as read_grids,
    read_table as read_table,
    split_rows as split_rows,
)
from .text import (
    MAX_SETTINGS_BYTES as MAX_SETTINGS_BYTES,
    MAX_TEXT_BYTES as MAX_TEXT_BYTES,
    EncodingError as EncodingError,
    decode_text as decode_text,
    read_text as read_text,
)
from .tiff import (
    decode_plane as decode_plane,
    decode_stack as decode_stack,
    decode_tiff_image as decode_tiff_image,
    group_pages as group_pages,
    iterate_high_bit_depth_pixels as iterate_high_bit_depth_pixels,
)
from .tiff_metadata import UM_PER_INCH as UM_PER_INCH, read_voxel_size as read_voxel_size
from .tiff_series import (
    TIFF_MAGIC_NUMBERS as TIFF_MAGIC_NUMBERS,
    MultipleSeriesError as MultipleSeriesError,
    TiffSeries as TiffSeries,
    get_only_series as get_only_series,
    list_series as list_series,
    open_tiff as open_tiff,
)
from .tiff_stack_detection import is_stack as is_stack
from .workbook import (
    CellStates as CellStates,
    Position as Position,
    Worksheet as Worksheet,
    format_cell as format_cell,
    get_column_index as get_column_index,
    get_column_letter as get_column_letter,
    read_cell_states as read_cell_states,
    read_worksheets as read_worksheets,
)
from .workbook_writer import encode_worksheets as encode_worksheets
