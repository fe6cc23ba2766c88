// The half of Features that describes one edge: where it starts from, and what it might line up with.
#include "model/features.h"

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

// The last three need a size or a rough box, so most edges do without them.
std::array<int, kLandmarks> Features::landmarks(const TokenBox& box, int element, int edge, int size) const {
  const int axis = edge % 2;
  const RoughPage::Entry& rough = rough_[element];
  const auto plus = [](int token, int length) {
    return token == kNone || length == kNone ? kNone : token + length;
  };
  const auto minus = [](int token, int length) {
    return token == kNone || length == kNone ? kNone : token - length;
  };
  const auto framed = [&](int side) {
    return request_.margin ? to_token((*request_.margin)[side], request_.page[axis]) : kNone;
  };
  const int near = rough.box[edge], agreed = rough.edge[edge].token, usual = rough.size[axis].token;
  const int own = size != kNone ? size : minus(rough.box[axis + 2], rough.box[axis]);
  const int follower = edge == kLeft ? kNone : rough_.next(element, axis, waiting_);
  const int start = rough_[follower].edge[axis].token;
  const auto last = [&](int side) { return seen_.empty() ? kNone : seen_.back().box[side]; };
  const int flush = minus(framed(axis + 2), size), half = own == kNone ? kNone : own / 2;
  const int sized = rough.given() ? box[axis] + own : kNone;
  switch (edge) {
    case kLeft:
      return {near,
              framed(edge),
              flush,
              agreed,
              last(kLeft),
              minus(kBins / 2, half),
              minus(rough.centre.token, half),
              minus(rough.edge[kRight].token, own)};
    case kTop:
      return {near, framed(edge), flush, last(kBottom), lowest_, agreed, start, minus(start, usual)};
    case kRight:
      return {near,
              sized,
              limit(box, edge),
              agreed,
              kBins - box[axis],
              plus(box[axis], usual),
              start,
              rough.given() ? 2 * rough.centre.token - box[axis] : kNone};
    default:
      const int second = rough_[rough_.next(follower, axis, waiting_)].edge[kTop].token;
      return {near,
              sized,
              limit(box, edge),
              start,
              lowest_,
              plus(box[axis], usual),
              agreed,
              minus(second, rough_[follower].size[axis].token)};
  }
}

// How far each landmark is from the rough edge, and how much speaks for them.
void Features::write_evidence(int element, int edge, const Cue& cue, RowWriter& out) const {
  const RoughPage::Entry& rough = rough_[element];
  for (int landmark : std::span(cue.landmarks).subspan(1)) {
    const double off = landmark - rough.box[edge], near = landmark == kNone ? 0 : closeness(off, 20);
    out.put(2 * near, near * off / 8);
  }
  const auto thinness = [](const RoughPage::Entry& entry, int axis) {
    return entry.given() ? 2 * closeness(entry.box[axis + 2] - entry.box[axis], 25) : 0;
  };
  const int below = rough_.next(element, 1, waiting_);
  out.put(2 / std::max(rough.edge[edge].support, 1.0f), 2 / std::max(rough.size[edge % 2].support, 1.0f));
  out.put(2 / std::max(rough.centre.support, 1.0f), thinness(rough, edge % 2), thinness(rough_[below], 1));
  out.put(below != kNone && request_.elements[below].category == request_.elements[element].category);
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
  TokenBox box = to_tokens(next.box, request_.page);
  std::fill(box.begin() + edge, box.end(), kNone);
  const TokenBox last = seen_.empty() ? TokenBox{} : seen_.back().box;
  const RoughPage::Entry& rough = rough_[next.element];
  const int size = exact_size(next.element, edge % 2);

  cue.origin = edge == kLeft ? last[kRight] : edge == kTop ? skyline(box[kLeft]) : box[edge % 2];
  cue.landmarks = landmarks(box, next.element, edge, size);
  const int reach = cue.landmarks[2];  // of a far edge
  for (int& landmark : cue.landmarks)
    if (landmark < 0 || landmark > kBins) landmark = kNone;
  find_echoes(box, next.category, edge, size, cue.origin, cue);

  // Where a box of a given height would end if it went straight under what is there.
  const int height = edge < kRight ? exact_size(next.element, 1) : kNone;
  const int end = height == kNone ? kNone : height + (edge == kLeft ? last[kBottom] : cue.origin);
  RowWriter out(cue.features);
  out.waves(box[kLeft]), out.waves(box[kTop]), out.waves(edge == kBottom ? box[kRight] : end);
  out.waves(edge == kBottom ? box[kRight] - box[kLeft] : cue.origin);
  out.waves(edge < kRight ? size : reach);
  out.waves(edge < kRight ? rough.box[edge] : reach - cue.origin);
  if (rough.given()) write_evidence(next.element, edge, cue, out);
}

}  // namespace odl
