#include "geometry/reading_order.h"
#include "geometry/trim.h"
#include "python/bindings.h"

namespace odl::python {

void bind_geometry(py::module_& module) {
  module.def("reading_order", [](const Array<double>& table, const std::vector<bool>& furniture) {
    const std::vector<Box> boxes = to_boxes(table);
    if (furniture.size() != boxes.size()) throw py::value_error("expected one flag a box");
    return reading_order(boxes, furniture);
  });
  module.def("trim_overlaps", [](const Array<double>& table, double gap) {
    std::vector<Box> boxes = to_boxes(table);
    const std::vector<int> kept = trim_overlaps(boxes, gap);
    std::vector<double> edges;
    for (int i : kept) edges.insert(edges.end(), boxes[i].edge.begin(), boxes[i].edge.end());
    return std::pair(kept, to_table(edges, 4));
  });
}

}  // namespace odl::python

PYBIND11_MODULE(_core, module) {
  odl::python::bind_geometry(module);
  odl::python::bind_request(module);
  odl::python::bind_training(module);
  odl::python::bind_engines(module);
  odl::python::bind_decoding(module);
}
