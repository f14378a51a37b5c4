# For CI's extra builds, as CMAKE_PROJECT_INCLUDE: the bindings are not optimised.
function(build_quickly)
  foreach(target bindings cpu baseline avx2 avx512)
    if(TARGET ${target})
      target_compile_options(${target} PRIVATE -O0)
    endif()
  endforeach()
endfunction()

cmake_language(DEFER CALL build_quickly)
