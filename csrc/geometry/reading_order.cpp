#include "geometry/reading_order.h"

#include <numeric>
#include <utility>

namespace odl {
namespace {

using Group = std::vector<int>;

class Reader {
 public:
  explicit Reader(const std::vector<Box>& boxes) : boxes_(boxes) {}

  // The runs of `group` that clear lines across `axis` separate.
  std::vector<Group> cut(Group group, int axis) const {
    std::ranges::stable_sort(group, {}, [&](int i) { return boxes_[i][axis]; });
    std::vector<Group> parts;
    double reach = -kInfinity;
    for (int i : group) {
      if (boxes_[i][axis] >= reach - kTolerance || parts.empty()) parts.emplace_back();
      parts.back().push_back(i);
      reach = std::max(reach, boxes_[i][axis + 2]);
    }
    return parts;
  }

  void read(const Group& group) {
    if (group.size() <= 1) return append(order, group);
    std::vector<Group> parts = columns(group);
    if (parts.size() == 1) parts = rows(group);
    if (parts.size() == 1) return read_interlocked(group);
    for (const Group& part : parts) read(part);
  }

  static void append(Group& to, const Group& from) { to.insert(to.end(), from.begin(), from.end()); }

  Group order;

 private:
  Box bounds(const Group& group) const {
    Box all = boxes_[group[0]];
    for (int i : group) all = hull(all, boxes_[i]);
    return all;
  }

  // A short line and the centred formula under it are not two columns: columns stand side by side.
  std::vector<Group> columns(const Group& group) const {
    std::vector<Group> parts;
    for (Group& part : cut(group, 0)) {
      if (parts.empty() || side_by_side(parts.back(), part)) parts.emplace_back();
      append(parts.back(), part);
    }
    return parts;
  }

  bool side_by_side(const Group& a, const Group& b) const {
    const Box right = bounds(b);
    return std::ranges::any_of(a, [&](int i) { return shared(boxes_[i], right, 1) > 0; });
  }

  // Paragraph breaks that happen to line up across columns do not end the columns.
  std::vector<Group> rows(const Group& group) const {
    std::vector<Group> parts;
    for (Group& band : cut(group, 1)) {
      while (!parts.empty()) {
        Group joined = parts.back();
        append(joined, band);
        if (joined.size() == group.size() || columns(joined).size() == 1) break;
        band = std::move(joined);
        parts.pop_back();
      }
      parts.push_back(std::move(band));
    }
    return parts;
  }

  // No line separates these: take the leftmost that has nothing over or left of it, again and again.
  void read_interlocked(Group group) {
    std::vector<int> waiting(boxes_.size());
    for (int i : group)
      for (int j : group) waiting[i] += order_breach(boxes_[i], boxes_[j]) > 0;
    while (!group.empty()) {
      const auto next = std::ranges::min_element(
          group, {}, [&](int i) { return std::pair(waiting[i], boxes_[i][kLeft] + 0.1 * boxes_[i][kTop]); });
      order.push_back(*next);
      group.erase(next);
      for (int i : group) waiting[i] -= order_breach(boxes_[i], boxes_[order.back()]) > 0;
    }
  }

  const std::vector<Box>& boxes_;
};

}  // namespace

std::vector<int> reading_order(const std::vector<Box>& boxes, const std::vector<bool>& furniture) {
  Group all(boxes.size());
  std::iota(all.begin(), all.end(), 0);
  Reader reader(boxes);
  Group head, body, foot;
  for (const Group& band : reader.cut(all, 1)) {
    if (std::ranges::all_of(band, [&](int i) { return furniture[i]; })) {
      Reader::append(body.empty() ? head : foot, band);
    } else {
      Reader::append(body, std::exchange(foot, {}));
      Reader::append(body, band);
    }
  }
  for (const Group* part : {&head, &body, &foot}) reader.read(*part);
  return reader.order;
}

}  // namespace odl
