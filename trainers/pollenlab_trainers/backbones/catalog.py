"""The catalogue of pretrained networks. Importing it loads neither Keras nor NumPy."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

_KERAS_WEIGHTS_URL = "https://storage.googleapis.com/tensorflow/keras-applications"
# Earlier transformer blocks encode the slide more than the taxon.
_TRANSFORMER_STACK_STAGES = (7, 8, 9)


@dataclass(frozen=True)
class KerasWeightsFile:
    """A weights file of `keras.applications`, with the checksum that Keras publishes for it."""

    url: str
    md5: str


@dataclass(frozen=True, kw_only=True)
class Backbone:
    """A pretrained network, divided into stages that are numbered from 1.

    Attributes:
        name: The value of the `backbone` setting.
        abbreviation: The letters that stand for it in ensemble names.
        weights_source: A repository on the Hugging Face Hub, or a Keras weights file.
        stage_count: The number of stages.
        gray_stages: The stages that the frozen recipe pools by default for its grey view.
        color_stages: The same for its colour view.
        min_size: The smallest input size, in pixels.
        size_multiple: The input size must be a multiple of this.
        base_name: For a network that was fine-tuned on grey pollen images, the backbone that it
            started from. The frozen recipe's colour view uses that one.
    """

    name: str
    abbreviation: str
    weights_source: str | KerasWeightsFile
    stage_count: int
    gray_stages: tuple[int, ...]
    color_stages: tuple[int, ...]
    min_size: int
    size_multiple: int = 1
    base_name: str | None = None

    @property
    def is_transformer(self) -> bool:
        """Whether its stages output tokens rather than feature maps."""
        return self.name.startswith("dinov2")

    @property
    def stack_stages(self) -> tuple[int, ...]:
        """The stages that the stack recipe pools by default."""
        return _TRANSFORMER_STACK_STAGES if self.is_transformer else self.gray_stages

    def validate_input(self, size: int, stages: Sequence[int] = ()) -> None:
        """Raise `ValueError` unless the network accepts `size` pixels and has all `stages`."""
        if size < self.min_size:
            raise ValueError(f"{self.name} needs a size of at least {self.min_size}, not {size}")
        if size % self.size_multiple:
            nearest_size = round(size / self.size_multiple) * self.size_multiple
            raise ValueError(
                f"{self.name} needs a size that is a multiple of {self.size_multiple}, "
                f"such as {nearest_size}, not {size}"
            )
        if not all(1 <= stage <= self.stage_count for stage in stages):
            raise ValueError(f"{self.name} has stages 1 to {self.stage_count}, not {list(stages)}")


def _locate_keras_weights(application_name: str, md5: str) -> KerasWeightsFile:
    file_name = f"{application_name}_weights_tf_dim_ordering_tf_kernels_notop.h5"
    return KerasWeightsFile(f"{_KERAS_WEIGHTS_URL}/{application_name}/{file_name}", md5)


_DINOV2_SMALL = Backbone(
    name="dinov2-small",
    abbreviation="d",
    weights_source="facebook/dinov2-small",
    stage_count=12,
    gray_stages=(6, 8, 10, 12),
    color_stages=(2, 4, 6, 8),
    min_size=14,
    size_multiple=14,
)
_BACKBONE_LIST = (
    replace(
        _DINOV2_SMALL,
        name="dinov2-pollen",
        gray_stages=(10, 12),
        base_name=_DINOV2_SMALL.name,
    ),
    _DINOV2_SMALL,
    replace(
        _DINOV2_SMALL, name="dinov2-base", abbreviation="db", weights_source="facebook/dinov2-base"
    ),
    Backbone(
        name="resnet50",
        abbreviation="r",
        weights_source="timm/resnet50.a1_in1k",
        stage_count=4,
        gray_stages=(2, 3),
        color_stages=(1, 2, 3),
        min_size=32,
    ),
    Backbone(
        name="inception-resnet-v2",
        abbreviation="ir",
        weights_source="timm/inception_resnet_v2.tf_in1k",
        stage_count=4,
        gray_stages=(1, 2, 3),
        color_stages=(1, 2),
        min_size=75,
    ),
    Backbone(
        name="inception-v3",
        abbreviation="i",
        weights_source=_locate_keras_weights("inception_v3", "bcbd6486424b2319ff4ef7d526e38f63"),
        stage_count=4,
        gray_stages=(1, 2, 3),
        color_stages=(1, 2),
        min_size=75,
    ),
    Backbone(
        name="xception",
        abbreviation="x",
        weights_source=_locate_keras_weights("xception", "b0042744bf5b25fce3cb969f33bebb97"),
        stage_count=4,
        gray_stages=(1, 2, 3),
        color_stages=(1, 2),
        min_size=71,
    ),
    Backbone(
        name="efficientnet-b0",
        abbreviation="e",
        weights_source="timm/efficientnet_b0.ra_in1k",
        stage_count=5,
        gray_stages=(2, 3, 4, 5),
        color_stages=(1, 2, 3, 4),
        min_size=32,
    ),
    Backbone(
        name="mobilenet-v3",
        abbreviation="m",
        weights_source="timm/mobilenetv3_large_100.ra_in1k",
        stage_count=5,
        gray_stages=(2, 3, 4, 5),
        color_stages=(1, 2, 3, 4),
        min_size=32,
    ),
)
BACKBONES = {backbone.name: backbone for backbone in _BACKBONE_LIST}
