from .describe import (
    DESCRIPTOR_SHAPES as DESCRIPTOR_SHAPES,
    DescriptorExtractor as DescriptorExtractor,
    DescriptorMaps as DescriptorMaps,
    compute_descriptor as compute_descriptor,
    descriptor_maps as descriptor_maps,
)
from .grid import get_voxel_size as get_voxel_size
from .parameters import (
    DESCRIPTOR_REVISION as DESCRIPTOR_REVISION,
    DescriptorParameters as DescriptorParameters,
    DescriptorType as DescriptorType,
)
from .transforms import create_z_rotation as create_z_rotation, warp_volume as warp_volume
