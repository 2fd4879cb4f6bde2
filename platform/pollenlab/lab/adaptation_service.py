"""Adapt a model to new labelled or reviewed grains."""

from collections.abc import Sequence

from pollenlab.data import DIMENSION_NAMES, Dataset
from pollenlab.errors import PollenlabError
from pollenlab.lab.context import LabContext, ModelReference, PathLike
from pollenlab.lab.honey_set_service import HoneySetService
from pollenlab.lab.sample_service import SampleService
from pollenlab.lab.taxonomy_service import TaxonomyService
from pollenlab.serving import Model
from pollenlab.training import Adaptation, AdaptationExample, adapt_model, list_dataset_examples


class AdaptationService:
    """Collects the training examples for an adaptation, and runs it."""

    def __init__(self, context: LabContext) -> None:
        self._context = context
        self._honey_set_service = HoneySetService(context)
        self._sample_service = SampleService(context)
        self._taxonomy_service = TaxonomyService(context)

    def adapt_model(
        self,
        data: PathLike | None = None,
        model: ModelReference = "champion",
        *,
        samples: Sequence[str] = (),
    ) -> Adaptation:
        """Register an adapted version of `model`. See `Lab.adapt`."""
        dataset = self._context.load_grain_dataset(data).deduplicate_grains() if data else None
        parent = self._context.load_model(model)
        repository = self._sample_service.open_repository()
        examples = self._list_dataset_examples(data, dataset, parent) if data and dataset else []
        if not dataset and not samples:
            samples = [sample.name for sample in repository.list_samples() if sample.reviewed]
        unreviewed_examples = []
        for name in samples:
            examples += repository.list_reviewed_examples(name, parent.metadata.dimensions)
            unreviewed_examples += repository.list_unreviewed_examples(name)
        self._context.close_stale_runs()
        adaptation = adapt_model(
            self._context.open_project(),
            parent,
            examples,
            source=dataset.source.resolve().name if dataset else "reviewed grains",
            get_taxon_key=self._taxonomy_service.load_taxa().key,
            skipped=dataset.skipped if dataset else (),
            withdrawn_ids=repository.list_withdrawn_digests(),
            unreviewed_examples=unreviewed_examples,
        )
        self._honey_set_service.score_versions()
        return adaptation

    def _list_dataset_examples(
        self, data: PathLike, dataset: Dataset, parent: Model
    ) -> list[AdaptationExample]:
        if dataset.dimensions != parent.metadata.dimensions:
            raise PollenlabError(
                f"The model takes {DIMENSION_NAMES[parent.metadata.dimensions]}, but the data "
                f"contains {DIMENSION_NAMES[dataset.dimensions]}."
            )
        # Images of more than 8 bits must be scaled as the parent's training images were.
        value_ranges = parent.read_value_ranges()
        rescaled = self._context.load_dataset(data, value_ranges) if value_ranges else None
        return list_dataset_examples(dataset, rescaled)
