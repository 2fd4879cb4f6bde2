from .adaptation.features import (
    AdaptationExample as AdaptationExample,
    list_dataset_examples as list_dataset_examples,
)
from .adaptation.run import Adaptation as Adaptation, adapt_model as adapt_model
from .code_version import compute_code_version as compute_code_version
from .ensembles import EnsembleRun as EnsembleRun, register_ensembles as register_ensembles
from .holdout_models import recover_holdout_model as recover_holdout_model
from .kernel_ridge import fit_kernel_head as fit_kernel_head
from .recipe_runner import TrialPrunedError as TrialPrunedError, run_recipe as run_recipe
from .result_logging import log_training_results as log_training_results
from .spec import TrainingSpec as TrainingSpec
from .train import TrainingRun as TrainingRun, train_model as train_model
