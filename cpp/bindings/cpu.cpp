// Tells which builds of the core this processor can run.
#include <pybind11/pybind11.h>

#include <xsimd/xsimd.hpp>

PYBIND11_MODULE(cpu, module) {
  const auto cpu = xsimd::available_architectures();
  pybind11::list names;
  names.append("baseline");
  if (cpu.fma3_avx2) names.append("avx2");
  if (cpu.fma3_avx2 && cpu.avx512cd && cpu.avx512dq && cpu.avx512bw) names.append("avx512");
  module.attr("instruction_sets") = pybind11::tuple(names);
}
