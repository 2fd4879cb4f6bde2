from .comparison import (
    DetectorCheck as DetectorCheck,
    DetectorPromotion as DetectorPromotion,
    check_detector as check_detector,
)
from .fields import (
    BoxedField as BoxedField,
    BoxedFieldSet as BoxedFieldSet,
    read_boxed_fields as read_boxed_fields,
)
from .references import (
    BUILT_IN_NAME as BUILT_IN_NAME,
    BUILT_IN_VERSION as BUILT_IN_VERSION,
    SCORE_TITLES as SCORE_TITLES,
    format_detector_version as format_detector_version,
    get_registry_name as get_registry_name,
)
from .scoring import score_detector as score_detector
from .training import DetectorTraining as DetectorTraining, train_detector as train_detector
from .versions import DetectorProject as DetectorProject, DetectorVersion as DetectorVersion
