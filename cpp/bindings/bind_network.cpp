#include <pybind11/stl.h>

#include <tuple>

#include "bindings/arrays.hpp"
#include "core/convolution.hpp"

namespace shapewalk {
namespace {

// source, onto, stride, rectified, weights, bias
using LayerArguments = std::tuple<int, int, int, bool, Array<float>, Array<float>>;

Network make_network(std::tuple<int, int, int> shape, const std::vector<LayerArguments>& given) {
  std::vector<Layer> layers;
  for (const auto& [source, onto, stride, rectified, weights, bias] : given) {
    require_shape(weights, {kAny, kAny, kAny, kAny}, "weights");
    const auto length = [&weights = weights](int axis) { return int(weights.shape(axis)); };
    const auto w = values_of(weights), b = values_of(bias);
    layers.push_back({source, onto, length(0), stride, length(2), length(3), rectified,
                      std::vector(w.begin(), w.end()), std::vector(b.begin(), b.end())});
  }
  return Network({get<0>(shape), get<1>(shape), get<2>(shape)}, std::move(layers));
}

py::list run_network(const Network& network, Array<float> input, const std::vector<int>& wanted) {
  const std::vector<Extent>& extents = network.extents();
  require_shape(input, {extents[0].height, extents[0].width, extents[0].channels}, "input");
  std::vector<float*> results(extents.size());
  py::list arrays;
  for (const int n : wanted) {
    require(n >= 0 && n < int(results.size()) && !results[n], "wanted names a missing layer");
    Array<float> array({extents[n].height, extents[n].width, extents[n].channels});
    results[n] = array.mutable_data();
    arrays.append(array);
  }
  {
    py::gil_scoped_release released;
    network.run(input.data(), results);
  }
  return arrays;
}

}  // namespace

void bind_network(py::module_ module) {
  py::class_<Network>(module, "Network", py::module_local())
      .def(py::init(&make_network))
      .def("run", &run_network);
}

}  // namespace shapewalk
