# cython: boundscheck=False, wraparound=False, cdivision=True
"""A depth map as a compiled cue: the middle of each triangle should lie at the person's depth."""

from libc.math cimport fabsf

from shapewalk.contour.cue cimport compiled_cue

import numpy as np


cdef struct Depths:
    const float* metres
    Py_ssize_t width, height
    float person


cdef void score(
    const float* triangles, Py_ssize_t count, int part, float* log_potentials, void* data
) noexcept nogil:
    cdef const Depths* depths = <const Depths*>data
    cdef const float* corners
    cdef float x, y
    cdef Py_ssize_t i
    for i in range(count):
        corners = triangles + 6 * i
        x = (corners[0] + corners[2] + corners[4]) / 3 + 0.5
        y = (corners[1] + corners[3] + corners[5]) / 3 + 0.5
        log_potentials[i] = -3
        if 0 <= x < depths.width and 0 <= y < depths.height:
            if fabsf(depths.metres[<Py_ssize_t>y * depths.width + <Py_ssize_t>x] - depths.person) < 0.5:
                log_potentials[i] = 0


cdef class _Owner:
    cdef Depths depths
    cdef const float[:, ::1] array


def depth_cue(depth_m, person_m):
    cdef _Owner owner = _Owner()
    owner.array = np.ascontiguousarray(depth_m, np.float32)
    owner.depths = Depths(&owner.array[0, 0], owner.array.shape[1], owner.array.shape[0], person_m)
    return compiled_cue(score, &owner.depths, owner)
