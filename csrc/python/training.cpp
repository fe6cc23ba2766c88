#include "model/examples.h"
#include "python/bindings.h"
#include "search/engine.h"
#include "search/sampling.h"

namespace odl::python {
namespace {

using Indices = const std::vector<int>&;

Placements to_page(const Request& request, Indices elements, Indices categories, const Array<double>& table) {
  Placements page;
  for (Box box : to_boxes(table)) {
    for (double& edge : box.edge) edge /= request.unit;
    page.push_back({elements.at(page.size()), categories.at(page.size()), box});
  }
  return page;
}

// The negative log-likelihood of a page's edges, to hold an engine to the network that it was made from.
double edge_nats(Engine& engine, const Request& request, const Placements& page) {
  Placements placed;
  Distribution tokens;
  double nats = 0;
  engine.open(0, request);
  for (const Placement& next : page) {
    engine.step(std::array{Engine::Step{0, &placed}});
    for (int edge = 0; edge < 4; ++edge) {
      const int token = to_token(next.box[edge], request.page[edge % 2]);
      engine.score_edge(0, next, edge, tokens.logits(kTokens));
      tokens.soften(1);
      nats -= std::log(tokens.mass(token, token));
    }
    placed.push_back(next);
  }
  return nats;
}

py::dict tables(const Examples& examples) {
  const Vocabulary& vocabulary = examples.vocabulary;
  py::dict tables("specs"_a = to_table(examples.specs, vocabulary.spec_size()),
                  "steps"_a = to_table(examples.steps, vocabulary.step_size()),
                  "prompts"_a = to_table(examples.prompts, 1), "lengths"_a = to_table(examples.lengths, 2),
                  "options"_a = to_table(examples.options, 3), "picks"_a = to_table(examples.picks, 3),
                  "fits"_a = to_table(examples.fits, kFitSize),
                  "allowed"_a = to_table(examples.allowed, vocabulary.categories));
  for (int edge = 0; edge < 4; ++edge) {
    const Examples::Edges& rows = examples.edges[edge];
    tables[py::str("cues{}").format(edge)] = to_table(rows.features, kCueSize);
    tables[py::str("rows{}").format(edge)] = to_table(rows.rows, 3 + kLandmarks);
    tables[py::str("echoes{}").format(edge)] = to_table(rows.echoes, 3);
  }
  return tables;
}

}  // namespace

void bind_training(py::module_& module) {
  for (const auto& [name, value] :
       std::initializer_list<std::pair<const char*, int>>{{"TOKENS", kTokens},
                                                          {"SPEC_FIXED", kSpecFixed},
                                                          {"SPEC_BLOCKS", kSpecBlocks},
                                                          {"STEP_FIXED", kStepFixed},
                                                          {"STEP_BLOCKS", kStepBlocks},
                                                          {"CUE_SIZE", kCueSize},
                                                          {"FIT_SIZE", kFitSize},
                                                          {"LANDMARKS", kLandmarks},
                                                          {"LANDMARK_RADIUS", kLandmarkRadius},
                                                          {"ECHO_KINDS", kEchoKinds},
                                                          {"ECHO_RADIUS", kEchoRadius}})
    module.attr(name) = value;
  module.def("edge_nats", [](Engine& engine, const Request& request, Indices elements, Indices categories,
                             const Array<double>& edges) {
    return edge_nats(engine, request, to_page(request, elements, categories, edges));
  });
  py::class_<Examples>(module, "Examples")
      .def(py::init([](int categories, int doc_types) { return Examples{{categories, doc_types}}; }))
      .def("add",
           [](Examples& examples, const Request& request, Indices elements, Indices categories,
              const Array<double>& edges) {
             examples.add(request, to_page(request, elements, categories, edges));
           })
      .def("tables", &tables);
}

}  // namespace odl::python
