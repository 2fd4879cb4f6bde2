from .classifiers.adapted import (
    VIEW_COUNT as VIEW_COUNT,
    AdaptedClassifier as AdaptedClassifier,
    AdapterCalibration as AdapterCalibration,
    AdapterHead as AdapterHead,
    apply_dihedral_transform as apply_dihedral_transform,
    compute_color_statistics as compute_color_statistics,
)
from .classifiers.base import (
    Classifier as Classifier,
    ClassifierOutput as ClassifierOutput,
    MemberClassifier as MemberClassifier,
    ViewClassifier as ViewClassifier,
)
from .classifiers.debris_aware import (
    INLIER_COLOR_WEIGHT as INLIER_COLOR_WEIGHT,
    DebrisAwareClassifier as DebrisAwareClassifier,
    DebrisAwareFusion as DebrisAwareFusion,
)
from .classifiers.debris_gate import DebrisGate as DebrisGate
from .classifiers.descriptor import (
    DescriptorClassifier as DescriptorClassifier,
    compute_descriptor_similarity as compute_descriptor_similarity,
)
from .classifiers.ensemble import (
    ENSEMBLE_UNKNOWN_THRESHOLD as ENSEMBLE_UNKNOWN_THRESHOLD,
    EnsembleClassifier as EnsembleClassifier,
    Vote as Vote,
)
from .classifiers.fusion import (
    FusionParameters as FusionParameters,
    HeadOutput as HeadOutput,
    compute_fused_inlier_scores as compute_fused_inlier_scores,
)
from .classifiers.kernel_ridge import (
    Branch as Branch,
    FeatureProjection as FeatureProjection,
    KernelHead as KernelHead,
    KernelRidgeClassifier as KernelRidgeClassifier,
    compute_rbf_kernel as compute_rbf_kernel,
    extract_network_features as extract_network_features,
)
from .classifiers.neural import NeuralClassifier as NeuralClassifier
from .embedding_store import (
    MAX_EMBEDDING_COUNT as MAX_EMBEDDING_COUNT,
    EmbeddingStore as EmbeddingStore,
    compute_rank_in_class as compute_rank_in_class,
)
from .export import (
    REDACTED_FILE_NAMES as REDACTED_FILE_NAMES,
    write_redacted_model as write_redacted_model,
    write_runtime as write_runtime,
)
from .gpu.selection import find_inference_device as find_inference_device
from .holdout_plan import TEST_FOLD as TEST_FOLD, HoldoutPlan as HoldoutPlan
from .image_sources import collect_image_sources as collect_image_sources
from .mlflow_model import write_pyfunc_model as write_pyfunc_model
from .model import Model as Model, ModelMetadata as ModelMetadata
from .model_io import (
    MEMBERS_DIRECTORY_NAME as MEMBERS_DIRECTORY_NAME,
    MODEL_FILE_NAME as MODEL_FILE_NAME,
    PYFUNC_PATH as PYFUNC_PATH,
    RUN_DIRECTORY_NAME as RUN_DIRECTORY_NAME,
    ModelPart as ModelPart,
    compute_crc32 as compute_crc32,
    find_model_directory as find_model_directory,
    load_model as load_model,
    read_model_file as read_model_file,
    save_model as save_model,
    write_model_file as write_model_file,
)
from .open_set import (
    FALSE_REJECT_RATE as FALSE_REJECT_RATE,
    OUTLIER_SCORE as OUTLIER_SCORE,
    ClassStatistics as ClassStatistics,
    compute_class_means as compute_class_means,
    compute_covariance as compute_covariance,
    compute_inlier_scores as compute_inlier_scores,
    compute_squared_distances as compute_squared_distances,
    compute_squared_norms as compute_squared_norms,
    compute_whitening_matrix as compute_whitening_matrix,
    normalize_rows as normalize_rows,
)
from .openvino_runtime import OpenVinoNetwork as OpenVinoNetwork
from .predict import (
    ImageSource as ImageSource,
    PredictionResult as PredictionResult,
    classify_dataset as classify_dataset,
    classify_sources as classify_sources,
    find_grain_scales as find_grain_scales,
    map_inference_batches as map_inference_batches,
    predict_images as predict_images,
)
from .prediction_file import (
    check_output_path as check_output_path,
    write_predictions as write_predictions,
)
from .prediction_output import (
    SIMULATED_MODEL_WARNING as SIMULATED_MODEL_WARNING,
    format_prediction_text as format_prediction_text,
    format_prediction_warnings as format_prediction_warnings,
)
from .prediction_sets import SetCalibration as SetCalibration
from .preprocessing.grain_crop import (
    MAX_WORKING_SIZE as MAX_WORKING_SIZE,
    crop_to_grain as crop_to_grain,
    find_grain_bounds as find_grain_bounds,
)
from .preprocessing.image import (
    BrightFieldPreprocessor as BrightFieldPreprocessor,
    ImagePreprocessor as ImagePreprocessor,
    LetterboxPreprocessor as LetterboxPreprocessor,
    compute_pixel_radii as compute_pixel_radii,
)
from .preprocessing.stack import StackPreprocessor as StackPreprocessor
from .reference_images import ReferenceImages as ReferenceImages
from .size_prior import SizePrior as SizePrior
from .training_index import TrainingSetIndex as TrainingSetIndex
from .training_ranges import TrainingRanges as TrainingRanges
