// What every binding needs to take an array safely.
#pragma once

#include <pybind11/numpy.h>
#include <pybind11/pybind11.h>

#include <initializer_list>
#include <span>
#include <string>

namespace shapewalk {

namespace py = pybind11;

// C-contiguous and of type T; pybind11 copies anything else.
template <class T>
using Array = py::array_t<T, py::array::c_style | py::array::forcecast>;

// Stands for any length in require_shape.
constexpr py::ssize_t kAny = -1;

inline void require(bool holds, const std::string& message) {
  if (!holds) throw py::value_error(message);
}

inline void require_shape(const py::array& array, std::initializer_list<py::ssize_t> shape,
                          const char* name) {
  bool fits = array.ndim() == static_cast<py::ssize_t>(shape.size());
  py::ssize_t axis = 0;
  for (const py::ssize_t length : shape) {
    fits = fits && (length == kAny || length == array.shape(axis));
    ++axis;
  }
  if (!fits) throw py::value_error(std::string(name) + " has the wrong shape");
}

template <class T>
std::span<const T> values_of(const Array<T>& array) {
  return {array.data(), static_cast<size_t>(array.size())};
}

}  // namespace shapewalk
