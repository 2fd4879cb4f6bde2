"""The trainers' installation checks: the device, the weights and imgaug."""

from pollenlab.diagnostics import CheckResult
from pollenlab.errors import PollenlabError
from pollenlab.serving import find_inference_device
from pollenlab_trainers.backbones.catalog import BACKBONES
from pollenlab_trainers.backbones.weights import find_cached_repository
from pollenlab_trainers.cretan.augmentation import create_augmenter
from pollenlab_trainers.cretan.settings import CretanSettings
from pollenlab_trainers.fit.device import find_device


def run_checks() -> list[CheckResult]:
    """Run the checks. This is an entry point of the group `pollenlab.checks`."""
    return [_check_device(), _check_weights(), _check_imgaug()]


def _check_device() -> CheckResult:
    device, inference_device = find_device(), find_inference_device()
    detail = (
        f"Fine-tuning: {device}. {device.reason} Frozen features, detection and prediction: "
        f"{'GPU' if inference_device.is_gpu else 'CPU'}. {inference_device.reason}"
    )
    return CheckResult("device", True, detail)


def _check_weights() -> CheckResult:
    cached_names = ", ".join(
        name
        for name, backbone in BACKBONES.items()
        if isinstance(backbone.weights_source, str)
        and find_cached_repository(backbone.weights_source)
    )
    detail = f"Cached from the Hub: {cached_names or 'none'}. Others are downloaded on first use."
    return CheckResult("weights", True, detail)


def _check_imgaug() -> CheckResult:
    try:
        create_augmenter(CretanSettings())
    except PollenlabError as error:
        return CheckResult("imgaug", False, str(error))
    return CheckResult("imgaug", True, "imgaug can be imported.")
