#include <algorithm>

#include "bindings/arrays.hpp"
#include "core/figure/depth_buffer.hpp"

namespace shapewalk {

void bind_figure(py::module_ module) {
  module.def("draw_faces", [](Array<float> vertices, Array<int32_t> faces, int width, int height) {
    require_shape(vertices, {kAny, kAny}, "vertices");
    require_shape(faces, {kAny, 3}, "faces");
    const int channels = static_cast<int>(vertices.shape(1));
    require(channels >= 3, "vertices need x, y and depth");
    const auto exists = [&](int32_t index) { return index >= 0 && index < vertices.shape(0); };
    require(std::ranges::all_of(values_of(faces), exists), "faces name a missing vertex");
    Array<float> image({height, width, channels});
    Array<int32_t> nearest({height, width});
    {
      py::gil_scoped_release released;
      draw_faces(values_of(vertices), channels, values_of(faces), width, height,
                 image.mutable_data(), nearest.mutable_data());
    }
    return py::make_tuple(image, nearest);
  });
}

}  // namespace shapewalk
