#include "search/proposer.h"

#include "geometry/reading_order.h"

namespace odl {
namespace {

constexpr double kReach =
    0.008;  // of the page: how far a token may miss a legal value and still stand for it
constexpr float kOutOfTurn =
    3.0f;  // logit taken from an element while one that lies over or left of it waits
constexpr double kBackwards = 2, kPadding = 5;    // strain
constexpr double kLine = 0.01, kHeadline = 0.16;  // of the page: a line of text, and the tallest title
// The model is too sure of edges on a page that is new to it.
constexpr double kRoughTemperature = 1.3;
constexpr double kRoughMiss = 0.04;  // of the page
// A box of a given size has only its place to vary, and an unlikely place is a misplaced box.
constexpr double kSizedCooling = 0.5;

// What an edge's temperature is multiplied by.
double cooling(const Request& request, const Element& element, int axis) {
  if (element.size[axis].point()) return kSizedCooling;
  if (request.crowded()) return 0.7;  // slips add up over a long page
  // With a margin to fill or nothing given, a tidy page matters more than the variety of real ones.
  return request.margin || request.blank() ? 0.85 : 1;
}

// Out of room on a crowded page, the model makes up the count with footers, and with crumbs in the border.
bool is_padding(const Problem& problem, const Placements& placed, const Placement& next) {
  constexpr int kMostFurniture = 4;
  constexpr double kCrumb = 0.08;  // of the page's width
  const Request& request = problem.request;
  const auto furniture = [&](int category) { return request.roles.at(category) == Role::kFurniture; };
  if (furniture(next.category))
    return next.element == kNone && !std::ranges::all_of(request.categories, furniture) &&
           std::ranges::count_if(placed, furniture, &Placement::category) >= kMostFurniture;
  return problem.plain(next.element) && request.columns == 0 &&
         next.box[kLeft] > request.frame()[kRight] - 2 * kCrumb * request.page[0] &&
         next.box.size(0) < kCrumb * request.page[0];
}

// A thin box loses more overlap with the true one by being too small than too large, so an edge in doubt
// leans outwards. A far edge leans twice, because it follows the near one.
double lean(const Element& element, int edge, double page) {
  constexpr double kLean = 0.07, kThin = 0.05;
  if (element.size[edge % 2].point()) return 0;
  const double thinness = kThin / std::max(element.near->size(edge % 2) / page, kThin);
  return kLean * thinness * (edge < kRight ? -1 : 2);
}

// Keeps an edge near its rough place even on a page that is unlike any the model has seen. Within the usual
// error it leaves the edge to the model, which has weighed the rough place already.
void tether(float* logits, int token, int edge) {
  const float spread = edge < kRight ? 12 : 15;  // tokens; a far edge errs by both position and size
  for (int t = 0; t < kTokens; ++t) {
    const float beyond = std::max(static_cast<float>(std::abs(t - token)) / spread - 1, 0.0f);
    logits[t] -= beyond * beyond / 2;
  }
}

// Drops the parts of free space that hold much less of a rough box than the best one does. A near edge in
// one of those looks right, and leaves the far edges no choice but a sliver.
void keep_parts_that_hold(const Box& near, const std::array<double, 2>& page, std::vector<Domain>& parts) {
  const auto miss = [&](const Domain& part) {
    double sum = 0;
    for (int edge = 0; edge < 4; ++edge) sum += part.edge[edge].distance(near[edge]) / page[edge % 2];
    return sum;
  };
  const double least = miss(std::ranges::min(parts, {}, miss));
  std::erase_if(parts, [&](const Domain& part) { return miss(part) > least + kRoughMiss; });
}

}  // namespace

std::optional<int> Proposer::due_background() const {
  for (int i = 0; i < request_.given(); ++i) {
    if (!draft_.waiting(i)) continue;
    if (request_.background(i)) return i;
    if (request_.ordered) break;
  }
  return std::nullopt;
}

void Proposer::list_options() {
  options_.clear();
  int waiting = 0;
  for (int i = 0; i < request_.given(); ++i)
    if (draft_.waiting(i) && (waiting++ == 0 || !request_.ordered)) options_.push_back(i);

  // A caption follows its picture at once, while the room under it is free, and never comes before it.
  std::vector<int> ready = options_;
  for (const auto& [caption, relation, picture] : request_.links) {
    if (relation != Relation::kDirectlyBelow || std::ranges::count(options_, caption) == 0) continue;
    if (!draft_.waiting(picture)) return options_.assign(1, caption);
    std::erase(ready, caption);
  }
  if (!ready.empty()) options_ = ready;

  const bool may_stop = waiting == 0 && draft_.size() >= request_.min_count;
  if (draft_.size() + waiting < request_.max_count) options_.push_back(kNone);
  if (may_stop) options_.push_back(kStop);
}

// Cooling choices of element and category would skew what a page holds, so they cool later than edges do.
int Proposer::sample_index(int count, double chill) {
  distribution_.soften(std::max(request_.temperature, std::min(2 * request_.temperature, 1.0)) / chill);
  return distribution_.find(0, count - 1, random_.uniform());
}

int Proposer::pick() {
  list_options();
  const int count = static_cast<int>(options_.size());
  if (count == 1) return options_[0];
  float* logits = distribution_.logits(count);
  engine_.score_options(row_, options_, logits);
  for (int k = 0; k < count && options_[k] >= 0; ++k) {
    const auto follows_a_waiting_one = [&](int index) {
      const Link& link = request_.links[index];
      return link.relation <= Relation::kAbove && link.object == options_[k] && draft_.waiting(link.subject);
    };
    if (std::ranges::any_of(problem_.links_of(options_[k]), follows_a_waiting_one)) logits[k] -= kOutOfTurn;
  }
  // The more that is known of the elements, the less there is to choose in their order.
  const Element& first = request_.asked(options_[0]);
  const double chill = first.near                                       ? 3
                       : first.size[0].point() && first.size[1].point() ? 1 / kSizedCooling
                                                                        : 1;
  const int picked = options_[sample_index(count, chill)];
  if (picked < 0 || !problem_.links_of(picked).empty()) return picked;
  // Elements that are alike appear in the order they were given.
  return *std::ranges::find_if(options_, [&](int other) {
    return request_.elements[other] == request_.elements[picked] && problem_.links_of(other).empty();
  });
}

int Proposer::draw_category(int element) {
  if (const int category = request_.asked(element).category; category != kNone) return category;
  const int count = static_cast<int>(request_.categories.size());
  if (count == 1 || request_.background(element)) return request_.categories[0];
  engine_.score_categories(row_, element, distribution_.logits(count));
  return request_.categories[sample_index(count, 1)];
}

// A token is a thousandth of the page wide. If an edge to line up with lies in it, it means that edge.
double Proposer::snapped(int token, int edge) const {
  const double page = request_.page[edge % 2], value = page * token / kBins;
  const auto lies_in_token = [&](double other) { return std::abs(other - value) <= 0.5001 * page / kBins; };
  if (request_.margin && std::abs((*request_.margin)[edge] - value) <= kReach * page)
    return (*request_.margin)[edge];
  for (const Placement& other : draft_.placed())
    if (lies_in_token(other.box[edge])) return other.box[edge];
  for (int i = 0; i < request_.given(); ++i)
    if (problem_.pinned(i) && lies_in_token(draft_.domain(i).edge[edge].lo))
      return draft_.domain(i).edge[edge].lo;
  return value;
}

// A background goes to its rough box, or else is as large as it can be, and centred.
double Proposer::background_edge(const Placement& placement, int edge) const {
  if (const auto& near = request_.elements[placement.element].near) return (*near)[edge];
  const Box frame = request_.frame();
  if (edge >= kRight) return frame[edge];
  return frame[edge] + (frame.size(edge) - draft_.domain(placement.element).size[edge].hi) / 2;
}

double Proposer::draw_edge(Proposal& proposal, int edge) {
  const Placement& next = proposal.placement;
  if (mask_.forced()) return mask_.nearest(0);
  const int axis = edge % 2;
  const Grid grid = axis == 0 ? parts_[0].grid : Grid{};
  double wanted;
  if (request_.background(next.element)) {
    wanted = background_edge(next, edge);
  } else {
    const double page = request_.page[axis];
    float* logits = distribution_.logits(kTokens);
    engine_.score_edge(row_, next, edge, logits);
    const Element& element = request_.asked(next.element);
    const auto& near = element.near;
    if (near) tether(logits, to_token((*near)[edge], page), edge);
    distribution_.soften(near ? kRoughTemperature : request_.temperature * cooling(request_, element, axis));
    const double reach = std::max(kReach * page + request_.gap, grid.pitch / 2);
    const auto [token, mass] = near ? mask_.estimate(distribution_, page, reach, lean(element, edge, page))
                                    : mask_.choose(distribution_, page, reach, random_.uniform());
    // A short heading widens to its column; that is no strain.
    if (edge != kRight || grid.pitch == 0) proposal.strain -= std::log(std::max(mass, 1e-9));
    wanted = snapped(token, edge);
    if (edge == kBottom && problem_.sized_freely(next.element)) {
      double tallest = std::max(draft_.fair_share() / next.box.size(0), kLine * page);
      if (request_.margin && request_.roles.at(next.category) >= Role::kLine)
        tallest = std::min(tallest, kHeadline * page);
      wanted = std::min(wanted, next.box[kTop] + tallest);
    }
  }
  return mask_.nearest(grid.nearest(wanted, grid.origin(edge)));
}

void Proposer::begin(int element, Masks masks) {
  if (masks == Masks::kAll) draft_.find_room(element, parts_);
  if (masks == Masks::kOwn) parts_.assign(1, draft_.first_domain(element));
  proposal_.reset();
  edge_ = 4;
  if (parts_.empty()) return;
  if (const auto& near = request_.asked(element).near) keep_parts_that_hold(*near, request_.page, parts_);
  proposal_ = Proposal{{element, draw_category(element), {}}};
  if (problem_.pinned(element))
    proposal_->placement.box = request_.elements[element].pinned_box();
  else
    mask_edge(kLeft);
}

void Proposer::mask_edge(int edge) {
  edge_ = edge;
  mask_.clear();
  for (const Domain& part : parts_) mask_.allow(part.edge[edge]);
  mask_.close();
  if (mask_.empty()) edge_ = 4, proposal_.reset();
}

void Proposer::next_edge() {
  if (edge_ == 4) return;
  const int edge = edge_++;
  const double value = proposal_->placement.box[edge] = draw_edge(*proposal_, edge);
  if (edge == kBottom) return;
  std::size_t kept = 0;
  for (Domain& part : parts_) {
    if (part.edge[edge].distance(value) > kTolerance) continue;
    part.edge[edge] = Interval::at(value);
    if (part.tighten()) parts_[kept++] = part;
  }
  parts_.resize(kept);
  mask_edge(edge_);
}

std::optional<Proposer::Proposal> Proposer::finish() {
  while (edge_ < 4) next_edge();
  // No page that the model learnt from goes back on its reading order: doing so means that it is lost.
  const auto passed = [&](const Placement& earlier) {
    return problem_.plain(earlier.element) && order_breach(earlier.box, proposal_->placement.box) > 0;
  };
  if (proposal_ && problem_.plain(proposal_->placement.element) &&
      std::ranges::any_of(draft_.placed(), passed))
    proposal_->strain += kBackwards;
  if (proposal_ && request_.crowded() && is_padding(problem_, draft_.placed(), proposal_->placement))
    proposal_->strain += kPadding;
  return proposal_;
}

}  // namespace odl
