#include "model/examples.h"

#include <map>

namespace odl {
namespace {

bool forced(const Element& element, int edge) {
  if (edge < kRight) return element.position[edge].point();
  const bool linked = element.aspect > 0 || element.area.point();
  if (edge == kRight) return element.size[0].point() || (linked && element.size[1].point());
  return element.size[1].point() || linked;
}

}  // namespace

void Examples::add(const Request& request, const Placements& page) {
  Features features(request, vocabulary);
  const int first_spec = static_cast<int>(specs.size()) / vocabulary.spec_size();
  const int count = static_cast<int>(page.size());
  specs.insert(specs.end(), features.specs().begin(), features.specs().end());
  for (int spec : features.prompt()) prompts.push_back(first_spec + spec);
  lengths.insert(lengths.end(), {static_cast<int>(features.prompt().size()), count + 1});

  Placements placed;
  Cue cue;
  for (int done = 0; done <= count; ++done) {
    const int step = static_cast<int>(picks.size()) / 3;
    features.observe(placed);
    steps.resize(steps.size() + vocabulary.step_size());
    features.step(std::span(steps).last(vocabulary.step_size()));
    for (int c = 0; c < vocabulary.categories; ++c)
      allowed.push_back(std::ranges::count(request.categories, c) > 0);

    std::map<int, std::vector<int>> open;  // the elements of each spec
    int waiting = 0;
    for (int i = done; i < count; ++i)
      if (page[i].element != kNone && (waiting++ == 0 || !request.ordered))
        open[features.spec_of(page[i].element)].push_back(page[i].element);
    if (done + waiting < request.max_count) open[Features::kExtraSpec] = {kNone};
    if (waiting == 0 && done >= request.min_count) open[Features::kStopSpec] = {kNone};
    for (const auto& [spec, sharing] : open) {
      options.insert(options.end(), {step, first_spec + spec, static_cast<int>(sharing.size())});
      fits.resize(fits.size() + kFitSize);
      features.fit(sharing[0], std::span(fits).last<kFitSize>());
    }
    if (done == count) {
      picks.insert(picks.end(), {first_spec + Features::kStopSpec, kNone, 0});
      break;
    }

    const Placement& next = page[done];
    const Element& element = request.asked(next.element);
    picks.insert(picks.end(),
                 {first_spec + features.spec_of(next.element), next.category, element.category == kNone});
    for (int edge = 0; edge < 4; ++edge) {
      if (forced(element, edge)) continue;
      Edges& out = edges[edge];
      const int row = static_cast<int>(out.features.size()) / kCueSize;
      features.cue(next, edge, cue);
      out.features.insert(out.features.end(), cue.features.begin(), cue.features.end());
      out.rows.insert(out.rows.end(), {step, to_token(next.box[edge], request.page[edge % 2]), cue.origin});
      out.rows.insert(out.rows.end(), cue.landmarks.begin(), cue.landmarks.end());
      for (const Echo& echo : cue.echoes) out.echoes.insert(out.echoes.end(), {row, echo.kind, echo.token});
    }
    placed.push_back(next);
  }
}

}  // namespace odl
