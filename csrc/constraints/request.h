#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "geometry/box.h"

namespace odl {

inline constexpr int kMaxElements = 256, kMaxKeepOuts = 256;
inline constexpr int kNone = -1;

// `below`, `right_of` and `smaller_than` are these with the two elements swapped.
enum class Relation {
  kLeftOf,
  kAbove,
  kDirectlyBelow,
  kLargerThan,
  kSameLeft,
  kSameTop,
  kSameRight,
  kSameBottom,
  kSameWidth,
  kSameHeight,
};

// What a category is for, as far as finishing a page needs to know.
enum class Role { kProse, kFigure, kLine, kFurniture };

// How far a training page is what a real one looks like. The network is told, so it can learn from every
// page and still imitate only the true ones.
enum class Likeness { kTrue, kAltered, kSnapped };

struct Link {
  int subject;
  Relation relation;
  int object;
};

// What is asked of one element. Whatever is left out is an unbounded interval.
struct Element {
  int category = kNone;
  std::array<Interval, 2> position, size;
  Interval area;
  double aspect = 0;
  std::optional<Box> near;
  bool background = false;

  bool pinned() const {
    const auto exact = [](Interval range) { return range.lo == range.hi; };
    return std::ranges::all_of(position, exact) && std::ranges::all_of(size, exact);
  }
  Box pinned_box() const {
    return {{position[0].lo, position[1].lo, position[0].lo + size[0].lo, position[1].lo + size[1].lo}};
  }
  bool has_geometry() const {
    return near || aspect > 0 || area.bounded() || std::ranges::any_of(position, &Interval::bounded) ||
           std::ranges::any_of(size, &Interval::bounded);
  }
  bool only_aspect() const { return aspect > 0 && *this == Element{category, {}, {}, {}, aspect, {}, false}; }
  bool operator==(const Element&) const = default;
};

inline constexpr Element kUnconstrained;

// A well-formed request, with names replaced by indices.
struct Request {
  int doc_type = 0;
  std::array<double, 2> page{};
  double unit = 1;  // the user's lengths are ours times this power of two
  std::vector<Element> elements;
  std::vector<Element> as_given;  // in the user's unit
  int min_count = 0, max_count = 0;
  std::vector<int> categories;  // that the model may choose
  std::vector<Role> roles;      // of every category
  std::optional<Box> margin;    // the area inside it
  double gap = 0;
  std::vector<Box> keep_out;
  int columns = 0;
  double gutter = 0;
  std::vector<Link> links;
  bool ordered = false, overlap = false;
  Likeness likeness = Likeness::kTrue;

  std::uint64_t seed = 0;
  double temperature = 1;
  int candidates = 1;
  double usual_fill = 0;  // the share of the page that nearly all real pages of this type cover

  int given() const { return static_cast<int>(elements.size()); }
  // Whether what the page holds is all left to the model.
  bool blank() const { return elements.empty() && min_count < max_count; }
  // Whether it asks for more elements than nearly any real page has.
  bool crowded() const { return min_count > 64; }
  // What is asked of an element: nothing, if the model added it.
  const Element& asked(int element) const { return element < 0 ? kUnconstrained : elements[element]; }
  bool background(int element) const { return asked(element).background; }
  Box frame() const { return margin.value_or(Box{{0, 0, page[0], page[1]}}); }

  // Rescales a request that was filled in with the user's lengths.
  void normalise();
};

// An element on the page: the index of a given one, or kNone for one that the model added.
struct Placement {
  int element = kNone;
  int category = kNone;
  Box box;

  bool operator==(const Placement&) const = default;
};

using Placements = std::vector<Placement>;

}  // namespace odl
