# Lets a Cython function run inside the particle sweep, without the GIL:
#
#     from shapewalk.contour.cue cimport compiled_cue

from cpython.pycapsule cimport PyCapsule_New, PyCapsule_SetContext

# `triangles` holds x, y three times for each of `count` particles, in the picture's pixels; they
# may lie anywhere, also off the picture. `part` is an index into the mesh's `part_names`. Write a
# log potential for each particle; the array starts as zeros. Several threads may call at once.
ctypedef void (*cue_function)(
    const float* triangles, Py_ssize_t count, int part, float* log_potentials, void* data
) noexcept nogil


# A cue for `shapewalk.fit(cues=[...])`. It keeps `owner`, and so `data`, alive.
cdef inline object compiled_cue(cue_function function, void* data, object owner):
    capsule = PyCapsule_New(<void*>function, b"shapewalk.cue", NULL)
    PyCapsule_SetContext(capsule, data)
    module = __import__("shapewalk.contour.own_cues", None, None, ["CompiledCue"])
    return module.CompiledCue(capsule, owner)
