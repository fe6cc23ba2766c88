// Guided local search. Each box always lies in its own domain; breaches between boxes are paid for, at a
// price that rises while they last, so a stuck box ends up pushing its neighbours or moving elsewhere.
#include "search/repair.h"

#include <cmath>

namespace odl {
namespace {

constexpr double kBreachFee = 0.002;    // so that clearing a breach beats making it small
constexpr double kHomesickness = 0.01;  // the cost of a length moved, beside a length of breach
constexpr double kBreathingRoom = 0.005, kRoughRoam = 0.03;
constexpr int kCalmSweeps = 12;  // before boxes may jump

struct Stage {
  double least_size;  // as a share of what the model proposed
  bool keeps_border;  // the white border that the model left
  double share;       // of the work that is left
};
constexpr std::array kStages{Stage{0.7, true, 0.02}, Stage{0.4, true, 0.04}, Stage{0.3, false, 0.3},
                             Stage{0.02, false, 1}};

class Repair {
 public:
  Repair(const Problem& problem, Placements& page, Random& random, std::int64_t& work)
      : problem_(problem),
        request_(problem.request),
        page_(page),
        home_(page),
        random_(random),
        work_(work),
        count_(static_cast<int>(page.size())),
        bodies_(count_ + static_cast<int>(request_.keep_out.size())),
        place_of_(request_.given()) {
    for (int i = 0; i < count_; ++i)
      if (page[i].element != kNone) place_of_[page[i].element] = i;
    for (int j = 0; j < bodies_; ++j) everyone_.push_back(j);
  }

  bool run(const std::vector<Domain>& domains, const Stage& stage) {
    const std::int64_t reserve = work_ - static_cast<std::int64_t>(stage.share * static_cast<double>(work_));
    prepare(domains, stage);
    for (int sweep = 0; work_ > reserve; ++sweep) {
      std::vector<int> troubled = reprice();
      if (troubled.empty()) return true;
      for (; !troubled.empty() && work_ > reserve; troubled.pop_back()) {
        std::swap(troubled[random_.below(troubled.size())], troubled.back());
        if (!problem_.pinned(page_[troubled.back()].element)) improve(troubled.back(), sweep >= kCalmSweeps);
      }
    }
    return false;
  }

 private:
  struct Move {
    Box box;
    double cost;
  };

  void prepare(const std::vector<Domain>& domains, const Stage& stage) {
    Box inner = request_.frame();
    for (int axis : {0, 1}) {
      if (!stage.keeps_border || request_.margin) break;
      double border = 0.05 * request_.page[axis];
      for (const Placement& placement : home_) border = std::clamp(placement.box[axis], 0.4 * border, border);
      inner[axis] += border, inner[axis + 2] -= border;
    }
    domains_.clear();
    for (int i = 0; i < count_; ++i) {
      const int element = page_[i].element;
      Domain domain = element == kNone ? problem_.domain(kNone) : domains[element];
      domain.tighten();
      // A rough box may belong in the border, and does not belong far from where it was put.
      const bool held = stage.keeps_border && request_.asked(element).near;
      if (Domain inside = domain; inside.confine(held ? home_[i].box.grown(kRoughRoam) : inner))
        domain = inside;
      for (int axis : {0, 1}) domain.prefer_at_least(axis, stage.least_size * home_[i].box.size(axis));
      if (!problem_.pinned(element)) page_[i].box = domain.nearest(home_[i].box).value_or(home_[i].box);
      domains_.push_back(domain);
    }
    prices_.assign(count_ * bodies_, 1), link_prices_.assign(request_.links.size(), 1);
    raised_.clear(), moved_.assign(count_, true);
  }

  const Box& body(int j) const { return j < count_ ? page_[j].box : request_.keep_out[j - count_]; }
  float& price(int i, int j) {
    return j < count_ && j > i ? prices_[j * bodies_ + i] : prices_[i * bodies_ + j];
  }

  double breach(const Placement& self, int j) const {
    const double overlap = depth(self.box, body(j));
    if (j >= count_) return overlap > kSlack && !problem_.pinned(self.element) ? overlap : 0;
    return request_.ordered || overlap + request_.gap > kSlack ? problem_.breach(self, page_[j]) : 0;
  }

  double link_breach(int index, const Placement& self) const {
    const Link& link = request_.links[index];
    const auto box = [&](int element) {
      return element == self.element ? self.box : page_[place_of_[element]].box;
    };
    return problem_.breach(link, box(link.subject), box(link.object));
  }

  // Raises the price of what is breached and lets the rest sink. Returns the boxes involved.
  std::vector<int> reprice() {
    std::vector<char> troubled(bodies_);
    const auto update = [&](float& cost, bool breached, int i, int j) {
      cost = breached ? std::min(cost * static_cast<float>(1.2 + 0.4 * random_.uniform()), 1e9f)
                      : std::max(cost * 0.95f, 1.0f);
      if (breached) troubled[i] = troubled[j] = true;
    };
    for (int i = 0; i < count_; ++i) {
      if (!moved_[i]) continue;
      for (int j = 0; j < bodies_; ++j)
        if (j != i && price(i, j) == 1 && breach(page_[i], j) > 0)
          price(i, j) = 1.01f, raised_.emplace_back(i, j);
      moved_[i] = false, work_ -= bodies_;
    }
    std::erase_if(raised_, [&](std::pair<int, int> pair) {
      const auto [i, j] = pair;
      update(price(i, j), breach(page_[i], j) > 0, i, j);
      return price(i, j) == 1;
    });
    for (int index = 0; index < static_cast<int>(link_prices_.size()); ++index) {
      const int i = place_of_[request_.links[index].subject], j = place_of_[request_.links[index].object];
      update(link_prices_[index], link_breach(index, page_[i]) > 0, i, j);
    }
    work_ -= 50 + bodies_ + 4 * static_cast<std::int64_t>(raised_.size() + link_prices_.size());
    std::vector<int> indices;
    for (int i = 0; i < count_; ++i)
      if (troubled[i]) indices.push_back(i);
    return indices;
  }

  // Keeps `box` as the best move if it costs less, counting breaches with `others` only.
  void weigh(int i, const Box& box, const std::vector<int>& others, double fee, Move& best) {
    const Placement self{page_[i].element, kNone, box};
    double cost = fee;
    for (int e = 0; e < 4; ++e) cost += kHomesickness * std::min(std::abs(box[e] - home_[i].box[e]), 0.1);
    for (int index : problem_.links_of(self.element))
      if (const double amount = link_breach(index, self); amount > 0)
        cost += link_prices_[index] * (amount + kBreachFee);
    work_ -= 8 + 2 * static_cast<std::int64_t>(problem_.links_of(self.element).size());
    for (int j : others) {
      if (cost >= best.cost) return;
      work_ -= 1 + request_.ordered;
      if (const double amount = j == i ? 0 : breach(self, j); amount > 0)
        cost += price(i, j) * (amount + kBreachFee);
    }
    if (cost < best.cost) best = {box, cost};
  }

  void offer(int i, const Domain& domain, const Box& wanted, double fee, Move& best) {
    work_ -= 20;
    if (const auto box = domain.nearest(wanted)) weigh(i, *box, everyone_, fee, best);
  }

  // Tries every place along an axis where the box would just clear a neighbour, or meet its own limit.
  void slide(int i, const Box from, int axis, Move& best) {
    const Domain& domain = domains_[i];
    const double size = from.size(axis);
    Interval starts = domain.edge[axis];
    starts.narrow(domain.edge[axis + 2] - Interval::at(size));
    if (starts.point()) return;
    strip_.clear();
    for (int j = 0; j < bodies_; ++j)
      if (j != i && depth(from, body(j), 1 - axis) + request_.gap > kSlack) strip_.push_back(j);
    work_ -= bodies_;
    const std::vector<int>& others = request_.ordered ? everyone_ : strip_;
    const auto attempt = [&](double start, double fee) {
      if (axis == 0) start = domain.grid.nearest(start, domain.grid.start);
      if (starts.distance(start) <= kTolerance) weigh(i, from.moved(axis, start), others, fee, best);
    };
    for (double start : {starts.lo, starts.hi, home_[i].box[axis]}) attempt(start, 0);
    const auto beside = [&](int j, double gap, double fee) {
      attempt(body(j)[axis] - gap - size, fee), attempt(body(j)[axis + 2] + gap, fee);
    };
    for (int j : others) {
      if (j == i || (request_.ordered && depth(from, body(j), 1 - axis) + request_.gap <= kSlack &&
                     breach({page_[i].element, kNone, from}, j) == 0))
        continue;
      beside(j, j < count_ ? request_.gap : 0, kTouchFee);
      if (request_.gap < kBreathingRoom) beside(j, kBreathingRoom, 0);
    }
  }

  // Tries each edge drawn back from each box in the way, and each edge put back where the model had it.
  void reshape(int i, const Box from, Move& best) {
    if (domains_[i].size[0].point() && domains_[i].size[1].point()) return;
    const auto attempt = [&](int edge, double value, double fee) {
      const int axis = edge % 2;
      Domain domain = domains_[i];
      domain.edge[edge ^ 2] = Interval::at(from[edge ^ 2]);
      if (!domain.tighten()) return;
      if (axis == 0 && domain.grid.pitch > 0) value += (edge == kLeft ? 0.499 : -0.499) * domain.grid.pitch;
      domain.edge[edge] = Interval::at(domain.edge[edge].nearest(
          axis == 0 ? domain.grid.nearest(value, domain.grid.origin(edge)) : value));
      if (domain.tighten()) offer(i, domain, from, fee, best);
    };
    for (int j = 0; j < bodies_; ++j) {
      if (j == i || breach({page_[i].element, kNone, from}, j) == 0) continue;
      const double gap = j < count_ ? request_.gap : 0;
      for (int edge = 0; edge < 4; ++edge) {
        const double sign = edge < kRight ? 1 : -1, side = body(j)[edge ^ 2];
        attempt(edge, side + sign * gap, kTouchFee);
        if (gap < kBreathingRoom) attempt(edge, side + sign * kBreathingRoom, 0);
      }
    }
    work_ -= bodies_;
    for (int edge = 0; edge < 4; ++edge)
      if (from[edge] != home_[i].box[edge]) attempt(edge, home_[i].box[edge], 0);
  }

  // Tries the nearest box that meets one relation, and the nearest that meets as many as can be.
  void relate(int i, const Box from, Move& best) {
    const int element = page_[i].element;
    const auto narrowed = [&](Domain domain, const Link& link) -> std::optional<Domain> {
      const bool subject = link.subject == element;
      Domain other = Domain::at(page_[place_of_[subject ? link.object : link.subject]].box);
      problem_.narrow(link, subject ? domain : other, subject ? other : domain, 1 + 1e-6);
      work_ -= 20;
      return domain.tighten() ? std::optional(domain) : std::nullopt;
    };
    Domain all = domains_[i];
    for (int index : problem_.links_of(element)) {
      all = narrowed(all, request_.links[index]).value_or(all);
      if (link_breach(index, {element, kNone, from}) == 0) continue;
      if (const auto one = narrowed(domains_[i], request_.links[index])) offer(i, *one, from, 0, best);
    }
    if (!problem_.links_of(element).empty()) offer(i, all, from, 0, best);
  }

  // Starts from a random place, in a random shape if the box has any say in it, and settles from there.
  void jump(int i, Move& best) {
    const Domain& domain = domains_[i];
    const double stretch = std::exp(2 * random_.uniform() - 1), shrink = random_.uniform() < 0.5 ? 0 : 1;
    Box wanted;
    for (int axis : {0, 1}) {
      wanted[axis] = domain.edge[axis].lo + random_.uniform() * (domain.edge[axis].hi - domain.edge[axis].lo);
      wanted[axis + 2] = wanted[axis] + home_[i].box.size(axis) * (axis == 0 ? stretch : shrink / stretch);
    }
    if (random_.uniform() < 0.3) wanted = wanted.moved(0, page_[i].box[kLeft]).moved(1, page_[i].box[kTop]);
    Move landing{wanted, kInfinity};
    offer(i, domain, wanted, 0, landing);
    if (landing.cost == kInfinity) return;
    relate(i, landing.box, landing);
    const int axis = random_.below(2);
    slide(i, landing.box, axis, landing), slide(i, landing.box, 1 - axis, landing);
    reshape(i, landing.box, landing);
    if (landing.cost + kBreachFee < best.cost) best = landing;
  }

  void improve(int i, bool may_jump) {
    const Box from = page_[i].box;
    Move best{from, kInfinity};
    weigh(i, from, everyone_, 0, best);
    relate(i, from, best);
    reshape(i, from, best);
    slide(i, from, 1, best), slide(i, from, 0, best);
    if (may_jump && best.cost > kBreachFee) jump(i, best);
    moved_[i] |= best.box != from;
    page_[i].box = best.box;
  }

  static constexpr double kTouchFee = 4 * kHomesickness * kBreathingRoom;

  const Problem& problem_;
  const Request& request_;
  Placements& page_;
  const Placements home_;
  Random& random_;
  std::int64_t& work_;
  const int count_, bodies_;  // bodies are the page's boxes, then the keep-outs
  std::vector<int> place_of_, everyone_, strip_;
  std::vector<Domain> domains_;
  std::vector<float> prices_, link_prices_;
  std::vector<std::pair<int, int>> raised_;  // the pairs whose price is above 1
  std::vector<char> moved_;                  // since the last repricing
};

}  // namespace

bool repair(const Problem& problem, const std::vector<Domain>& domains, Placements& page, Random& random,
            std::int64_t& work) {
  Repair search(problem, page, random, work);
  return std::ranges::any_of(kStages, [&](const Stage& stage) { return search.run(domains, stage); });
}

}  // namespace odl
