#pragma once

#include "constraints/proofs.h"

namespace odl {

// A page in the making, which can be cut back: what is placed, and the room and domains that this leaves.
class Draft {
 public:
  // `domains` are the given elements', as `refute` left them.
  Draft(const Problem& problem, const std::vector<Domain>& domains);

  const Placements& placed() const { return placed_; }
  int size() const { return static_cast<int>(placed_.size()); }
  bool waiting(int element) const { return !done_[element]; }

  const Domain& domain(int element) const { return element == kNone ? extra_ : domains_.back()[element]; }
  // The domain before anything was placed.
  const Domain& first_domain(int element) const { return element == kNone ? extra_ : domains_[0][element]; }
  // The parts of the element's domain that lie in free space, one per free rectangle.
  void find_room(int element, std::vector<Domain>& parts) const;
  // On a crowded page, the most area that the next element may take and leave the rest a modest share each.
  double fair_share() const;

  // Places an element. False if that breaks a rule or leaves a later element no room; it stays placed anyway.
  bool push(const Placement& next);
  void cut_back(int size);

 private:
  bool occupies(int element) const { return !request_.overlap && !request_.background(element); }
  bool leaves_room();

  const Problem& problem_;
  const Request& request_;
  Domain extra_;
  double ratio_;
  FreeSpace background_room_;
  Placements placed_;
  std::vector<char> done_;
  std::vector<FreeSpace> spaces_;             // before each placement, and now
  std::vector<std::vector<Domain>> domains_;  // at the start, and after each element that has relations
};

}  // namespace odl
