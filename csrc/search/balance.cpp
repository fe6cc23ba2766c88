#include "search/balance.h"

#include <cmath>

namespace odl {
namespace {

// Shares of the page.
constexpr double kSameWidth = 0.012, kLevel = 0.002, kParagraphGap = 0.03;
constexpr double kMostSpread = 0.03, kLeastGap = 0.002;
constexpr int kMostTrades = 4, kMostRounds = 4;

// Two stacks that stand side by side: page[first, middle) and page[middle, last).
class Columns {
 public:
  Columns(const Problem& problem, Placements& page, int first, int middle, int last)
      : problem_(problem), page_(page), first_(first), middle_(middle), last_(last) {}

  // Makes the trade that levels the columns most. False if none helps.
  bool trade() {
    const double excess = this->excess();
    double least = std::abs(excess) - kLevel * problem_.request.page[1];
    int from = kNone, to = kNone;
    bool swaps = false;
    const auto offer = [&](int i, int j, bool swap, double shift) {
      if (const double left = std::abs(excess - 2 * shift); left < least)
        least = left, from = i, to = j, swaps = swap;
    };
    for (int i = first_; i < middle_; ++i)
      for (int j = middle_; j < last_; ++j) {
        if (!alike(i, j)) continue;
        offer(i, j, true, height(i) - height(j));
        if (i > first_ && follows_its_like(i)) offer(i, j, false, height(i) + gap_over(i));
        if (j > middle_ && follows_its_like(j)) offer(j, i, false, -height(j) - gap_over(j));
      }
    if (from == kNone) return false;
    swaps ? swap(from, to) : move_under(from, to);
    return true;
  }

  // Spreads a small difference over the gaps of the shorter column, the wide ones most, as typesetters do.
  bool spread() {
    const double slack = std::abs(excess()), page = problem_.request.page[1];
    const auto [first, last] = excess() < 0 ? std::pair(first_, middle_) : std::pair(middle_, last_);
    double gaps = 0;
    for (int i = first + 1; i < last; ++i) gaps += gap_over(i) + kLeastGap * page;
    if (slack < kSlack || slack > std::min(kMostSpread * page, 2 * gaps)) return false;
    for (int i = first + 1; i < last; ++i)
      shift_under(i - 1, slack * (gap_over(i) + kLeastGap * page) / gaps);
    return true;
  }

  int middle() const { return middle_; }

 private:
  double excess() const { return page_[middle_ - 1].box[kBottom] - page_[last_ - 1].box[kBottom]; }
  double height(int i) const { return page_[i].box.size(1); }
  double gap_over(int i) const { return page_[i].box[kTop] - page_[i - 1].box[kBottom]; }
  bool alike(int i, int j) const {
    return page_[i].category == page_[j].category &&
           std::abs(page_[i].box.size(0) - page_[j].box.size(0)) <= kSameWidth * problem_.request.page[0];
  }
  // Prose that goes on from other prose is no caption and has none, so it leaves nothing stranded.
  bool follows_its_like(int i) const {
    return problem_.request.roles.at(page_[i].category) == Role::kProse && alike(i - 1, i) &&
           gap_over(i) <= kParagraphGap * problem_.request.page[1];
  }

  void shift_under(int i, double distance) {
    for (int k = i + 1; k < (i < middle_ ? middle_ : last_); ++k)
      page_[k].box = page_[k].box.moved(1, page_[k].box[kTop] + distance);
  }

  void swap(int i, int j) {
    const Box a = page_[i].box, b = page_[j].box;
    std::swap(page_[i].element, page_[j].element);
    page_[i].box = b.moved(0, a[kLeft]).moved(1, a[kTop]);
    page_[j].box = a.moved(0, b[kLeft]).moved(1, b[kTop]);
    shift_under(i, b.size(1) - a.size(1)), shift_under(j, a.size(1) - b.size(1));
  }

  void move_under(int i, int j) {
    const double gap = gap_over(i), length = gap + height(i);
    shift_under(i, -length), shift_under(j, length);
    page_[i].box = page_[i].box.moved(0, page_[j].box[kLeft]).moved(1, page_[j].box[kBottom] + gap);
    const auto at = page_.begin();
    i < j ? std::rotate(at + i, at + i + 1, at + j + 1) : std::rotate(at + j + 1, at + i, at + i + 1);
    middle_ += i < j ? -1 : 1;
  }

  const Problem& problem_;
  Placements& page_;
  int first_, middle_, last_;
};

// Whether the request lets a box of a given height go anywhere.
bool loose(const Problem& problem, const Placement& self) {
  const Request& request = problem.request;
  if (self.element == kNone || request.roles.at(self.category) == Role::kFurniture) return false;
  const Element& element = request.elements[self.element];
  return element.size[1].point() && !element.near && !element.background &&
         !std::ranges::any_of(element.position, &Interval::bounded) && problem.links_of(self.element).empty();
}

// Levels each pair of columns in turn. False if nothing changed.
bool level_pairs(const Problem& problem, Placements& page) {
  const int count = static_cast<int>(page.size());
  const auto free = [&](int i) { return loose(problem, page[i]); };
  const auto stacked = [&](int i) { return page[i].box[kTop] >= page[i - 1].box[kBottom] - kSlack; };
  bool changed = false;
  for (int middle = 1; middle < count; ++middle) {
    if (stacked(middle) || !free(middle - 1) || !free(middle)) continue;
    // The gutter is left of the second column's first box, and neither column may cross it.
    const double gutter = page[middle].box[kLeft] + kSlack;
    const double inner = page[middle - 1].box[kRight] - kSameWidth * problem.request.page[0];
    if (page[middle - 1].box[kRight] > gutter) continue;
    int first = middle - 1, last = middle + 1;
    while (first > 0 && free(first - 1) && stacked(first) && page[first - 1].box[kRight] <= gutter) --first;
    while (last < count && free(last) && stacked(last) && page[last].box[kLeft] >= inner) ++last;
    Placements traded = page;
    Columns columns(problem, traded, first, middle, last);
    int trades = 0;
    while (trades < kMostTrades && columns.trade()) ++trades;
    if ((columns.spread() || trades > 0) && problem.faults(traded).empty())
      page = std::move(traded), middle = columns.middle(), changed = true;
  }
  return changed;
}

}  // namespace

void balance_columns(const Problem& problem, Placements& page) {
  const Request& request = problem.request;
  // Where boxes may overlap, the checker would not stop a column from growing over one.
  if (request.ordered || request.overlap || !level_pairs(problem, page)) return;
  for (int round = 1; round < kMostRounds && level_pairs(problem, page);) ++round;
  // Elements that are alike appear in the order they were given.
  for (auto a = page.begin(); a != page.end(); ++a)
    for (auto b = a + 1; b != page.end() && loose(problem, *a); ++b)
      if (b->element < a->element && loose(problem, *b) &&
          request.elements[a->element] == request.elements[b->element])
        std::swap(a->element, b->element);
}

}  // namespace odl
