#include "search/sampling.h"

namespace odl {

float* Distribution::logits(int size) {
  values_.resize((size + kPad - 1) / kPad * kPad);
  std::fill(values_.begin() + size, values_.end(), -1e30f);
  return values_.data();
}

void Distribution::soften(double temperature) {
  const auto sharpness = static_cast<float>(1 / std::max(temperature, 1e-3));
  total_ = kernels().exponentiate(values_.data(), static_cast<int>(values_.size()), sharpness);
}

int Distribution::find(int first, int last, double share) const {
  for (int stride : {128, 16})
    for (; first + stride <= last; first += stride) {
      const double block = mass(first, first + stride - 1);
      if (block > share) break;
      share -= block;
    }
  for (share *= total_; first < last && (share -= values_[first]) > 0;) ++first;
  return first;
}

void Mask::close() {
  std::ranges::sort(ranges_, {}, &Interval::lo);
  std::size_t kept = 0;
  for (const Interval range : ranges_) {
    if (kept > 0 && range.lo <= ranges_[kept - 1].hi + kTolerance)
      ranges_[kept - 1].hi = std::max(ranges_[kept - 1].hi, range.hi);
    else
      ranges_[kept++] = range;
  }
  ranges_.resize(kept);
}

double Mask::nearest(double value) const {
  return std::ranges::min_element(ranges_, {}, [&](Interval range) { return range.distance(value); })
      ->nearest(value);
}

Mask::Choice Mask::choose(const Distribution& tokens, double page, double reach, double quantile) const {
  const auto each_run = [&](auto visit) {
    int next = 0;
    for (const Interval& range : ranges_) {
      const int first = std::max(next, to_token(range.lo - reach, page)),
                last = to_token(range.hi + reach, page);
      if (first <= last && visit(first, last, tokens.mass(first, last))) return;
      next = last + 1;
    }
  };
  Choice choice{0, 0};
  each_run([&](int, int, double mass) { return choice.mass += mass, false; });
  double share = quantile * choice.mass;
  each_run([&](int first, int last, double mass) {
    choice.token = mass >= share ? tokens.find(first, last, share) : last;
    return (share -= mass) <= 0;
  });
  return choice;
}

}  // namespace odl
