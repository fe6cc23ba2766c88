#include "search/sampling.h"

#include <numeric>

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

Mask::Choice Mask::choose(const Distribution& tokens, double page, double reach, double quantile) {
  runs_.clear();
  double total = 0;
  for (const Interval& range : ranges_) {
    const int first = std::max(runs_.empty() ? 0 : runs_.back().last + 1, to_token(range.lo - reach, page));
    const int last = to_token(range.hi + reach, page);
    if (first <= last) total += runs_.emplace_back(Run{first, last, tokens.mass(first, last)}).mass;
  }
  return {token_at(tokens, quantile * total), total};
}

int Mask::token_at(const Distribution& tokens, double share) const {
  auto run = runs_.begin();
  for (; run + 1 != runs_.end() && share > run->mass; ++run) share -= run->mass;
  return tokens.find(run->first, run->last, share);
}

Mask::Choice Mask::estimate(const Distribution& tokens, double page, double reach, double lean) {
  constexpr double kPeak = 0.25;
  constexpr int kDeciles = 9;  // the mean leaves out the far tails
  const Choice median = choose(tokens, page, reach, 0.5);
  if (tokens.mass(std::max(median.token - 1, 0), std::min(median.token + 1, kBins)) >= kPeak * median.mass)
    return median;
  std::array<int, kDeciles> deciles;
  for (int k = 0; k < kDeciles; ++k) deciles[k] = token_at(tokens, (k + 1) / 10.0 * median.mass);
  const double mean = std::accumulate(deciles.begin(), deciles.end(), 0.0) / kDeciles;
  return {to_token(mean + lean * (deciles.back() - deciles.front()), kBins), median.mass};
}

}  // namespace odl
