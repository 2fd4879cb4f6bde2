from .assessment import AssessmentOutput as AssessmentOutput
from .base import JsonOutput as JsonOutput
from .detectors import (
    DetectorEvaluationOutput as DetectorEvaluationOutput,
    DetectorListOutput as DetectorListOutput,
    DetectorPromotionOutput as DetectorPromotionOutput,
    DetectorTrainingOutput as DetectorTrainingOutput,
)
from .experiments import (
    CretanStudyOutput as CretanStudyOutput,
    SlkpOlbpStudyOutput as SlkpOlbpStudyOutput,
)
from .history import ChangeListOutput as ChangeListOutput
from .inference import (
    EvaluationOutput as EvaluationOutput,
    PredictionOutput as PredictionOutput,
    SegmentationOutput as SegmentationOutput,
)
from .registry import (
    EmptyHoneySetOutput as EmptyHoneySetOutput,
    ExportOutput as ExportOutput,
    HistoryOutput as HistoryOutput,
    HoneySetOutput as HoneySetOutput,
    ImportOutput as ImportOutput,
    ModelHistoryOutput as ModelHistoryOutput,
    PromotionEventOutput as PromotionEventOutput,
    PromotionOutput as PromotionOutput,
    RunListOutput as RunListOutput,
)
from .review import ReviewQueueOutput as ReviewQueueOutput
from .samples import (
    HoneyBatchOutput as HoneyBatchOutput,
    HoneyOutput as HoneyOutput,
    LaboratoryOutput as LaboratoryOutput,
    ReportOutput as ReportOutput,
    ReviewListOutput as ReviewListOutput,
    SampleListOutput as SampleListOutput,
    SampleOutput as SampleOutput,
    SheetPreviewOutput as SheetPreviewOutput,
)
from .season import (
    QuantifyOutput as QuantifyOutput,
    SampleComparisonOutput as SampleComparisonOutput,
    SeasonOutput as SeasonOutput,
)
from .system import (
    CleanupOutput as CleanupOutput,
    DashboardOutput as DashboardOutput,
    DemoOutput as DemoOutput,
    DoctorOutput as DoctorOutput,
    JobListOutput as JobListOutput,
    JobOutput as JobOutput,
)
from .taxonomy import RulesOutput as RulesOutput, TaxonListOutput as TaxonListOutput
from .training import (
    AdaptationOutput as AdaptationOutput,
    EnsembleListOutput as EnsembleListOutput,
    InspectionOutput as InspectionOutput,
    LibraryOutput as LibraryOutput,
    RecipeListOutput as RecipeListOutput,
    RecipeOutput as RecipeOutput,
    SearchOutput as SearchOutput,
    TrainingOutput as TrainingOutput,
)
