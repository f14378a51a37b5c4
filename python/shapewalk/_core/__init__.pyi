from . import chamfer as chamfer
from . import contour as contour
from . import figure as figure
from . import network as network

instruction_set: str
instruction_sets: tuple[str, ...]
