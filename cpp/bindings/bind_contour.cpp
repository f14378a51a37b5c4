#include "bindings/arrays.hpp"

namespace shapewalk {

void bind_contour(py::module_) {}

}  // namespace shapewalk
