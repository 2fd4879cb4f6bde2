from .file_names import (
    generate_numbered_names as generate_numbered_names,
    sanitize_file_name as sanitize_file_name,
    sanitize_file_stem as sanitize_file_stem,
)
from .messages import (
    format_names as format_names,
    format_suggestion as format_suggestion,
    redact_credentials as redact_credentials,
)
from .names import (
    casefold_name as casefold_name,
    map_to_common_spellings as map_to_common_spellings,
    normalize_text as normalize_text,
    parse_class_name as parse_class_name,
    parse_numbered_name as parse_numbered_name,
)
from .terminal import escape_control_characters as escape_control_characters
from .validation import (
    MAX_NAME_LENGTH as MAX_NAME_LENGTH,
    check_length as check_length,
    validate_name as validate_name,
)
