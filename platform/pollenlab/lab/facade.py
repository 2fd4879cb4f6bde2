"""The public Python API.

Annotations are kept as strings, because `inspect.signature` evaluates deferred annotations and
would raise `NameError` for a type that is imported under `TYPE_CHECKING`.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pollenlab.lab.context import ImageInputs, LabContext, ModelReference, PathLike, RunReference

if TYPE_CHECKING:
    from datetime import date

    from pollenlab.catalog import DatasetRecord, UploadedFile
    from pollenlab.data import Inspection
    from pollenlab.detectors import DetectorPromotion, DetectorTraining, DetectorVersion
    from pollenlab.evaluation import Evaluation, Predictions
    from pollenlab.experiments import CretanStudyResult, SlkpOlbpStudyResult
    from pollenlab.honey import (
        Assessment,
        CountSheet,
        Laboratory,
        RuleCatalog,
        Sample,
        SampleComparison,
        SampleSummary,
        Season,
        TaxonTable,
    )
    from pollenlab.jobs import JobStatus
    from pollenlab.lab.adaptation_service import AdaptationService
    from pollenlab.lab.analysis_service import AnalysisService
    from pollenlab.lab.cleanup_service import CleanupService
    from pollenlab.lab.dataset_service import DatasetService
    from pollenlab.lab.detector_service import DetectorEvaluation, DetectorService
    from pollenlab.lab.diagnostics_service import DiagnosticsService
    from pollenlab.lab.experiment_service import ExperimentService
    from pollenlab.lab.honey_set_service import HoneySetService
    from pollenlab.lab.inference_service import InferenceService
    from pollenlab.lab.job_service import JobService
    from pollenlab.lab.laboratory_service import LaboratoryService
    from pollenlab.lab.library_service import LibraryResult, LibraryService
    from pollenlab.lab.registry_service import RegistryService
    from pollenlab.lab.run_service import RunService
    from pollenlab.lab.sample_service import SampleService
    from pollenlab.lab.search_service import SearchService
    from pollenlab.lab.season_service import SeasonService
    from pollenlab.lab.taxonomy_service import TaxonomyService
    from pollenlab.lab.training_service import TrainingService
    from pollenlab.registry import (
        CleanupResult,
        HoneySetEvent,
        HoneySetScores,
        ImportResult,
        PromotionCheck,
        PromotionEvent,
        PromotionResult,
    )
    from pollenlab.search import SearchResult
    from pollenlab.segmentation import SegmentationExport
    from pollenlab.serving import Model, PredictionResult
    from pollenlab.tracking import RunSummary
    from pollenlab.training import Adaptation, EnsembleRun, TrainingRun


class Lab:
    """One project in one workspace. Nothing is created on disk until something is stored.

    The methods are the stable API, and are named after the commands. The attributes `context` and
    `*_service` are internal: they serve the command line and the dashboard, and may change.

    Args:
        workspace: The directory that stores runs, models and samples. The default is the
            environment variable POLLENLAB_WORKSPACE, or `./mlruns`.
        project: The project in the workspace. Each has its own runs, champion and samples.
        axes: The axis order of stack files, such as "ZYX". It overrides their metadata.
        voxel_size: The voxel size of stacks in micrometres, along z, y and x. It overrides their
            metadata.

    Attributes:
        workspace: The absolute path of the workspace.
        project: The project's name.

    Raises:
        PollenlabError: `project` is not a valid name.
    """

    def __init__(
        self,
        workspace: PathLike | None = None,
        project: str = "pollen",
        *,
        axes: str | None = None,
        voxel_size: str | Sequence[float] | None = None,
    ) -> None:
        self.context = LabContext(workspace, project, axes=axes, voxel_size=voxel_size)
        self.workspace = self.context.workspace_directory
        self.project = project

    def inspect(self, data: PathLike) -> Inspection:
        """Report a dataset's classes, slides, duplicates, unreadable files and split.

        Args:
            data: A labelled dataset, in any format that `train` accepts.

        Returns:
            The counts, and the split that training would use. `problem` says why the dataset cannot
            be trained on, if so.

        Raises:
            PollenlabError: `data` does not exist, or contains no readable labelled image.
        """
        return self.dataset_service.inspect_dataset(data)

    def datasets(self) -> list[DatasetRecord]:
        """Return the datasets that were uploaded, added or trained on, newest first."""
        return self.dataset_service.list_datasets()

    def upload_dataset(
        self,
        name: str,
        files: Sequence[UploadedFile],
        taxon: str = "",
        slide: str = "",
        *,
        append: bool = False,
    ) -> DatasetRecord:
        """Store ZIP archives or images as a dataset in the workspace.

        Repeating the latest upload changes nothing.

        Args:
            name: The name of the dataset.
            files: Pairs of a file name and its content.
            taxon: The label of every image. Without it, the labels come from the files.
            slide: The slide of every image.
            append: Add to the uploaded dataset `name`, instead of creating it.

        Returns:
            The dataset's record, whose `path` can be passed to `train`.

        Raises:
            PollenlabError: `name` exists without `append` or is missing with it, or a file is
                refused. Nothing is stored.
        """
        return self.dataset_service.upload_dataset(name, files, taxon, slide, append=append)

    def build_library(
        self,
        data: PathLike,
        name: str | None = None,
        recipe: str | None = None,
        settings: Mapping[str, object] | None = None,
        *,
        um_per_px: float | None = None,
        detector: ModelReference = "champion",
        train: bool = True,
    ) -> LibraryResult:
        """Build a dataset from whole fields of reference slides, and train a model on it.

        Crops that are unlike the rest of their taxon are set aside for review. A repeated call
        reuses the detections, and keeps the decisions on those crops.

        Args:
            data: A directory with a subdirectory of fields for each taxon, or a table with the
                columns `file`, `label` and, if known, `slide`.
            name: The name of the dataset. An existing library of that name is updated. The default
                is the name of `data`.
            recipe: The training method, as for `train`.
            settings: Values that override the recipe's defaults.
            um_per_px: The scale of all fields. It overrides tables and metadata.
            detector: The grain detector, as for `segment`.
            train: Whether to train a model.

        Returns:
            The library's directory, the counts of each taxon, and the training run.

        Raises:
            PollenlabError: An argument is invalid, the images are not whole fields, or fewer than
                two taxa have enough grains.
        """
        return self.library_service.build_library(
            data, name, recipe, settings, um_per_px=um_per_px, detector=detector, train=train
        )

    def train(
        self,
        data: PathLike,
        recipe: str | None = None,
        settings: Mapping[str, object] | None = None,
        *,
        simulated: bool = False,
    ) -> TrainingRun:
        """Train a model, log the run and register a version. The version is not promoted.

        Args:
            data: A directory with a subdirectory for each class, a directory of files named like
                `taxon_12.jpg`, or a CSV or xlsx table with the columns `file`, `label` and, if
                known, `slide`.
            recipe: The training method. The default is `frozen`, or `stack` for stacks.
            settings: Values that override the recipe's defaults, by setting name.
            simulated: Mark the dataset, and all models trained on it, as simulated.

        Returns:
            The run's ID, the version number, and the validation and test metrics.

        Raises:
            PollenlabError: The data, the recipe or a setting is invalid, or training fails.
        """
        return self.training_service.train_model(data, recipe, settings, simulated=simulated)

    def search(
        self,
        data: PathLike,
        trials: int,
        recipe: str | None = None,
        settings: Mapping[str, object] | None = None,
        *,
        ranges: Mapping[str, object] | None = None,
        objective: str = "transfer",
        study: str | None = None,
        workers: int | None = None,
        minutes: float | None = None,
        keep: int = 3,
    ) -> SearchResult:
        """Search a recipe's settings with Optuna, and register the best trials.

        Calling it again with the same arguments resumes the study.

        Args:
            data: A labelled dataset, as for `train`.
            trials: The total number of trials in the study, including those already finished.
            recipe: The training method, as for `train`.
            settings: Values that all trials share.
            ranges: The values to search, by setting name: "a,b,c", "1..8" or "1e-4..1:log". They
                are merged with the recipe's default ranges.
            objective: The validation metric to maximise: `transfer`, `accuracy`, `macro_f1`,
                `sensitivity:TAXON` or `auc:TAXON`. Append `+speed` to optimise prediction speed
                too.
            study: The name of the study. The default is derived from the other arguments.
            workers: The number of trials to run in parallel. By default, a recipe that trains a
                network runs one on each GPU.
            minutes: The time after which no new trial starts.
            keep: The number of best trials to register as versions.

        Returns:
            The best trial, all registered trials, and the number of trials in each state.

        Raises:
            PollenlabError: An argument is invalid, the study is already running or has another
                definition, or no trial succeeds.
        """
        return self.search_service.run_search(
            data,
            trials,
            recipe,
            settings,
            ranges=ranges,
            objective=objective,
            study=study,
            workers=workers,
            minutes=minutes,
            keep=keep,
        )

    def studies(self) -> list[str]:
        """Return the names of the project's search studies, newest first."""
        return self.search_service.list_studies()

    def ensemble(
        self, versions: Sequence[int | str] = (), votings: Sequence[str] | None = None
    ) -> list[EnsembleRun]:
        """Register ensembles of existing versions.

        Args:
            versions: The members. The default is all versions that share the newest version's
                split.
            votings: Any of `soft`, `hard`, `weighted` and `greedy`. The default is `soft` and
                `hard`, or `greedy` for more than five members.

        Returns:
            The registered ensembles, best first.

        Raises:
            PollenlabError: There are fewer than two members, or they do not share a split.
        """
        return self.training_service.create_ensembles(versions, votings)

    def adapt(
        self,
        data: PathLike | None = None,
        model: ModelReference = "champion",
        *,
        samples: Sequence[str] = (),
    ) -> Adaptation:
        """Adapt a model to a new preparation or to new taxa, and register the result.

        Without `data` and `samples`, it trains on the reviewed grains of every sample.

        Args:
            data: A few labelled grains, in any format that `train` accepts.
            model: A version number, an alias or the directory of an exported model.
            samples: The names of the samples whose reviewed grains are trained on.

        Returns:
            The new version, and the cross-validated accuracy before and after the adaptation.

        Raises:
            PollenlabError: There are too few grains, or they do not fit the model.
        """
        return self.adaptation_service.adapt_model(data, model, samples=samples)

    def reproduce_cretan(
        self,
        data: PathLike,
        out: PathLike,
        settings: Mapping[str, object] | None = None,
        *,
        reduced: bool = False,
        weights: Mapping[str, str] | None = None,
        focus: str | None = None,
        honey: PathLike | None = None,
    ) -> CretanStudyResult:
        """Run the experiment of Tsiknakis et al. 2022, and write its tables and figures.

        At full size this takes hours on a GPU, and much longer on a CPU.

        Args:
            data: Labelled images, as for `train`.
            out: The output directory.
            settings: Values that override the `cretan` recipe's defaults.
            reduced: Run a small version that suits a CPU.
            weights: The pretrained weights by backbone name: a file, a directory or "none".
            focus: The class of Table 5. The default is Thymbra, or the first class.
            honey: Labelled honey grains, on which the best model is evaluated.

        Returns:
            The rows of Table 4, the best version, and the names of the written files.

        Raises:
            PollenlabError: The data or an argument is invalid, or pretrained weights are not
                available.
        """
        return self.experiment_service.reproduce_cretan(
            data, out, settings, reduced=reduced, weights=weights, focus=focus, honey=honey
        )

    def reproduce_3d(
        self,
        data: PathLike,
        out: PathLike,
        settings: Mapping[str, object] | None = None,
        *,
        folds: int = 5,
        reduced: bool = False,
    ) -> SlkpOlbpStudyResult:
        """Run the experiment of Wang, Wang and Wang 2021, and write its tables.

        Args:
            data: Labelled stacks, as for `train`.
            out: The output directory.
            settings: Values that override the `slkp-olbp` recipe's defaults.
            folds: The number of cross-validation folds.
            reduced: Run a small version that suits a CPU.

        Returns:
            The rows of each table, and the names of the written files.

        Raises:
            PollenlabError: The data or an argument is invalid.
        """
        return self.experiment_service.reproduce_3d(
            data, out, settings, folds=folds, reduced=reduced
        )

    def start_job(self, kind: str, **arguments: Any) -> JobStatus:
        """Start a background job, which continues after this process exits.

        Args:
            kind: The method to call: `train`, `search`, `ensemble`, `adapt` or `train_detector`.
            **arguments: The method's arguments, by name. They must be paths or JSON data.

        Returns:
            The job's initial status, with its `id`.

        Raises:
            PollenlabError: `kind` is unknown, or an argument is invalid.
        """
        return self.job_service.start_job(kind, **arguments)

    def jobs(self) -> list[JobStatus]:
        """Return the status of each background job of the project, newest first."""
        return self.job_service.list_jobs()

    def job(self, id: str | int) -> JobStatus:
        """Return the current status of a background job.

        Args:
            id: The job's number.

        Raises:
            PollenlabError: There is no such job.
        """
        return self.job_service.get_job(id)

    def cancel_job(self, id: str | int) -> JobStatus:
        """Stop a job and all of its processes. Its unfinished runs become `interrupted`.

        Args:
            id: The job's number.

        Returns:
            The job's final status.

        Raises:
            PollenlabError: There is no such job.
        """
        return self.job_service.cancel_job(id)

    def continue_job(self, id: str | int, trials: int | None = None) -> JobStatus:
        """Resume an ended job from its stored progress, as a new job.

        Args:
            id: The job's number.
            trials: For a search, a new total number of trials, including the finished ones.

        Raises:
            PollenlabError: There is no such job, or it has not ended.
        """
        return self.job_service.continue_job(id, trials)

    def repeat_job(self, id: str | int) -> JobStatus:
        """Start a new job with the settings of an ended one. A search gets a new study.

        Args:
            id: The job's number.

        Raises:
            PollenlabError: There is no such job, or it has not ended.
        """
        return self.job_service.repeat_job(id)

    def runs(self, fold: bool = True) -> list[RunSummary]:
        """Return the leaderboard: runs grouped by dataset version, best first.

        Runs whose process has exited are first marked as `interrupted`.

        Args:
            fold: List only the best trial of each study and the best ensemble of each call. The
                others are in its `folded`.
        """
        self.context.close_stale_runs()
        return self.run_service.list_runs(fold)

    def predictions(self, version: RunReference = "champion") -> Predictions:
        """Return the predictions that a run made for its validation and test grains.

        Args:
            version: A version number, an alias or a run's ID.

        Returns:
            A table with the class probabilities of each grain. `select(...).scores()` gives its
            metrics.

        Raises:
            PollenlabError: There is no such version or run.
        """
        return self.run_service.load_predictions(version)

    def champion(self) -> int | None:
        """Return the champion's version number, or None if no version has been promoted."""
        return self.registry_service.get_champion()

    def best(self) -> int:
        """Return the number of the first version on the leaderboard.

        If a honey set is attached, missing scores on it are computed first.

        Raises:
            PollenlabError: The project has no version that can be ranked.
        """
        return self.registry_service.find_best_version()

    def challenge(self, version: int | str) -> PromotionCheck:
        """Compare a version with the champion, without promoting it.

        The comparison is paired, on the honey set or on the validation grains that both share.

        Args:
            version: The challenger's version number.

        Returns:
            The comparison, and the objection to a promotion, if there is one.

        Raises:
            PollenlabError: There is no such version.
        """
        return self.registry_service.check_promotion(version)

    def promote(self, version: int | str, reason: str = "") -> PromotionResult:
        """Make a version the champion, which is the model that other methods use by default.

        Args:
            version: The version number.
            reason: Stored in the history. It is required if the version is clearly worse than the
                champion, or cannot be compared with it.

        Returns:
            The new and the previous champion, and their comparison.

        Raises:
            PollenlabError: There is no such version, or a required `reason` is missing.
        """
        return self.registry_service.promote_version(version, reason)

    def rollback(self, reason: str = "") -> PromotionEvent:
        """Restore the previous champion.

        Args:
            reason: Stored in the history.

        Returns:
            The new entry of the history.

        Raises:
            PollenlabError: There is no previous champion.
        """
        return self.registry_service.roll_back_champion(reason)

    def history(self) -> list[PromotionEvent]:
        """Return every promotion and rollback, oldest first."""
        return self.registry_service.list_promotions()

    def honey_set_history(self) -> list[HoneySetEvent]:
        """Return who attached and detached each honey set, oldest first."""
        return self.honey_set_service.list_events()

    def honey_set(
        self, data: PathLike | None = None, *, detach: bool = False
    ) -> HoneySetScores | None:
        """Rank all versions by their accuracy on labelled grains from honey.

        Without arguments, it returns the scores on the attached set.

        Args:
            data: The labelled dataset to attach. It replaces any attached set.
            detach: Detach the set, so that versions are ranked by the transfer score again.

        Returns:
            The accuracy of each version, or None if no set is attached.

        Raises:
            PollenlabError: `data` is invalid, or cannot rank the versions.
        """
        return self.honey_set_service.update_honey_set(data, detach=detach)

    def export(
        self, out: PathLike, model: ModelReference = "champion", *, include_images: bool = False
    ) -> Path:
        """Copy a model to a directory that needs no workspace, and that MLflow can serve.

        The copy contains no file path, slide name or sample name.

        Args:
            out: A new or empty directory.
            model: A version number, an alias or the directory of an exported model.
            include_images: Include the thumbnails and reference images of the training grains.

        Returns:
            The path of `out`.

        Raises:
            PollenlabError: There is no such model, or `out` is not empty.
        """
        return self.registry_service.export_model(out, model, include_images=include_images)

    def import_model(self, folder: PathLike) -> ImportResult:
        """Register an exported model with its scores. It is not promoted.

        If the model is already registered, its damaged files are restored from the export.

        Args:
            folder: The directory that `export` wrote.

        Returns:
            The version number, and whether it is new or was repaired.

        Raises:
            PollenlabError: `folder` is not an intact export.
        """
        return self.registry_service.import_model(folder)

    def model(self, reference: ModelReference = "champion") -> Model:
        """Load a model. The registered version that was loaded last is cached.

        Args:
            reference: A version number, an alias or the directory of an exported model.

        Raises:
            PollenlabError: There is no such model, or its files are damaged.
        """
        return self.context.load_model(reference)

    def predict(
        self,
        images: ImageInputs,
        model: ModelReference = "champion",
        *,
        um_per_px: float | None = None,
    ) -> PredictionResult:
        """Classify images of single grains, or stacks if the model was trained on stacks.

        Args:
            images: A file or directory, or a list of those and of `(name, bytes)` pairs.
            model: A version number, an alias or the directory of an exported model.
            um_per_px: The scale of all images, in micrometres per pixel. It overrides label tables
                and file metadata.

        Returns:
            A prediction for each grain in `calls`, and the unusable files in `skipped`. `csv()`
            gives the predictions as a table.

        Raises:
            PollenlabError: There is no such model, or no usable image.
        """
        return self.inference_service.predict_images(images, model, um_per_px=um_per_px)

    def evaluate(self, data: PathLike, model: ModelReference = "champion") -> Evaluation:
        """Measure a model's accuracy on a labelled dataset.

        A grain whose class is not in the model's training set counts as an error.

        Args:
            data: A labelled dataset, as for `train`.
            model: A version number, an alias or the directory of an exported model.

        Returns:
            The overall and per-class metrics, and the number of grains that the model was trained
            on.

        Raises:
            PollenlabError: There is no such model, or `data` is invalid.
        """
        return self.inference_service.evaluate_model(data, model)

    def segment(
        self,
        fields: ImageInputs,
        out: PathLike,
        um_per_px: float | None = None,
        boxes: PathLike | None = None,
        *,
        detector: ModelReference = "champion",
        use_boxes: PathLike | None = None,
    ) -> SegmentationExport:
        """Detect the grains in whole microscope fields, and write crops, overlays and boxes.

        Args:
            fields: Images or focal stacks of fields, in any form that `predict` accepts.
            out: A new or empty directory.
            um_per_px: The scale in micrometres per pixel. The default is the files' metadata.
            boxes: Annotated boxes (CSV, COCO or YOLO) to score the detector against.
            detector: A detector's version number, "built-in", or an exported detector's directory.
            use_boxes: A box file of another tool, which gives the grains in place of a detector.

        Returns:
            The position of each grain and piece of debris, and the detector's score if `boxes` is
            given.

        Raises:
            PollenlabError: There is no usable field, or `out` is not empty.
        """
        return self.inference_service.segment_fields(
            fields, out, um_per_px, boxes, detector=detector, use_boxes=use_boxes
        )

    def train_detector(
        self,
        data: PathLike | None = None,
        detector: int | str = "champion",
        *,
        samples: Sequence[str] = (),
        steps: int | None = None,
    ) -> DetectorTraining:
        """Fine-tune the grain detector on boxed or corrected fields, and register a version.

        Without `data` or `samples`, it trains on the corrections in every sample.

        Args:
            data: A box file or directory that marks every grain of its fields.
            detector: The detector to start from: a version number, or "built-in".
            samples: Samples whose fields were corrected in review.
            steps: The number of training steps. The default takes a few minutes.

        Returns:
            The version, and the scores of it and of its base on the same held-out fields.

        Raises:
            PollenlabError: `data` is invalid, or there are fewer than two usable fields.
        """
        return self.detector_service.train_detector(data, detector, samples, steps)

    def detectors(self) -> list[DetectorVersion]:
        """Return the trained detectors, newest first."""
        return self.detector_service.list_versions()

    def evaluate_detector(
        self, data: PathLike, detector: ModelReference = "champion"
    ) -> DetectorEvaluation:
        """Score a detector on the fields of a box file.

        Args:
            data: A box file or directory that marks every grain of its fields.
            detector: A version number, "built-in", or an exported detector's directory.

        Raises:
            PollenlabError: `detector` does not exist, or `data` marks no readable field.
        """
        return self.detector_service.evaluate_detector(data, detector)

    def promote_detector(self, version: int | str, reason: str = "") -> DetectorPromotion:
        """Make a detector the one that `segment` and `honey` use by default.

        Args:
            version: A version number, or "built-in".
            reason: Required if its recall or F1 is below the champion's on the same held-out
                fields, or if the two cannot be compared.

        Raises:
            PollenlabError: `version` does not exist, or a required `reason` is empty.
        """
        return self.detector_service.promote_version(version, reason)

    def rollback_detector(self, reason: str = "") -> PromotionEvent:
        """Restore the previous champion detector.

        Args:
            reason: Stored in the history.

        Raises:
            PollenlabError: There is no promotion to undo.
        """
        return self.detector_service.roll_back_champion(reason)

    def detector_history(self) -> list[PromotionEvent]:
        """Return every change of the champion detector, oldest first. Version 0 is built-in."""
        return self.detector_service.list_promotions()

    def export_detector(self, out: PathLike, detector: ModelReference = "champion") -> Path:
        """Copy a detector to a directory, without any of its fields.

        Args:
            out: A new or empty directory.
            detector: A version number, or "built-in".

        Raises:
            PollenlabError: `detector` does not exist, or `out` is not empty.
        """
        return self.detector_service.export_detector(out, detector)

    def honey(
        self,
        images: ImageInputs,
        model: ModelReference = "champion",
        *,
        fields: bool = False,
        sample: str | None = None,
        new: bool = False,
        um_per_px: float | None = None,
        details: Mapping[str, str] | None = None,
        measurements: Mapping[str, object] | None = None,
        rules: str | Sequence[str] | None = None,
        detector: ModelReference = "champion",
        use_boxes: PathLike | None = None,
    ) -> Assessment:
        """Classify the grains of one honey sample, store it, and evaluate the rules.

        Args:
            images: A file or directory, or a list of those and of `(name, bytes)` pairs.
            model: A version number, an alias or the directory of an exported model.
            fields: Whether the images are whole fields rather than single grains.
            sample: The sample's name. If it exists, the images are added to it. The default is an
                unused name derived from the input paths.
            new: Refuse a `sample` that already exists.
            um_per_px: The scale in micrometres per pixel. The default is the files' metadata.
            details: Text for the report, such as `{"producer": "..."}`.
            measurements: Laboratory measurements, such as `{"conductivity": 0.8}`.
            rules: The rule sets or rules to apply. The choice is stored with the sample.
            detector: A detector's version number, "built-in", or an exported detector's directory.
            use_boxes: A box file of another tool, which gives the grains in place of a detector.

        Returns:
            The pollen spectrum in `taxa`, and the result of each rule in `verdicts`.

        Raises:
            PollenlabError: An argument is invalid, or there is no usable image. Nothing is stored.
        """
        return self.sample_service.analyze_images(
            images,
            model,
            fields=fields,
            sample=sample,
            new=new,
            um_per_px=um_per_px,
            details=details,
            measurements=measurements,
            rules=rules,
            detector=detector,
            use_boxes=use_boxes,
        )

    def read_count_sheet(
        self,
        table: PathLike | tuple[str, bytes],
        *,
        columns: Mapping[str, str] | None = None,
        groups: str | None = None,
        ignore_rows: str | Sequence[int] = (),
        worksheet: str | None = None,
    ) -> CountSheet:
        """Read a manual count sheet without storing it. `honey_counts` accepts the result.

        Args:
            table: A CSV or xlsx file, or a pair of its name and its content.
            columns: Roles by column letter or range, such as `{"A": "sample", "C:E": "count"}`.
            groups: Whether several count columns, blocks or worksheets are separate `samples`, or
                `parts` of one sample.
            ignore_rows: Row numbers, starting at 1, or text such as "7,9-12".
            worksheet: The only worksheet to read.

        Returns:
            Each sample's counts in `samples`, and how the sheet was read in `layout`.

        Raises:
            PollenlabError: The file is missing, unreadable or over a limit, or a cell is invalid or
                ambiguous.
        """
        return self.sample_service.read_count_sheet(
            table, columns=columns, groups=groups, ignore_rows=ignore_rows, worksheet=worksheet
        )

    def honey_counts(
        self,
        table: PathLike | tuple[str, bytes] | CountSheet,
        *,
        sample: str | None = None,
        new: bool = False,
        replace: bool = False,
        details: Mapping[str, str] | None = None,
        measurements: Mapping[str, object] | None = None,
        rules: str | Sequence[str] | None = None,
    ) -> list[Assessment]:
        """Store every sample of a manual count sheet, and evaluate the rules.

        A count that has the name of a sample with images is compared with the model's count.

        Args:
            table: A CSV or xlsx file, a pair of its name and its content, or the result of
                `read_count_sheet`.
            sample: The name, if the sheet has one sample. The default comes from the sheet or the
                file name.
            new: Refuse a `sample` that already exists.
            replace: Replace a sample's existing manual count.
            details: Text for the report, such as `{"producer": "..."}`.
            measurements: Laboratory measurements, such as `{"conductivity": 0.8}`.
            rules: The rule sets or rules to apply. The choice is stored with the sample.

        Returns:
            The assessment of each sample.

        Raises:
            PollenlabError: The sheet or an argument is invalid, or a sample already has a manual
                count. No sample is stored.
        """
        return self.sample_service.store_counts(
            table,
            sample=sample,
            new=new,
            replace=replace,
            details=details,
            measurements=measurements,
            rules=rules,
        )

    def samples(self, *, archived: bool = False) -> list[SampleSummary]:
        """Return a summary of each stored sample, newest first.

        Args:
            archived: List the archived samples instead.
        """
        return self.sample_service.list_samples(archived)

    def sample(self, name: str) -> Sample:
        """Return a stored sample, to assess, review, audit, report or sign it.

        Args:
            name: The sample's name.

        Raises:
            PollenlabError: There is no such sample.
        """
        return self.sample_service.get_sample(name)

    def compare_sample(self, name: str, *, manual: bool | None = None) -> SampleComparison:
        """Find the stored samples most like one, and taxa unusual for its declared origin or type.

        Args:
            name: The sample's name.
            manual: Whether to compare its manual count. None takes the signed count, or the larger.

        Raises:
            PollenlabError: There is no such sample, or its count awaits an audit.
        """
        return self.season_service.compare_sample(name, manual)

    def season(
        self, since: date | str | int | None = None, until: date | str | int | None = None
    ) -> Season:
        """Return a period's samples as one table, with the model's bias and repeatability.

        Args:
            since: The first date of analysis, or its year.
            until: The last date of analysis, or its year.

        Returns:
            The table. Its method `write(directory)` saves it as xlsx and CSV.

        Raises:
            PollenlabError: A date is invalid.
        """
        return self.season_service.load_season(since, until)

    def laboratory(self) -> Laboratory:
        """Return the laboratory's name, address, logo and defaults for reports."""
        return self.laboratory_service.get_laboratory()

    def set_laboratory(
        self,
        *,
        name: str | None = None,
        address: str | None = None,
        method: str | None = None,
        language: str | None = None,
        logo: PathLike | bytes | None = None,
    ) -> Laboratory:
        """Store the laboratory's details for all later reports, in all projects.

        None keeps a value, and empty text or bytes delete it.

        Args:
            name: The laboratory's name.
            address: Its address and contact details, in up to 8 lines.
            method: Its procedure for preparing and counting a sample.
            language: The default language of reports: "en", "el", "de" or "es".
            logo: An image file, or its content.

        Raises:
            PollenlabError: A value is invalid. Nothing is then stored.
        """
        return self.laboratory_service.set_laboratory(
            logo, name=name, address=address, method=method, language=language
        )

    def rules(self) -> RuleCatalog:
        """Return the built-in honey rules, merged with those of the workspace's `rules.toml`."""
        return self.taxonomy_service.load_rules()

    def taxa(self) -> TaxonTable:
        """Return the built-in table of taxa, merged with the workspace's `taxa.csv`."""
        return self.taxonomy_service.load_taxa()

    def class_taxon(
        self,
        name: str | Sequence[str],
        nectar: str | None = None,
        *,
        group: str = "",
        synonyms: Sequence[str] = (),
        source: str = "",
        representation: str | None = None,
        distinct: bool = False,
    ) -> None:
        """Add or update entries in the laboratory's table of taxa.

        Args:
            name: One taxon, or several that get the same values.
            nectar: "yes", "no" or "not pollen".
            group: The group of taxa with similar pollen.
            synonyms: Other names of the taxon, such as a misspelling in a count.
            source: The literature reference. Without one, reports mark the entry as not verified.
            representation: The pollen's representation in honey: "over", "normal" or "under".
            distinct: Confirm that a new name is not a misspelling of a known taxon.

        Raises:
            PollenlabError: A value is invalid, a synonym names another taxon, or a new name may be
                a misspelling. Nothing is added.
        """
        self.taxonomy_service.update_taxa(
            name,
            nectar,
            group=group,
            synonyms=synonyms,
            source=source,
            representation=representation,
            distinct=distinct,
        )

    def rename_taxon(self, name: str, new_name: str) -> None:
        """Show a taxon under a new name in every sample. The old name keeps working.

        Stored answers, models and signed reports are not rewritten. To reverse it, rename it back.

        Args:
            name: A taxon, a model's class or a name from an answer.
            new_name: The name to show.

        Raises:
            PollenlabError: `new_name` is invalid, or both names are different known taxa.
        """
        self.taxonomy_service.rename_taxon(name, new_name)

    def forget_taxon(self, name: str | Sequence[str]) -> list[str]:
        """Remove entries from the laboratory's table, so that the built-in table applies again.

        Args:
            name: One or more taxa or synonyms.

        Returns:
            The names that were removed.
        """
        return self.taxonomy_service.remove_taxa(name)

    def clean(
        self,
        versions: Sequence[int | str] = (),
        keep: int | None = None,
        *,
        checkpoints: bool = False,
        remove: bool = False,
        untracked: bool = False,
    ) -> CleanupResult:
        """List, or remove, caches, failed runs and versions that are no longer needed.

        A champion, a component of another version and a version that has classified a sample are
        never removed.

        Args:
            versions: Version numbers to include.
            keep: Also include all but this many best versions of each dataset version.
            checkpoints: Also include the checkpoints of unfinished training.
            remove: Remove the items. Otherwise they are only listed.
            untracked: On a server, also include versions that a client with release 0.1.0 may have
                used without recording it.

        Returns:
            The items with their sizes in bytes, and why each protected version is kept.

        Raises:
            PollenlabError: A version in `versions` is protected or does not exist, or the workspace
                is in use.
        """
        return self.cleanup_service.clean_workspace(
            versions, keep, checkpoints=checkpoints, remove=remove, untracked=untracked
        )

    @cached_property
    def adaptation_service(self) -> AdaptationService:
        """The service to adapt a model to new labelled or reviewed grains."""
        from pollenlab.lab.adaptation_service import AdaptationService

        return AdaptationService(self.context)

    @cached_property
    def analysis_service(self) -> AnalysisService:
        """The service to explore a dataset, and explain a model's predictions."""
        from pollenlab.lab.analysis_service import AnalysisService

        return AnalysisService(self.context)

    @cached_property
    def cleanup_service(self) -> CleanupService:
        """The service to free disk space in the workspace."""
        from pollenlab.lab.cleanup_service import CleanupService

        return CleanupService(self.context)

    @cached_property
    def dataset_service(self) -> DatasetService:
        """The service to add, upload, edit and inspect datasets."""
        from pollenlab.lab.dataset_service import DatasetService

        return DatasetService(self.context)

    @cached_property
    def detector_service(self) -> DetectorService:
        """Grain detectors."""
        from pollenlab.lab.detector_service import DetectorService

        return DetectorService(self.context)

    @cached_property
    def diagnostics_service(self) -> DiagnosticsService:
        """The service to check the installation and the workspace."""
        from pollenlab.lab.diagnostics_service import DiagnosticsService

        return DiagnosticsService(self.context)

    @cached_property
    def experiment_service(self) -> ExperimentService:
        """The service to reproduce published experiments."""
        from pollenlab.lab.experiment_service import ExperimentService

        return ExperimentService(self.context)

    @cached_property
    def honey_set_service(self) -> HoneySetService:
        """The service to rank versions on labelled grains from honey."""
        from pollenlab.lab.honey_set_service import HoneySetService

        return HoneySetService(self.context)

    @cached_property
    def inference_service(self) -> InferenceService:
        """The service to classify, evaluate and segment images."""
        from pollenlab.lab.inference_service import InferenceService

        return InferenceService(self.context)

    @cached_property
    def job_service(self) -> JobService:
        """The service to run long operations as background jobs."""
        from pollenlab.lab.job_service import JobService

        return JobService(self.context)

    @cached_property
    def laboratory_service(self) -> LaboratoryService:
        """The service to read and change the laboratory's letterhead."""
        from pollenlab.lab.laboratory_service import LaboratoryService

        return LaboratoryService(self.context)

    @cached_property
    def library_service(self) -> LibraryService:
        """The service to build libraries from reference slides, and to review their crops."""
        from pollenlab.lab.library_service import LibraryService

        return LibraryService(self.context)

    @cached_property
    def registry_service(self) -> RegistryService:
        """The service to promote, roll back, export and import versions."""
        from pollenlab.lab.registry_service import RegistryService

        return RegistryService(self.context)

    @cached_property
    def run_service(self) -> RunService:
        """The service to list, read, compare and annotate runs."""
        from pollenlab.lab.run_service import RunService

        return RunService(self.context)

    @cached_property
    def sample_service(self) -> SampleService:
        """The service to analyse, store and list honey samples."""
        from pollenlab.lab.sample_service import SampleService

        return SampleService(self.context)

    @cached_property
    def search_service(self) -> SearchService:
        """The service to run and read hyperparameter searches."""
        from pollenlab.lab.search_service import SearchService

        return SearchService(self.context)

    @cached_property
    def season_service(self) -> SeasonService:
        """Operations on all samples at once."""
        from pollenlab.lab.season_service import SeasonService

        return SeasonService(self.context)

    @cached_property
    def taxonomy_service(self) -> TaxonomyService:
        """The service to read and edit the laboratory's honey rules and taxa."""
        from pollenlab.lab.taxonomy_service import TaxonomyService

        return TaxonomyService(self.context)

    @cached_property
    def training_service(self) -> TrainingService:
        """The service to train models and ensembles."""
        from pollenlab.lab.training_service import TrainingService

        return TrainingService(self.context)
