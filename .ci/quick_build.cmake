# For CI's extra builds, as CMAKE_PROJECT_INCLUDE. Most of a build goes on pybind11 and xsimd, so
# each is parsed once, and the bindings are not optimised. The wheel is built without this.
function(build_quickly)
  target_precompile_headers(bindings PRIVATE <pybind11/pybind11.h> <pybind11/numpy.h>)
  foreach(target bindings cpu baseline avx2 avx512)
    if(TARGET ${target})
      target_compile_options(${target} PRIVATE -O0)
    endif()
    if(TARGET ${target}_loops)
      target_precompile_headers(${target}_loops PRIVATE <xsimd/xsimd.hpp>)
    endif()
  endforeach()
endfunction()

cmake_language(DEFER CALL build_quickly)
