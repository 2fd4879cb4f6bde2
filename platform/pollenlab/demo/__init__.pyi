from .confocal import write_stacks as write_stacks
from .run import run_demo as run_demo
from .synthetic_grains import (
    MORPHOLOGIES as MORPHOLOGIES,
    STAINS as STAINS,
    draw_grain as draw_grain,
)
