"""The 3D descriptors on a real stack, and their kernels in a new process."""

import os
import subprocess
import sys

import numpy as np

from pollenlab.data.volumes import Volume, read_volume
from pollenlab.descriptors3d.describe import compute_descriptor, descriptor_maps
from pollenlab.descriptors3d.parameters import DescriptorParameters


def test_descriptor_of_real_stack_is_invariant_to_quarter_turn(real_data):
    stack = read_volume(min((real_data / "urticaceae3d").rglob("*.tif*")))
    rotated, parameters = Volume(np.rot90(stack.voxels, 1, (0, 2))), DescriptorParameters()
    expected = compute_descriptor(stack, parameters)
    np.testing.assert_array_equal(compute_descriptor(rotated, parameters), expected)
    assert len(descriptor_maps(stack).key_points) > 1000


def test_numba_is_imported_lazily_and_needs_no_writable_cache(tmp_path):
    code = """if True:
        import sys, pollenlab.recipes, pollenlab.serving.model_io
        pollenlab.recipes.load_installed_recipes()
        assert "numba" not in sys.modules
        from pollenlab.descriptors3d.slkp import _get_sign
        print(_get_sign(-5, 2), type(_get_sign._cache).__name__)
    """
    # Numba's only permitted cache directory lies under a regular file.
    (tmp_path / "file").touch()
    environment = os.environ | {
        "NUMBA_CACHE_DIR": str(tmp_path / "file" / "cache"),
        "NUMBA_CACHE_LOCATOR_CLASSES": "UserProvidedCacheLocator",
    }
    output = subprocess.check_output([sys.executable, "-c", code], env=environment, text=True)
    assert output == "-1 NullCache\n"
