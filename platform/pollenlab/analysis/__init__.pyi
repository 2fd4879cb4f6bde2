from .augmentation_preview import render_augmentation_previews as render_augmentation_previews
from .dataset_models import (
    DatasetModel as DatasetModel,
    list_dataset_models as list_dataset_models,
    select_stored_embeddings as select_stored_embeddings,
)
from .label_issues import (
    LabelIssue as LabelIssue,
    LabelIssueReport as LabelIssueReport,
    find_label_issues as find_label_issues,
)
from .occlusion import OcclusionMap as OcclusionMap, compute_occlusion_map as compute_occlusion_map
from .projection import (
    EmbeddingProjection as EmbeddingProjection,
    project_embeddings as project_embeddings,
)
