"""The methods that the study compares, each fitted once for every fold."""

import logging
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
from sklearn.dummy import DummyClassifier
from sklearn.svm import SVC

from pollenlab.array_types import FloatArray, IntArray
from pollenlab.data import Dataset, Grain
from pollenlab.descriptors3d import DescriptorExtractor, DescriptorParameters
from pollenlab.evaluation import Predictions
from pollenlab.recipes import Recipe, Settings, TrainingContext
from pollenlab.serving import DescriptorClassifier
from pollenlab.system import create_staging_directory, map_batches, replace_path
from pollenlab.training import TrainingSpec, compute_code_version
from pollenlab_trainers.slkp_olbp.folds import FoldScheme, create_holdout_split, remove_slides

NO_LABEL = -1
"""The predicted label of a grain that is not scored."""

_BASELINES = {
    "LDP": DescriptorExtractor.compute_ldp_histogram,
    "SLKP histogram": DescriptorExtractor.compute_slkp_histogram,
}
_PREDICTIONS_FILE_NAME = "predictions.parquet"

_Predictor = Callable[[FloatArray], IntArray]
"""Maps a batch of descriptors to class indices."""


@dataclass(frozen=True, eq=False, kw_only=True)
class EvaluatedMethod:
    """A descriptor with its cross-validated classifiers.

    Attributes:
        name: Its name in the result tables.
        parameters: The descriptor parameters.
        extract_descriptor: Computes the classifier input of one stack.
        predictors: For each scheme and fold, the classifier that was fitted without that fold.
        predicted_labels: For each scheme, the out-of-fold class index of each grain.
    """

    name: str
    parameters: DescriptorParameters
    extract_descriptor: Callable[[DescriptorExtractor], FloatArray]
    predictors: Mapping[tuple[FoldScheme, int], _Predictor]
    predicted_labels: Mapping[FoldScheme, IntArray]

    def predict_label(self, descriptor: FloatArray, scheme: FoldScheme, grain_index: int) -> int:
        """Classify `descriptor` with the classifier that held out the grain at `grain_index`."""
        predict_labels = self.predictors[scheme, int(scheme.assignments[grain_index])]
        return int(predict_labels(descriptor[None])[0])


def evaluate_network(
    dataset: Dataset,
    schemes: Sequence[FoldScheme],
    recipe: Recipe,
    settings: Settings,
    *,
    cache_directory: Path,
    on_fit: Callable[[], object],
) -> EvaluatedMethod:
    """Cross-validate the recipe's network.

    Args:
        dataset: The stacks.
        schemes: The folds to hold out.
        recipe: The slkp-olbp recipe.
        settings: Its settings, with `folds=1` and `refit=False`.
        cache_directory: Each fit is kept here, so that an interrupted study can resume.
        on_fit: Called after each fold.
    """
    parameters = DescriptorParameters.from_settings(settings.model_dump())
    ungrouped_dataset = remove_slides(dataset)
    grain_indices = {grain.id: index for index, grain in enumerate(dataset.grains)}
    predictors: dict[tuple[FoldScheme, int], _Predictor] = {}
    predicted_labels = {scheme: np.full(len(dataset.grains), NO_LABEL) for scheme in schemes}
    for scheme in schemes:
        for fold in scheme.scored_folds:
            split = create_holdout_split(ungrouped_dataset, scheme.assignments == fold)
            directory = _find_or_fit_network(TrainingSpec(split, recipe, settings), cache_directory)
            classifier = DescriptorClassifier.load(directory, ())
            predictors[scheme, fold] = partial(_predict_labels, classifier)
            predictions = Predictions.load(directory / _PREDICTIONS_FILE_NAME)
            holdout = predictions.select("test", "clean")
            indices = holdout.rows["grain"].map(grain_indices)
            predicted_labels[scheme][indices] = holdout.probabilities.argmax(axis=1)
            on_fit()
    descriptor_type = parameters.descriptor_type
    return EvaluatedMethod(
        name=descriptor_type,
        parameters=parameters,
        extract_descriptor=lambda extractor: extractor.compute_descriptor(descriptor_type),
        predictors=predictors,
        predicted_labels=predicted_labels,
    )


def evaluate_baselines(
    dataset: Dataset, schemes: Sequence[FoldScheme], parameters: DescriptorParameters
) -> list[EvaluatedMethod]:
    """Cross-validate a support vector machine on each baseline histogram."""

    def compute_histograms(batch: Sequence[Grain]) -> list[dict[str, FloatArray]]:
        extractors = (DescriptorExtractor(grain.read_volume(), parameters) for grain in batch)
        return [
            {name: extract(extractor) for name, extract in _BASELINES.items()}
            for extractor in extractors
        ]

    batches = map_batches(compute_histograms, dataset.grains, "Baselines")
    histograms_by_grain = [histograms for batch in batches for histograms in batch]
    methods = []
    for name, extract_histogram in _BASELINES.items():
        vectors = np.stack([histograms[name] for histograms in histograms_by_grain])
        predictors: dict[tuple[FoldScheme, int], _Predictor] = {}
        predicted_labels = {scheme: np.full(len(vectors), NO_LABEL) for scheme in schemes}
        for scheme in schemes:
            for fold in scheme.scored_folds:
                holdout_mask = scheme.assignments == fold
                predict_labels = _fit_svm(vectors[~holdout_mask], dataset.labels[~holdout_mask])
                predictors[scheme, fold] = predict_labels
                predicted_labels[scheme][holdout_mask] = predict_labels(vectors[holdout_mask])
        methods.append(
            EvaluatedMethod(
                name=name,
                parameters=parameters,
                extract_descriptor=extract_histogram,
                predictors=predictors,
                predicted_labels=predicted_labels,
            )
        )
    return methods


def _fit_svm(vectors: FloatArray, labels: IntArray) -> _Predictor:
    estimator = SVC(C=10, class_weight="balanced") if len(set(labels)) > 1 else DummyClassifier()
    predict_labels: _Predictor = estimator.fit(vectors, labels).predict
    return predict_labels


def _predict_labels(classifier: DescriptorClassifier, descriptors: FloatArray) -> IntArray:
    return np.asarray(classifier.run_network(descriptors)[0].argmax(axis=1))


def _find_or_fit_network(spec: TrainingSpec, cache_directory: Path) -> Path:
    """Return the directory with the classifier and the predictions of `spec`."""
    code_version = compute_code_version(spec.recipe.builder.partition(".")[0])
    directory = cache_directory / "study-3d" / code_version / spec.key
    if directory.exists():
        return directory
    with create_staging_directory(directory.parent) as temp_directory, _suppress_epoch_logs():
        context = TrainingContext(
            recipe_name=spec.recipe.name,
            split=spec.split,
            cache_directory=cache_directory,
            temp_directory=temp_directory,
            checkpoint_directory=temp_directory / "checkpoints",
        )
        trained = spec.recipe.build_model(context, spec.settings)
        staging_directory = temp_directory / "result"
        staging_directory.mkdir()
        trained.classifier.save(staging_directory)
        trained.predictions.save(staging_directory / _PREDICTIONS_FILE_NAME)
        replace_path(staging_directory, directory)
    return directory


@contextmanager
def _suppress_epoch_logs() -> Iterator[None]:
    """Keep the log line of each epoch from displacing the study's progress bar."""
    logger = logging.getLogger("pollenlab.trainers")
    previous_level = logger.level
    logger.setLevel(logging.WARNING)
    try:
        yield
    finally:
        logger.setLevel(previous_level)
