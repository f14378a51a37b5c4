# For CI's extra builds, as CMAKE_PROJECT_INCLUDE. Most of a build goes on compiling pybind11 and
# xsimd again for each file, and this does each once. The wheel is built without it, as users do.
function(share_headers)
  set_target_properties(bindings PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
  foreach(loops baseline_loops avx2_loops avx512_loops)
    if(TARGET ${loops})
      target_precompile_headers(${loops} PRIVATE <xsimd/xsimd.hpp>)
    endif()
  endforeach()
endfunction()

cmake_language(DEFER CALL share_headers)
