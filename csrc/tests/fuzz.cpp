// Turns any bytes into a well-formed request, sensible or not. A page that comes back must pass the checker.
#include <span>

#include "tests/support.h"

namespace odl {
namespace {

class Bytes {
 public:
  explicit Bytes(std::span<const std::uint8_t> data) : data_(data) {}

  int below(int count) { return next_ < data_.size() ? data_[next_++] % count : 0; }
  bool one_in(int count) { return below(count) == count - 1; }
  double length(double most) {
    constexpr std::array kExtremes{1e-300, 1e-12, 1e-7, 1.0, 1e18};
    return one_in(64) ? kExtremes[below(5)] : most * (1 + below(64)) / 64;
  }
  Box box() {
    const double x = length(1) - 0.1, y = length(1) - 0.1;
    return {{x, y, x + length(0.4), y + length(0.4)}};
  }
  Interval range(double most) {
    if (!one_in(5)) return {};
    const double a = length(most), b = length(most);
    return std::array{Interval::at(a), Interval::at_least(a), Interval::at_most(a),
                      Interval{a, a + b}}[below(4)];
  }

 private:
  std::span<const std::uint8_t> data_;
  std::size_t next_ = 0;
};

Element element_from(Bytes& in) {
  Element element;
  element.category = in.below(5) - 1;
  element.position = {in.range(0.6), in.range(0.6)}, element.size = {in.range(0.3), in.range(0.3)};
  element.area = in.range(0.03);
  if (in.one_in(8)) element.aspect = std::clamp(in.length(3), 1e-6, 1e6);
  if (in.one_in(6)) element.near = in.box();
  if (in.one_in(8))
    for (int axis : {0, 1})
      element.position[axis] = Interval::at(in.length(1) - 0.1),
      element.size[axis] = Interval::at(in.length(0.4));
  element.background = in.one_in(12);
  return element;
}

Request request_from(Bytes& in) {
  const int given = in.one_in(128) ? in.below(kMaxElements) + 1 : in.below(9);
  Request request = blank_request(std::clamp(given + (in.one_in(64) ? 200 : in.below(4)), 1, kMaxElements));
  if (in.one_in(4))
    request.max_count = in.one_in(8) ? kMaxElements : std::min(request.min_count + 5, kMaxElements);
  if (in.one_in(8)) request.page[0] = std::clamp(in.length(0.9), 0.0009, 0.9);
  if (in.one_in(3)) request.margin = request.frame().grown(-std::min(in.length(0.2), 0.49) * request.page[0]);
  if (in.one_in(3)) request.gap = in.length(0.03);
  if (request.margin && in.one_in(2)) {
    request.columns = 1 + in.below(12);
    request.gutter = std::min(in.length(0.5), 0.9) * request.margin->size(0) / request.columns;
  }
  request.ordered = in.one_in(4), request.overlap = in.one_in(6);
  request.seed = in.below(256), request.temperature = in.below(5) / 2.0,
  request.candidates = 1 + in.one_in(8);
  while (in.one_in(4) && request.keep_out.size() < kMaxKeepOuts) request.keep_out.push_back(in.box());
  for (int i = 0; i < given; ++i) request.elements.push_back(element_from(in));
  while (given > 1 && in.one_in(2)) {
    const int subject = in.below(given);
    request.links.push_back(
        {subject, static_cast<Relation>(in.below(10)), (subject + 1 + in.below(given - 1)) % given});
  }
  return request;
}

}  // namespace
}  // namespace odl

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace odl;
  static RandomModel model;
  Bytes bytes({data, size});
  const Request request = request_from(bytes);
  const Outcome outcome = model.decode({request}, 1)[0];
  if (const auto* page = std::get_if<Placements>(&outcome)) CHECK(Problem(request).faults(*page).empty());
  return 0;
}

#ifndef ODL_LIBFUZZER
int main(int argc, char** argv) {
  const int runs = argc > 1 ? std::atoi(argv[1]) : 1000;
  for (int run = 0; run < runs; ++run) {
    odl::Random random(run);
    std::vector<std::uint8_t> data(random.below(300));
    for (std::uint8_t& byte : data) byte = static_cast<std::uint8_t>(random.below(256));
    LLVMFuzzerTestOneInput(data.data(), data.size());
  }
  std::printf("%d passed, 0 failed\n", runs);
}
#endif
