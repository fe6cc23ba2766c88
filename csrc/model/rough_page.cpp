#include "model/rough_page.h"

namespace odl {
namespace {

// Tokens by which two rough values of one true value may differ. A far edge errs by position and size.
constexpr float kSlop = 34, kFarSlop = 48;

int size_of(const TokenBox& box, int axis) { return box[axis + 2] - box[axis]; }
int centre_of(const TokenBox& box, int axis) { return (box[axis] + box[axis + 2]) / 2; }

// Neighbours overlap a little by chance; boxes in one row or column share much of the smaller one's span.
bool in_line(const TokenBox& a, const TokenBox& b, int axis) {
  const int common = std::min(a[axis + 2], b[axis + 2]) - std::max(a[axis], b[axis]);
  const int smaller = std::min(size_of(a, axis), size_of(b, axis));
  return 2 * common > smaller - (axis == 1 ? 30 : 0);  // a line of text is thinner than its error
}

// The peak that `own` climbs to among the `values`, which include it.
RoughPage::Consensus consensus(int own, const std::vector<int>& values, float slop) {
  float peak = static_cast<float>(own), support = 0;
  for (int round = 0; round < 3; ++round) {
    float sum = support = 0;
    for (int value : values) {
      const float off = (static_cast<float>(value) - peak) / slop;
      const float weight = std::max(1 - off * off, 0.0f);
      sum += weight * static_cast<float>(value), support += weight;
    }
    peak = sum / support;
  }
  return {static_cast<int>(peak + 0.5f), support};
}

}  // namespace

const RoughPage::Entry RoughPage::kNoEntry;

RoughPage::RoughPage(const Request& request) {
  std::vector<int> rough;
  for (int i = 0; i < request.given(); ++i)
    if (request.elements[i].near && !request.background(i)) rough.push_back(i);
  if (rough.empty()) return;
  entries_.resize(request.given());
  for (int i : rough) entries_[i].box = to_tokens(*request.elements[i].near, request.page);

  std::vector<int> column, row, kin, values;
  for (int i : rough) {
    Entry& entry = entries_[i];
    const TokenBox& box = entry.box;
    column.assign(1, i), row.assign(1, i), kin.assign(1, i);
    for (int j : rough) {
      if (j == i) continue;
      const TokenBox& other = entries_[j].box;
      if (in_line(box, other, 0)) {
        column.push_back(j);
        entry.above[j] = centre_of(other, 1) < centre_of(box, 1);
      } else if (in_line(box, other, 1)) {
        row.push_back(j);
        entry.leftwards[j] = centre_of(other, 0) < centre_of(box, 0);
      }
      if (request.elements[j].category == request.elements[i].category) kin.push_back(j);
    }
    const auto among = [&](const std::vector<int>& group, auto measure, int which, float slop) {
      values.clear();
      for (int j : group) values.push_back(measure(entries_[j].box, which));
      return consensus(values[0], values, slop);
    };
    const auto edge_of = [](const TokenBox& of, int edge) { return of[edge]; };
    for (int edge = 0; edge < 4; ++edge)
      entry.edge[edge] = among(edge % 2 == 0 ? column : row, edge_of, edge, edge < kRight ? kSlop : kFarSlop);
    for (int axis : {0, 1}) entry.size[axis] = among(kin, size_of, axis, kSlop);
    entry.centre = among(column, centre_of, 0, kSlop);
  }
}

int RoughPage::next(int element, int axis, const std::vector<int>& others) const {
  int nearest = kNone;
  if (!(*this)[element].given()) return nearest;
  for (int i : others)
    if ((axis == 1 ? entries_[i].above : entries_[i].leftwards)[element] &&
        (nearest == kNone || entries_[i].box[axis] < entries_[nearest].box[axis]))
      nearest = i;
  return nearest;
}

}  // namespace odl
