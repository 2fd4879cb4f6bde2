"""Choose each branch's preprocessor and network, and compute its embeddings of the dataset."""

from collections import OrderedDict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from pollenlab.array_types import BoolArray
from pollenlab.recipes import TrainingContext
from pollenlab.serving import (
    BrightFieldPreprocessor,
    ImagePreprocessor,
    OpenVinoNetwork,
    StackPreprocessor,
)
from pollenlab.system import map_blas_tasks
from pollenlab_trainers.backbones.catalog import BACKBONES
from pollenlab_trainers.backbones.graph_cache import GraphSpec, load_frozen_networks
from pollenlab_trainers.backbones.weights import BackboneWeights
from pollenlab_trainers.frozen.debris import extract_debris_features
from pollenlab_trainers.frozen.features import FeatureRequest, extract_features
from pollenlab_trainers.frozen.projection import (
    BranchEmbeddings,
    fit_principal_components,
    rescale_embeddings,
)
from pollenlab_trainers.frozen.settings import FrozenSettings, HeadSettings

# With `copies="auto"`, the number of augmented copies in the whole dataset. The effect of a new
# stain is estimated from all copies together, so a small dataset needs more of each grain.
_TARGET_TOTAL_COPY_COUNT = 3000
_MAX_AUTO_COPY_COUNT = 3

# The trials of a search mostly share their principal components.
_MAX_CACHED_PROJECTION_COUNT = 6
_projection_cache: OrderedDict[tuple[object, ...], BranchEmbeddings] = OrderedDict()


@dataclass(frozen=True)
class BranchRequests:
    """The features that one branch needs.

    Attributes:
        views: The unmodified grain, then each augmented copy.
        perturbed: The perturbed grain, for the transfer score.
    """

    views: list[FeatureRequest]
    perturbed: FeatureRequest


def plan_branches(
    settings: HeadSettings, weights: BackboneWeights, grain_count: int
) -> list[BranchRequests]:
    """Return the grey or stack branch, followed by the colour branch if it is enabled."""
    backbone, size = BACKBONES[settings.backbone], settings.size
    if settings.copies == "auto":
        copy_counts = [min(_MAX_AUTO_COPY_COUNT, max(1, _TARGET_TOTAL_COPY_COUNT // grain_count))]
    else:
        copy_counts = [settings.copies]
    preprocessors: list[ImagePreprocessor | StackPreprocessor]
    if isinstance(settings, FrozenSettings):
        preprocessors = [BrightFieldPreprocessor("grey", size)]
        specs = [GraphSpec(size, settings.stages or backbone.gray_stages, "whole")]
        if settings.colour:
            stages = settings.colour_stages or backbone.color_stages
            is_round = backbone.is_transformer and not settings.colour_corners
            preprocessors.append(ImagePreprocessor("colour", settings.colour_size))
            specs.append(GraphSpec(settings.colour_size, stages, "round" if is_round else "whole"))
            copy_counts.append(settings.colour_copies)
    else:
        preprocessors = [StackPreprocessor.from_size(size)]
        specs = [GraphSpec(size, settings.stages or backbone.stack_stages, "wall")]

    def create_requests(
        preprocessor: ImagePreprocessor | StackPreprocessor,
        network: OpenVinoNetwork,
        copy_count: int,
    ) -> BranchRequests:
        views = [
            FeatureRequest(preprocessor, network, copy_index, settings.seed)
            for copy_index in range(copy_count + 1)
        ]
        return BranchRequests(views, FeatureRequest(preprocessor, network, is_perturbed=True))

    is_quantized = settings.int8 and backbone.is_transformer
    specs = [spec._replace(is_quantized=is_quantized) for spec in specs]
    if backbone.base_name:
        networks = load_frozen_networks(backbone, weights, specs[:1])
        networks += load_frozen_networks(BACKBONES[backbone.base_name], weights, specs[1:])
    else:
        networks = load_frozen_networks(backbone, weights, specs)
    return list(map(create_requests, preprocessors, networks, copy_counts, strict=True))


def embed_dataset(
    context: TrainingContext, branches: Sequence[BranchRequests], settings: HeadSettings
) -> list[BranchEmbeddings]:
    """Return the embeddings of each of `branches`, from projections fitted on training grains.

    Validation grains are left out of that fit, so that they behave as new grains will.
    """
    split = context.split
    train_mask = np.asarray(split.subsets == "train")
    common_key = split.fingerprint, settings.components, settings.seed
    keys = [
        (*common_key, *(request.cache_key for request in [*branch.views, branch.perturbed]))
        for branch in branches
    ]
    cache = _projection_cache if context.is_validation_only else OrderedDict()
    missing = {key: branch for key, branch in zip(keys, branches, strict=True) if key not in cache}
    masks: dict[FeatureRequest, BoolArray] = {}
    for branch in missing.values():
        masks |= dict.fromkeys(branch.views, np.ones_like(train_mask))
        masks[branch.perturbed] = split.perturbation_mask
    grains = split.dataset.grains
    features = extract_features(grains, masks, context.cache_directory) if masks else {}
    debris_features = {
        request: extract_debris_features(request, len(grains), context.cache_directory)
        for request in (branch.views[0] for branch in missing.values())
        if request.preprocessor.kind == "grey"
    }

    def project_branch(branch: BranchRequests) -> BranchEmbeddings:
        # Popping frees each branch's features as soon as they are projected.
        view_features = [features.pop(request) for request in branch.views]
        perturbed_features = features.pop(branch.perturbed)
        return fit_principal_components(
            view_features,
            perturbed_features,
            train_mask,
            settings.components,
            settings.seed,
            unit_norm=branch.views[0].preprocessor.kind == "grey",
            debris_features=debris_features.get(branch.views[0]),
        )

    cache.update(zip(missing, map_blas_tasks(project_branch, list(missing.values())), strict=True))
    for key in keys:
        cache.move_to_end(key)
    while len(cache) > _MAX_CACHED_PROJECTION_COUNT:
        cache.popitem(last=False)
    keep_residual = split.dataset.dimensions == 2
    return [
        rescale_embeddings(
            cache[key],
            train_mask,
            damping=settings.damping,
            gamma=settings.gamma,
            keep_residual=keep_residual,
        )
        for key in keys
    ]
