#pragma once

#include <algorithm>
#include <array>
#include <limits>

namespace odl {

// Lengths are scaled so that the page's longer side lies in [0.5, 1), which makes one tolerance fit all.
inline constexpr double kTolerance = 1e-9;
inline constexpr double kInfinity = std::numeric_limits<double>::infinity();

// Edges, in the order they are decoded. `edge % 2` is its axis, `axis + 2` that axis's far edge, and
// `edge ^ 2` the opposite one.
enum Edge { kLeft, kTop, kRight, kBottom };

struct Interval {
  double lo = -kInfinity, hi = kInfinity;

  static Interval at(double value) { return {value, value}; }
  static Interval at_least(double value) { return {value, kInfinity}; }
  static Interval at_most(double value) { return {-kInfinity, value}; }

  bool empty() const { return lo > hi + kTolerance; }
  bool point() const { return hi - lo <= kTolerance; }
  bool bounded() const { return lo > -kInfinity || hi < kInfinity; }
  double nearest(double value) const { return std::max(lo, std::min(value, hi)); }
  double distance(double value) const { return std::max({lo - value, value - hi, 0.0}); }
  // Missed by a rounding error, it shrinks to its own nearer end, so that errors cannot build up.
  void narrow(Interval other) {
    const Interval common{std::max(lo, other.lo), std::min(hi, other.hi)};
    if (common.lo <= common.hi || common.empty()) [[likely]]
      *this = common;
    else
      *this = at(other.lo > hi ? hi : std::min(common.lo, std::max(lo, hi)));
  }

  Interval operator+(Interval other) const { return {lo + other.lo, hi + other.hi}; }
  Interval operator-(Interval other) const { return {lo - other.hi, hi - other.lo}; }
  bool operator==(const Interval&) const = default;
};

struct Box {
  std::array<double, 4> edge{};

  double& operator[](int index) { return edge[index]; }
  double operator[](int index) const { return edge[index]; }
  double size(int axis) const { return edge[axis + 2] - edge[axis]; }
  double area() const { return size(0) * size(1); }

  Box grown(double by) const { return {{edge[0] - by, edge[1] - by, edge[2] + by, edge[3] + by}}; }
  Box moved(int axis, double start) const {
    Box box = *this;
    box[axis] = start, box[axis + 2] = start + size(axis);
    return box;
  }
  bool holds(const Box& other) const {
    return edge[0] <= other[0] && edge[1] <= other[1] && edge[2] >= other[2] && edge[3] >= other[3];
  }
  bool operator==(const Box&) const = default;
};

// The length that two boxes share along an axis; when negative, the distance between them.
inline double shared(const Box& a, const Box& b, int axis) {
  return std::min(a[axis + 2], b[axis + 2]) - std::max(a[axis], b[axis]);
}

// How far one box must move along an axis to clear the other.
inline double depth(const Box& a, const Box& b, int axis) {
  return std::min(a[axis + 2] - b[axis], b[axis + 2] - a[axis]);
}

inline double depth(const Box& a, const Box& b) { return std::min(depth(a, b, 0), depth(a, b, 1)); }

inline Box intersection(const Box& a, const Box& b) {
  return {{std::max(a[0], b[0]), std::max(a[1], b[1]), std::min(a[2], b[2]), std::min(a[3], b[3])}};
}

inline Box hull(const Box& a, const Box& b) {
  return {{std::min(a[0], b[0]), std::min(a[1], b[1]), std::max(a[2], b[2]), std::max(a[3], b[3])}};
}

}  // namespace odl
