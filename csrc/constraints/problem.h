#pragma once

#include "constraints/domain.h"

namespace odl {

// What the checker forgives: well above rounding errors, and well below the promised millionth.
inline constexpr double kSlack = 1e-7;

// What a request means, worked out once: each element's domain, and the rules between elements.
class Problem {
 public:
  explicit Problem(const Request& asked);

  // Before relations narrow it. It may be empty, which `tighten` reports.
  const Domain& domain(int element) const { return domains_[element + 1]; }
  bool pinned(int element) const { return pinned_[element + 1]; }
  const std::vector<int>& links_of(int element) const { return links_[element + 1]; }
  // Whether the request leaves an element's box to the model: its size, or all of it, relations included.
  bool sized_freely(int element) const {
    return element == kNone || !request.elements[element].has_geometry();
  }
  bool plain(int element) const {
    return sized_freely(element) && links_of(element).empty() && !request.background(element);
  }

  // How far two elements are from keeping their distance and their order; 0 when they do.
  double breach(const Placement& a, const Placement& b) const;
  double breach(const Link& link, const Box& subject, const Box& object) const;

  // Narrows two domains by a relation. A larger area is at least `ratio` times the smaller.
  void narrow(const Link& link, Domain& subject, Domain& object, double ratio) const;
  // Spreads the domains of `changed` elements along the relations. Returns a link that left nothing, or
  // kNone.
  int propagate(std::vector<Domain>& domains, std::vector<int> changed, double ratio) const;

  // The final checker: the given elements that break something, and kNone for each other fault.
  std::vector<int> faults(const Placements& page) const;

  const Request& request;

 private:
  bool may_touch(int a, int b) const {
    return request.background(a) || request.background(b) || (pinned(a) && pinned(b));
  }
  double caption_reach() const { return request.gap + 0.02 * request.page[1]; }

  // Index 0 stands for the elements that the model adds.
  std::vector<Domain> domains_;
  std::vector<char> pinned_;
  std::vector<std::vector<int>> links_;
};

}  // namespace odl
