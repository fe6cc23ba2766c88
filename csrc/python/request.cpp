#include "constraints/request.h"

#include <pybind11/native_enum.h>

#include <cmath>

#include "model/tokens.h"
#include "python/bindings.h"

namespace odl::python {
namespace {

// Category; low and high of x, y, width, height and area; aspect; near as x, y, width, height; background.
constexpr int kElementColumns = 17;

Element to_element(const double* row) {
  Element element;
  element.category = static_cast<int>(row[0]);
  element.position = {Interval{row[1], row[2]}, Interval{row[3], row[4]}};
  element.size = {Interval{row[5], row[6]}, Interval{row[7], row[8]}};
  element.area = {row[9], row[10]};
  element.aspect = row[11];
  if (!std::isnan(row[12])) element.near = Box{{row[12], row[13], row[12] + row[14], row[13] + row[15]}};
  element.background = row[16] != 0;
  return element;
}

using Edges = std::array<double, 4>;

Request make_request(int doc_type, std::array<double, 2> page, const Array<double>& elements,
                     std::pair<int, int> count, std::vector<int> categories, std::optional<Edges> frame,
                     double gap, const std::vector<Edges>& keep_out, int columns, double gutter,
                     const std::vector<std::tuple<int, Relation, int>>& links, bool ordered, bool overlap,
                     std::uint64_t seed, double temperature, int candidates, const std::string& roles,
                     double usual_fill, Likeness likeness) {
  Request request;
  request.doc_type = doc_type, request.page = page, request.categories = std::move(categories);
  for (py::ssize_t i = 0, rows = rows_of(elements, kElementColumns); i < rows; ++i)
    request.elements.push_back(to_element(elements.data() + i * kElementColumns));
  std::tie(request.min_count, request.max_count) = count;
  if (request.given() > count.first || count.first > count.second || count.second > kMaxElements)
    throw py::value_error("count is out of range");
  if (frame) request.margin = Box{*frame};
  for (const Edges& edges : keep_out) request.keep_out.push_back({edges});
  for (const auto& [subject, relation, object] : links) request.links.push_back({subject, relation, object});
  request.gap = gap, request.columns = columns, request.gutter = gutter;
  request.ordered = ordered, request.overlap = overlap, request.likeness = likeness;
  request.seed = seed, request.temperature = temperature, request.candidates = candidates;
  for (char role : roles) request.roles.push_back(static_cast<Role>(role));
  request.usual_fill = usual_fill;
  request.normalise();
  return request;
}

// Per element: its category; x, y, width and height as tokens where exact, else kNone; the same of its
// rough box, if it has one; and whether it is a background.
py::list element_tokens(const Request& request) {
  py::list rows;
  for (const Element& element : request.elements) {
    TokenBox exact, near{};
    for (int k = 0; k < 4; ++k) {
      const Interval range = k < 2 ? element.position[k] : element.size[k - 2];
      const double page = request.page[k % 2];
      exact[k] = range.point() ? to_token(range.lo, page) : kNone;
      if (element.near) near[k] = to_token(k < 2 ? (*element.near)[k] : element.near->size(k - 2), page);
    }
    rows.append(py::make_tuple(element.category, exact, element.near ? std::optional(near) : std::nullopt,
                               element.background));
  }
  return rows;
}

}  // namespace

void bind_request(py::module_& module) {
  module.attr("MAX_ELEMENTS") = kMaxElements;
  py::native_enum<Relation>(module, "Relation", "enum.Enum")
      .value("left_of", Relation::kLeftOf)
      .value("above", Relation::kAbove)
      .value("directly_below", Relation::kDirectlyBelow)
      .value("larger_than", Relation::kLargerThan)
      .value("same_left", Relation::kSameLeft)
      .value("same_top", Relation::kSameTop)
      .value("same_right", Relation::kSameRight)
      .value("same_bottom", Relation::kSameBottom)
      .value("same_width", Relation::kSameWidth)
      .value("same_height", Relation::kSameHeight)
      .finalize();
  py::native_enum<Likeness>(module, "Likeness", "enum.Enum")
      .value("true", Likeness::kTrue)
      .value("altered", Likeness::kAltered)
      .value("snapped", Likeness::kSnapped)
      .finalize();
  py::class_<Request>(module, "Request")
      .def(py::init(&make_request), "doc_type"_a, "page"_a, "elements"_a, "count"_a, "categories"_a,
           "frame"_a, "gap"_a, "keep_out"_a, "columns"_a, "gutter"_a, "links"_a, "ordered"_a, "overlap"_a,
           "seed"_a = 0, "temperature"_a = 1.0, "candidates"_a = 1, "roles"_a = "", "usual_fill"_a = 0.0,
           "likeness"_a = Likeness::kTrue)
      .def_readonly("doc_type", &Request::doc_type)
      .def_readonly("page", &Request::page)
      .def_readonly("min_count", &Request::min_count)
      .def_readonly("max_count", &Request::max_count)
      .def_readonly("categories", &Request::categories)
      .def_readonly("ordered", &Request::ordered)
      .def("element_tokens", &element_tokens);
}

}  // namespace odl::python
