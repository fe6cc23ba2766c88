#include "python/bindings.h"
#include "search/batch.h"

namespace odl::python {
namespace {

// Element, category, x, y, width and height in the user's unit. What was exact comes back as it was given.
py::tuple to_row(const Request& request, const Placement& placement) {
  const Element& element = placement.element == kNone ? kUnconstrained : request.as_given[placement.element];
  const auto length = [&](Interval asked, double found) { return asked.nearest(found * request.unit); };
  const Box& box = placement.box;
  return py::make_tuple(placement.element, placement.category, length(element.position[0], box[kLeft]),
                        length(element.position[1], box[kTop]), length(element.size[0], box.size(0)),
                        length(element.size[1], box.size(1)));
}

py::object outcome_of(const Batch& batch, std::size_t index) {
  const Outcome& outcome = batch.outcomes.at(index);
  if (const auto* failure = std::get_if<Failure>(&outcome)) return py::cast(*failure);
  py::list rows;
  for (const Placement& placement : std::get<Placements>(outcome))
    rows.append(to_row(batch.requests[index], placement));
  return rows;
}

}  // namespace

void bind_decoding(py::module_& module) {
  py::class_<Failure>(module, "Failure")
      .def_readonly("reason", &Failure::reason)
      .def_readonly("elements", &Failure::elements)
      .def_readonly("proved", &Failure::proved);
  py::class_<Batch>(module, "Batch")
      .def(py::init<std::vector<Request>, bool>())
      .def("work", &Batch::work, py::call_guard<py::gil_scoped_release>())
      .def("cancel", &Batch::cancel)
      .def("outcome", &outcome_of);
}

}  // namespace odl::python
