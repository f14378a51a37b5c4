#include <pybind11/pybind11.h>

namespace shapewalk {
void bind_chamfer(pybind11::module_ module);
void bind_contour(pybind11::module_ module);
void bind_figure(pybind11::module_ module);
void bind_network(pybind11::module_ module);
}  // namespace shapewalk

PYBIND11_MODULE(SHAPEWALK_MODULE, module) {
  shapewalk::bind_chamfer(module.def_submodule("chamfer"));
  shapewalk::bind_contour(module.def_submodule("contour"));
  shapewalk::bind_figure(module.def_submodule("figure"));
  shapewalk::bind_network(module.def_submodule("network"));
}
