"""From a track's joints in the picture to its motion over a floor, in 3D."""

from shapewalk.reconstruction.result import Reconstruction

__all__ = ["Reconstruction"]
