#include "search/batch.h"

#include <memory>

namespace odl {

void Batch::work(Engine& engine, int rows) {
  std::vector<std::unique_ptr<Search>> searches(rows);
  std::vector<std::size_t> indices(rows);
  std::vector<Engine::Step> steps;
  std::vector<Engine::Query> queries;
  while (true) {
    steps.clear();
    for (int row = 0; row < rows; ++row) {
      auto& search = searches[row];
      while (!cancelled_) {
        if (search && search->advance()) {
          steps.push_back({row, &search->placed()});
          break;
        }
        if (search) outcomes[indices[row]] = std::move(search->outcome), search.reset();
        if ((indices[row] = next_++) >= requests.size()) break;
        search = std::make_unique<Search>(requests[indices[row]], engine, row, masked_);
      }
    }
    if (steps.empty()) return;
    engine.step(steps);
    for (const Engine::Step& step : steps) searches[step.row]->choose();
    for (int edge = 0; edge < 4; ++edge) {
      queries.clear();
      for (const Engine::Step& step : steps)
        if (const Placement* next = searches[step.row]->to_score()) queries.push_back({step.row, next});
      engine.anticipate(queries, edge);
      for (const Engine::Step& step : steps) searches[step.row]->next_edge();
    }
  }
}

}  // namespace odl
