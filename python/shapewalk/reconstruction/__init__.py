"""From a track's joints in the picture to its motion over a floor, in 3D."""

from shapewalk.reconstruction.result import Fit, Reconstruction, Stretch
from shapewalk.reconstruction.windows import reconstruct

__all__ = ["Fit", "Reconstruction", "Stretch", "reconstruct"]
