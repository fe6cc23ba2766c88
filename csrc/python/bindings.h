#pragma once

#include <pybind11/numpy.h>
#include <pybind11/pybind11.h>
#include <pybind11/stl.h>

#include "geometry/box.h"

namespace odl::python {

namespace py = pybind11;
using namespace py::literals;

template <class T>
using Array = py::array_t<T, py::array::c_style | py::array::forcecast>;

// The rows of a table, which may be empty.
template <class T>
py::ssize_t rows_of(const Array<T>& table, py::ssize_t columns) {
  if (table.size() > 0 && (table.ndim() != 2 || table.shape(1) != columns))
    throw py::value_error("expected a table of " + std::to_string(columns) + " columns");
  return table.size() / columns;
}

template <class T>
Array<T> to_table(const std::vector<T>& values, py::ssize_t columns) {
  return Array<T>({static_cast<py::ssize_t>(values.size()) / columns, columns}, values.data());
}

// From rows of left, top, right and bottom.
inline std::vector<Box> to_boxes(const Array<double>& table) {
  std::vector<Box> boxes(rows_of(table, 4));
  for (std::size_t i = 0; i < boxes.size(); ++i) std::copy_n(table.data() + 4 * i, 4, boxes[i].edge.begin());
  return boxes;
}

void bind_geometry(py::module_& module);
void bind_request(py::module_& module);
void bind_training(py::module_& module);
void bind_engines(py::module_& module);
void bind_decoding(py::module_& module);

}  // namespace odl::python
