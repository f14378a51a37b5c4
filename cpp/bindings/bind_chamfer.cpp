#include "bindings/arrays.hpp"

namespace shapewalk {

void bind_chamfer(py::module_) {}

}  // namespace shapewalk
