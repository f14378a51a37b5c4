"""The fast parts on their own: resampling, triangle pixel counts and oriented chamfer matching."""

from shapewalk.kernels.chamfer import Field, chamfer_cost_map, oriented_distance_transform
from shapewalk.kernels.outlines import (
    Edges,
    Silhouette,
    edges_from_image,
    silhouette_from_mask,
)
from shapewalk.kernels.resampling import stratified_resample
from shapewalk.kernels.triangles import MaskTable, triangle_pixel_counts

__all__ = [
    "Edges",
    "Field",
    "MaskTable",
    "Silhouette",
    "chamfer_cost_map",
    "edges_from_image",
    "oriented_distance_transform",
    "silhouette_from_mask",
    "stratified_resample",
    "triangle_pixel_counts",
]
