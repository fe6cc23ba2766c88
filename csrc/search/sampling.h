#pragma once

#include <vector>

#include "kernels/buffer.h"
#include "kernels/kernels.h"
#include "model/tokens.h"

namespace odl {

// Logits, in a buffer that the kernels can work on, which become unnormalised probabilities.
class Distribution {
 public:
  // Room for `size` logits, to be filled before `soften`.
  float* logits(int size);
  void soften(double temperature);

  // The share of the probability in [first, last].
  double mass(int first, int last) const { return kernels().sum(&values_[first], last - first + 1) / total_; }
  // The index in [first, last] at which the running share reaches `share`.
  int find(int first, int last, double share) const;

 private:
  Buffer<> values_;
  double total_ = 0;
};

// The legal values of one edge, and through them the legal tokens.
class Mask {
 public:
  void clear() { ranges_.clear(); }
  void allow(Interval range) {
    // Most ranges meet the one before, and joining them here leaves little to sort.
    if (ranges_.empty() || range.lo > ranges_.back().hi || range.hi < ranges_.back().lo)
      return ranges_.push_back(range);
    ranges_.back() = {std::min(range.lo, ranges_.back().lo), std::max(range.hi, ranges_.back().hi)};
  }
  // Sorts and joins the ranges, after the last `allow`.
  void close();

  bool empty() const { return ranges_.empty(); }
  bool forced() const { return ranges_.size() == 1 && ranges_[0].point(); }
  double nearest(double value) const;

  struct Choice {
    int token;
    double mass;  // the share of the model's probability that was legal
  };
  // The token at `quantile` among those within `reach` of a legal value. A token that just misses stands
  // for the nearest legal value: dropping it would leave only the distribution's far tails.
  Choice choose(const Distribution& tokens, double page, double reach, double quantile);
  // Of the same tokens, the one that errs least: the median if that is a peak, such as an edge to line up
  // with, and otherwise the mean, moved by `lean` times their spread.
  Choice estimate(const Distribution& tokens, double page, double reach, double lean);

 private:
  struct Run {
    int first, last;
    double mass;
  };

  // Where the running probability of the runs that `choose` last found reaches `share`.
  int token_at(const Distribution& tokens, double share) const;

  std::vector<Interval> ranges_;
  std::vector<Run> runs_;
};

}  // namespace odl
