cmake_minimum_required(VERSION 3.20...4.0)
project(shapewalk LANGUAGES CXX)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)

find_package(Python REQUIRED COMPONENTS Interpreter Development.Module)
find_package(pybind11 CONFIG REQUIRED)
execute_process(
  COMMAND "${Python_EXECUTABLE}" -c
          "import importlib.util as u; print(u.find_spec('pythran').submodule_search_locations[0])"
  OUTPUT_VARIABLE XSIMD_INCLUDE_DIR OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)

include_directories(cpp)
include_directories(SYSTEM "${XSIMD_INCLUDE_DIR}")
if(NOT MSVC)
  # No fused multiply-add unless the code asks for one: shared triangle edges must round alike.
  add_compile_options(-Wall -Wextra -ffp-contract=off -fno-math-errno)
endif()
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
  # GCC 12 reports its own AVX-512 headers.
  add_compile_options(-Wno-maybe-uninitialized -Wno-uninitialized)
endif()

file(GLOB_RECURSE CORE_SOURCES CONFIGURE_DEPENDS cpp/core/*.cpp)
file(GLOB BINDING_SOURCES CONFIGURE_DEPENDS cpp/bindings/bind_*.cpp)
add_library(bindings OBJECT ${BINDING_SOURCES})
target_link_libraries(bindings PRIVATE pybind11::module)
# Most of a build would go on pybind11 and xsimd, so each is parsed as seldom as it can be.
set_target_properties(bindings PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)

# The whole core is built once per instruction set, each into an extension of its own, and
# shapewalk._core imports one. No wide instruction can then leak into the baseline through an
# inline function that the linker merges.
function(add_core name)
  pybind11_add_module(${name} NO_EXTRAS cpp/bindings/module.cpp $<TARGET_OBJECTS:bindings>)
  add_library(${name}_loops OBJECT ${CORE_SOURCES})
  target_compile_options(${name}_loops PRIVATE ${ARGN})
  target_precompile_headers(${name}_loops PRIVATE <xsimd/xsimd.hpp>)
  target_link_libraries(${name} PRIVATE ${name}_loops)
  target_compile_definitions(${name} PRIVATE SHAPEWALK_MODULE=${name})
  install(TARGETS ${name} DESTINATION shapewalk/_core)
endfunction()

add_core(baseline)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  if(MSVC)
    add_core(avx2 /arch:AVX2)
    add_core(avx512 /arch:AVX512)
  else()
    add_core(avx2 -mavx2 -mfma)
    add_core(avx512 -mfma -mavx512f -mavx512cd -mavx512dq -mavx512bw)
  endif()
endif()

pybind11_add_module(cpu NO_EXTRAS cpp/bindings/cpu.cpp)
install(TARGETS cpu DESTINATION shapewalk/_core)
