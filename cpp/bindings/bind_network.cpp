#include "bindings/arrays.hpp"

namespace shapewalk {

void bind_network(py::module_) {}

}  // namespace shapewalk
