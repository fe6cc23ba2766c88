// The half of Features that describes one edge: where it starts from, and what it might line up with.
#include "model/features.h"
#include "model/row_writer.h"

namespace odl {
namespace {

enum EchoKind {
  kLast,
  kLastButOne,
  kLastOfCategory,
  kAny,
  kRepeated,
  kAnyOfCategory,
  kAhead,
  kSameSpacing,  // a far edge that repeats a size, or a near edge that repeats a gap
  kLastSpacing,
  kCentred,  // also, for a near edge of a box whose size is given: its far edge lines up
};

bool spans_meet(const TokenBox& a, const TokenBox& b, int axis) {
  return a[axis] < b[axis + 2] && b[axis] < a[axis + 2];
}

}  // namespace

// The lowest edge of what is placed over a box that starts at `left`.
int Features::skyline(int left) const {
  int bottom = 0;
  for (const Seen& seen : seen_)
    if (seen.box[kLeft] <= left + 20 && seen.box[kRight] > left + 5)
      bottom = std::max(bottom, seen.box[kBottom]);
  return bottom;
}

// How far the right or bottom edge can go before it meets something.
int Features::limit(const TokenBox& box, int edge) const {
  const int axis = edge % 2;
  TokenBox probe = box;
  probe[kBottom] = box[kTop] + 3;
  int nearest = to_token(request_.frame()[edge], request_.page[axis]);
  const auto meet = [&](const TokenBox& other) {
    if (other[axis] > box[axis] && spans_meet(probe, other, 1 - axis))
      nearest = std::min(nearest, other[axis]);
  };
  for (const Seen& seen : seen_) meet(seen.box);
  std::ranges::for_each(ahead_, meet);
  return nearest;
}

// The mean of the rough edges around this one: a column's edges err independently.
int Features::near_consensus(const TokenBox& near, int edge) const {
  if (near[edge] == kNone) return kNone;
  int centre = near[edge];
  for (int round = 0; round < 2; ++round) {
    int sum = 0, count = 0;
    for (const TokenBox& other : nears_)
      if (other[edge] != kNone && std::abs(other[edge] - centre) <= 35) sum += other[edge], ++count;
    if (count > 0) centre = (sum + count / 2) / count;
  }
  return centre;
}

// The rough top of the element that comes under this one.
int Features::near_below(int element) const {
  if (element == kNone || nears_[element][kTop] == kNone) return kNone;
  int top = kTokens;
  for (int i : waiting_)
    if (i != element && spans_meet(nears_[i], nears_[element], 0)) top = std::min(top, nears_[i][kTop]);
  return top == kTokens ? kNone : top;
}

void Features::find_echoes(const TokenBox& box, int category, int edge, int size, int origin,
                           Cue& cue) const {
  const int axis = edge % 2, count = static_cast<int>(seen_.size());
  std::array<std::uint16_t, kTokens> marked{};
  cue.echoes.clear();
  const auto echo = [&](int kind, int token) {
    if (token < 0 || token > kBins || (marked[token] >> kind & 1)) return false;
    marked[token] = static_cast<std::uint16_t>(marked[token] | 1 << kind);
    cue.echoes.push_back({kind, token});
    return true;
  };
  bool category_seen = false, spacing_seen = false;
  for (int age = 0; age < count; ++age) {
    const int i = count - 1 - age;
    const TokenBox& other = seen_[i].box;
    const bool kin = seen_[i].category == category, recent = age < 24;
    if (age < 2) echo(age == 0 ? kLast : kLastButOne, other[edge]);
    if (kin && !category_seen) echo(kLastOfCategory, other[edge]);
    if (!echo(kAny, other[edge])) echo(kRepeated, other[edge]);
    if (kin && recent) echo(kAnyOfCategory, other[edge]);
    if (edge >= kRight) {
      const int same_size = box[axis] + other[edge] - other[axis];
      if (recent) echo(kSameSpacing, same_size);
      if (kin && !category_seen) echo(kLastSpacing, same_size);
      if (age < 4) echo(kCentred, other[axis] + other[edge] - box[axis]);
    } else if (recent) {
      if (const int gap = i > 0 ? other[axis] - seen_[i - 1].box[axis + 2] : kNone; gap >= 0) {
        echo(kSameSpacing, origin + gap);
        if (kin && !spacing_seen) spacing_seen = true, echo(kLastSpacing, origin + gap);
      }
      if (size != kNone) echo(kCentred, other[axis + 2] - size);
      if (size != kNone && age < 4) echo(kCentred, (other[axis] + other[axis + 2] - size) / 2);
    }
    category_seen |= kin;
  }
  for (const TokenBox& other : ahead_) echo(kAhead, other[edge]);
}

void Features::cue(const Placement& next, int edge, Cue& cue) const {
  const int axis = edge % 2;
  const double page = request_.page[axis];
  TokenBox box = to_tokens(next.box, request_.page);
  std::fill(box.begin() + edge, box.end(), kNone);
  const TokenBox none{kNone, kNone, kNone, kNone}, last = seen_.empty() ? none : seen_.back().box;
  const TokenBox frame = request_.margin ? to_tokens(*request_.margin, request_.page) : none;
  const Element* given = next.element == kNone ? nullptr : &request_.elements[next.element];
  const TokenBox near = given ? nears_[next.element] : none;
  const int size = given && given->size[axis].point() ? to_token(given->size[axis].lo, page) : kNone;
  int lowest = kNone;
  for (const Seen& seen : seen_) lowest = std::max(lowest, seen.box[kBottom]);

  int reach = kNone;
  if (edge < kRight) {
    const int flush = size != kNone && request_.margin ? frame[axis + 2] - size : kNone;
    cue.origin = edge == kLeft ? std::max(last[kRight], 0) : skyline(box[kLeft]);
    if (edge == kLeft)
      cue.landmarks = {near[edge], frame[edge], flush, near_consensus(near, edge), last[kLeft]};
    if (edge == kTop) cue.landmarks = {near[edge], frame[edge], flush, last[kBottom], lowest};
  } else {
    const int near_size = near[edge] == kNone ? kNone : box[axis] + near[edge] - near[axis];
    cue.origin = box[axis];
    reach = limit(box, edge);
    if (edge == kRight)
      cue.landmarks = {near[edge], near_size, reach, near_consensus(near, edge), kBins - box[axis]};
    if (edge == kBottom) cue.landmarks = {near[edge], near_size, reach, near_below(next.element), lowest};
  }
  for (int& landmark : cue.landmarks)
    if (landmark < 0 || landmark > kBins) landmark = kNone;
  find_echoes(box, next.category, edge, size, cue.origin, cue);

  RowWriter out(cue.features);
  out.waves(box[kLeft]), out.waves(box[kTop]), out.waves(box[kRight]);
  out.waves(edge == kBottom ? box[kRight] - box[kLeft] : cue.origin);
  out.waves(edge < kRight ? size : reach);
  out.waves(edge < kRight ? near[edge] : reach - cue.origin);
}

}  // namespace odl
