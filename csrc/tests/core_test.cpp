#include "geometry/reading_order.h"
#include "geometry/trim.h"
#include "search/repair.h"
#include "tests/support.h"

namespace odl {
namespace {

Box random_box(Random& random) {
  const double x = 0.8 * random.uniform(), y = 0.8 * random.uniform();
  return {{x, y, x + 0.01 + 0.19 * random.uniform(), y + 0.01 + 0.19 * random.uniform()}};
}

void free_space_holds_exactly_the_clear_boxes() {
  Random random(1);
  for (int page = 0; page < 50; ++page) {
    FreeSpace space({{0, 0, 1, 1}}, 1e-6);
    std::vector<Box> obstacles(12);
    for (Box& obstacle : obstacles) space.remove(obstacle = random_box(random));
    for (int trial = 0; trial < 200; ++trial) {
      const Box box = random_box(random);
      CHECK(std::ranges::none_of(obstacles, [&](const Box& other) { return depth(box, other) > 0; }) ==
            std::ranges::any_of(space.rectangles(), [&](const Box& room) { return room.holds(box); }));
    }
  }
}

void free_area_counts_overlaps_once() {
  CHECK(free_area({{0, 0, 4, 4}}, {{{-1, 0, 2, 2}}, {{1, 1, 3, 3}}}) == 9);
}

void trimmed_pages_read_without_going_back() {
  Random random(2);
  for (int page = 0; page < 200; ++page) {
    std::vector<Box> all(20), boxes;
    for (Box& box : all) box = random_box(random);
    for (int i : trim_overlaps(all, 0.01)) boxes.push_back(all[i]);
    const std::vector<int> order = reading_order(boxes, std::vector<bool>(boxes.size()));
    CHECK(order.size() == boxes.size());
    for (std::size_t j = 0; j < order.size(); ++j)
      for (std::size_t i = 0; i < j; ++i) {
        CHECK(depth(boxes[order[i]], boxes[order[j]]) <= -0.01 + kTolerance);
        CHECK(order_breach(boxes[order[i]], boxes[order[j]]) == 0);
      }
  }
}

void columns_are_read_down_even_where_paragraphs_line_up() {
  const std::vector<Box> boxes{
      {{5, 4, 9, 6}}, {{0, 4, 4, 6}}, {{5, 2, 9, 3}}, {{0, 2, 4, 3}}, {{0, 0, 9, 1}}};
  CHECK((reading_order(boxes, std::vector<bool>(5)) == std::vector{4, 3, 1, 2, 0}));
}

void area_and_aspect_fix_the_size() {
  Domain domain;
  domain.size = {Interval::at_least(0.001), Interval::at_least(0.001)};
  domain.area = Interval::at(0.08), domain.aspect = 2;
  CHECK(domain.confine({{0, 0, 1, 1}}));
  CHECK(domain.size[0].point() && std::abs(domain.size[0].lo - 0.4) < 1e-12);
  CHECK(std::abs(domain.edge[kTop].hi - 0.8) < 1e-12);
  CHECK(!domain.confine({{0, 0, 0.39, 1}}));
}

void masks_keep_the_odds_among_legal_tokens() {
  Distribution tokens;
  float* logits = tokens.logits(kTokens);
  std::fill_n(logits, kTokens, 0.0f);
  std::fill_n(logits + 800, 100, std::log(3.0f));
  tokens.soften(1);
  Mask mask;
  mask.allow({0.8, 0.899}), mask.allow({0.1, 0.199});
  mask.close();
  CHECK(std::abs(mask.choose(tokens, 1, 0, 0.5).mass - 400.0 / 1201) < 1e-4);
  CHECK(mask.choose(tokens, 1, 0, 0.249).token == 199);
  CHECK(mask.choose(tokens, 1, 0, 0.251).token == 800);
}

void int8_layers_match_plain_arithmetic() {
  constexpr int kInputs = 48, kOutputs = 70, kRows = 6;
  const Linear layer(RandomModel::weights, {{"layer", kOutputs}}, kInputs, true);
  const auto weights = RandomModel::weights("layer.weight", kOutputs * kInputs);
  const auto biases = RandomModel::weights("layer.bias", kOutputs),
             in = RandomModel::weights("in", kRows * kInputs);
  Buffer<> together, alone;
  layer(in.data(), kRows, together);
  for (int row = 0; row < kRows; ++row) {
    layer(&in[row * kInputs], 1, alone);
    for (int out = 0; out < kOutputs; ++out) {
      float expected = biases[out];
      for (int k = 0; k < kInputs; ++k) expected += weights[out * kInputs + k] * in[row * kInputs + k];
      CHECK(std::abs(alone[out] - expected) < 0.003f);
      CHECK(alone[out] == together[row * layer.outputs() + out]);
    }
  }
}

void repair_moves_only_what_clashes() {
  Request request = blank_request(3);
  request.elements.resize(3);
  Placements page{
      {0, 0, {{0.1, 0.1, 0.4, 0.3}}}, {1, 0, {{0.1, 0.28, 0.4, 0.48}}}, {2, 0, {{0.1, 0.6, 0.4, 0.8}}}};
  for (Element& element : request.elements) element.size = {Interval::at(0.3), Interval::at(0.2)};
  const Problem problem(request);
  const Placements before = page;
  std::vector<Domain> domains;
  Random random(3);
  std::int64_t work = 1'000'000;
  CHECK(!refute(problem, domains) && problem.faults(page).size() == 2);
  CHECK(repair(problem, domains, page, random, work) && problem.faults(page).empty());
  for (int i = 0; i < 3; ++i)
    CHECK(std::abs(page[i].box[kTop] - before[i].box[kTop]) < 0.03 && page[i].box[kLeft] == 0.1);
}

void a_page_does_not_depend_on_its_batch() {
  RandomModel model;
  std::vector<Request> requests;
  for (int count = 1; count <= 12; ++count)
    requests.push_back(blank_request(count)), requests.back().seed = count;
  const auto alone = model.decode(requests, 1), together = model.decode(requests, 5);
  for (std::size_t i = 0; i < requests.size(); ++i)
    CHECK(std::ranges::equal(std::get<Placements>(alone[i]), std::get<Placements>(together[i]), {},
                             &Placement::box, &Placement::box));
}

}  // namespace
}  // namespace odl

int main() {
  using namespace odl;
  const std::array tests{free_space_holds_exactly_the_clear_boxes,
                         free_area_counts_overlaps_once,
                         trimmed_pages_read_without_going_back,
                         columns_are_read_down_even_where_paragraphs_line_up,
                         area_and_aspect_fix_the_size,
                         masks_keep_the_odds_among_legal_tokens,
                         int8_layers_match_plain_arithmetic,
                         repair_moves_only_what_clashes,
                         a_page_does_not_depend_on_its_batch};
  for (const auto test : tests) test();
  std::printf("%zu passed, 0 failed\n", tests.size());
}
