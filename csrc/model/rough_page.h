#pragma once

#include <bitset>
#include <vector>

#include "constraints/request.h"
#include "model/tokens.h"

namespace odl {

using ElementSet = std::bitset<kMaxElements>;

// What a request's rough boxes say about each other. Each errs by itself, so those that were meant to line
// up, or to be equally large, place one another better than any of them places itself.
class RoughPage {
 public:
  // The mean of like values, in tokens, and about how many went into it.
  struct Consensus {
    int token = kNone;
    float support = 0;
  };

  struct Entry {
    TokenBox box{kNone, kNone, kNone, kNone};
    std::array<Consensus, 4> edge;
    std::array<Consensus, 2> size;
    Consensus centre;             // across the page
    ElementSet above, leftwards;  // in line with the box

    bool given() const { return box[kLeft] != kNone; }
  };

  explicit RoughPage(const Request& request);

  // An element without a rough box, and kNone, have an entry that is not `given`.
  const Entry& operator[](int element) const {
    return element == kNone || entries_.empty() ? kNoEntry : entries_[element];
  }
  // The one of `others` that comes next under an element (axis 1) or right of it (axis 0), or kNone.
  int next(int element, int axis, const std::vector<int>& others) const;

 private:
  static const Entry kNoEntry;

  std::vector<Entry> entries_;
};

}  // namespace odl
