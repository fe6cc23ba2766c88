#include "model/features.h"

namespace odl {
namespace {

constexpr TokenBox kNoBox{kNone, kNone, kNone, kNone};
constexpr int kStrips = 16, kSameWidth = 8;

double log_count(double count) { return std::log1p(count) / 3; }

// The area that an element will take, as far as the request says.
double known_area(const Element& element) {
  if (element.near) return std::max(element.near->area(), 0.0);
  return std::max(element.area.lo, std::max(element.size[0].lo, 0.0) * std::max(element.size[1].lo, 0.0));
}

}  // namespace

Features::Features(const Request& request, Vocabulary vocabulary)
    : request_(request), vocabulary_(vocabulary), specs_(2 * vocabulary.spec_size()), rough_(request) {
  specs_[0] = 1;  // stopping has a flag of its own; an added element has no features at all
  for (int i = 0; i < request.given(); ++i) {
    const Element& element = request.elements[i];
    add_spec(element, i, false);
    backgrounds_ += element.background;
  }
  for (const Box& box : request.keep_out) {
    Element element;
    for (int axis : {0, 1})
      element.position[axis] = Interval::at(box[axis]), element.size[axis] = Interval::at(box.size(axis));
    add_spec(element, kNone, true);
  }
}

void Features::add_spec(const Element& element, int index, bool keep_out) {
  const std::size_t size = vocabulary_.spec_size();
  specs_.resize(specs_.size() + size);
  const std::span row = std::span(specs_).last(size);
  RowWriter out(row);
  out.put(0, !keep_out, keep_out, element.pinned(), element.background, element.near.has_value());

  std::array<bool, 14> roles{};  // subject and object of the four directed relations; each equality
  for (const Link& link : request_.links) {
    const int relation = static_cast<int>(link.relation);
    if (link.subject == index) roles[relation] = true;
    if (link.object == index) roles[link.relation < Relation::kSameLeft ? 10 + relation : relation] = true;
  }
  for (bool role : roles) out.put(role);

  // Writes a range's bounds, and returns the token that best stands for it.
  const auto range = [&](Interval given, double page, std::optional<double> hint) {
    const double lo = std::clamp(given.lo / page, 0.0, 1.0), hi = std::clamp(given.hi / page, 0.0, 1.0);
    out.put(given.point(), given.bounded(), lo, 1 - hi);
    if (hint && !given.point()) return to_token(*hint, page);
    return given.lo > -kInfinity && given.hi < kInfinity ? to_token((lo + hi) / 2, 1) : kNone;
  };
  TokenBox box = kNoBox;
  std::array<int, 2> sizes{};
  for (int axis : {0, 1}) {
    const auto& near = element.near;
    const double page = request_.page[axis];
    box[axis] = range(element.position[axis], page, near ? std::optional((*near)[axis]) : std::nullopt);
    sizes[axis] = range(element.size[axis], page, near ? std::optional(near->size(axis)) : std::nullopt);
    if (box[axis] != kNone && sizes[axis] != kNone) box[axis + 2] = box[axis] + sizes[axis];
  }
  const auto root = [](double area) { return area > 0 ? std::sqrt(area) : area; };
  const double page_root = std::sqrt(request_.page[0] * request_.page[1]);
  out.waves(range({root(element.area.lo), root(element.area.hi)}, page_root, std::nullopt));
  const double shape =
      element.aspect > 0 ? std::log(element.aspect * request_.page[1] / request_.page[0]) : 0;
  out.put(element.aspect > 0, std::clamp(shape / 3, -2.0, 2.0));
  out.waves(box, sizes[0], sizes[1]);
  out.one_hot(element.category, vocabulary_.categories);

  int spec = kExtraSpec + 1;
  while (!std::ranges::equal(row, std::span(specs_).subspan(spec * size, size))) ++spec;
  if (spec != spec_count() - 1) specs_.resize(specs_.size() - size);
  if (!keep_out) spec_of_.push_back(spec);
  if (element.has_geometry() && !element.background) prompt_.push_back(spec);
}

void Features::observe(const Placements& placed) {
  std::array<bool, kMaxElements> done{};
  seen_.clear(), waiting_.clear(), ahead_.clear(), waiting_set_.reset();
  for (const Placement& placement : placed) {
    if (placement.element != kNone) done[placement.element] = true;
    if (!request_.background(placement.element))
      seen_.push_back({to_tokens(placement.box, request_.page), placement.category});
  }
  lowest_ = kNone;
  for (const Seen& seen : seen_) lowest_ = std::max(lowest_, seen.box[kBottom]);
  for (const Box& box : request_.keep_out) ahead_.push_back(to_tokens(box, request_.page));
  for (int i = 0; i < request_.given(); ++i) {
    if (done[i] || request_.background(i)) continue;
    waiting_.push_back(i), waiting_set_[i] = true;
    const Element& element = request_.elements[i];
    if (element.pinned()) ahead_.push_back(to_tokens(element.pinned_box(), request_.page));
  }
}

int Features::exact_size(int element, int axis) const {
  const Interval size = request_.asked(element).size[axis];
  return size.point() ? to_token(size.lo, request_.page[axis]) : kNone;
}

bool Features::fit(int element, std::span<float, kFitSize> row) const {
  const RoughPage::Entry& rough = rough_[element];
  const int width = exact_size(element, 0), height = exact_size(element, 1);
  const bool sized = !seen_.empty() && width != kNone && height != kNone;
  if (!rough.given() && !sized) return false;
  RowWriter out(row);
  const TokenBox last = seen_.empty() ? TokenBox{} : seen_.back().box;
  if (rough.given()) {
    const auto above = (rough.above & waiting_set_).count(),
               before = (rough.leftwards & waiting_set_).count();
    const int drop = rough.box[kTop] - last[kBottom];
    const bool under = rough.box[kLeft] < last[kRight] - 20 && rough.box[kRight] > last[kLeft] + 20;
    out.put(3 * (above == 0), 3 * (before == 0), 3 * log_count(above), 3 * log_count(before));
    out.put(3 * under * closeness(drop, 20), 3 * under * closeness(drop, 80),
            under * std::clamp(drop / 20.0, -3.0, 3.0));
    out.put(3 * closeness(rough.box[kTop] - last[kTop], 20));
  } else {
    out.skip(8);
  }
  if (sized) {
    const int wider = width - (last[kRight] - last[kLeft]), end = last[kBottom] + height;
    const bool room = lowest_ > last[kBottom];
    out.put(3 * closeness(wider, 1), 3 * closeness(wider, kSameWidth),
            3 * closeness(height - (last[kBottom] - last[kTop]), 2));
    out.put(3 * room * closeness(end - lowest_, 5), 3 * room * closeness(end - lowest_, 25),
            3 * (room && end > lowest_ + 5));
    out.put(std::clamp((end - 900) / 25.0, 0.0, 3.0), 3 * (last[kRight] + width < kBins));
  }
  return true;
}

void Features::step(std::span<float> row) const {
  RowWriter out(row);
  const auto [width, height] = request_.page;
  const int categories = vocabulary_.categories;

  out.waves(to_token(width, width + height));
  out.put(request_.margin.has_value(), request_.overlap, request_.ordered, seen_.empty());
  out.put(request_.likeness == Likeness::kAltered, request_.likeness == Likeness::kSnapped);
  const Box frame = request_.frame();
  for (double border : {frame[0] / width, frame[1] / height, 1 - frame[2] / width, 1 - frame[3] / height})
    out.put(std::min(4 * border, 2.0));
  out.put(request_.gap > 0, std::min(40 * request_.gap / std::max(width, height), 2.0));
  out.one_hot(request_.columns - 1, 7);

  const TokenBox last = seen_.empty() ? kNoBox : seen_.back().box;
  out.waves(last, seen_.empty() ? kNone : last[2] - last[0], seen_.empty() ? kNone : last[3] - last[1]);
  std::array<int, kStrips> reach{};
  std::vector<int> placed(categories), left(categories + 1);
  double covered = 0, area_left = 0, height_left = 0;
  int stack = 0, stackable = 0;  // of the waiting elements that are as wide as the last one
  for (const auto& [box, category] : seen_) {
    ++placed[category];
    covered += 1e-6 * (box[2] - box[0]) * (box[3] - box[1]);
    for (int s = box[0] * kStrips / kTokens; s <= box[2] * kStrips / kTokens; ++s)
      reach[s] = std::max(reach[s], box[3]);
  }
  for (int bottom : reach) out.put(1.0 * bottom / kBins);
  for (int i : waiting_) {
    const Element& element = request_.elements[i];
    ++left[element.category + 1];
    area_left += known_area(element) / (width * height);
    height_left += std::max(element.size[1].lo, 0.0) / height;
    const int wide = exact_size(i, 0);
    if (wide != kNone && std::abs(wide - (last[kRight] - last[kLeft])) <= kSameWidth)
      stack += std::max(exact_size(i, 1), 0), ++stackable;
  }

  const int done = static_cast<int>(seen_.size()), waiting = static_cast<int>(waiting_.size());
  const int least = std::max(request_.min_count - backgrounds_ - done, waiting);
  const int most = request_.max_count - backgrounds_ - done;
  const bool open = request_.max_count == kMaxElements && request_.min_count < kMaxElements;
  out.put(log_count(done), log_count(waiting), log_count(least), open ? 0 : log_count(most), open,
          least == most);
  out.put(log_count(left[0]), 1.0 * done / (done + least + 1), std::min(covered, 2.0));
  out.put(std::min(2 * area_left, 2.0), std::min(height_left, 2.0), std::min(height_left / 4, 2.0));
  out.put(std::min(1.0 * stack / kBins, 2.0), log_count(stackable), 1.0 * (lowest_ - last[kBottom]) / kBins);
  out.one_hot(least, 6);
  out.waves(least == most ? 8 * least : kNone);

  out.one_hot(seen_.empty() ? kNone : seen_.back().category, categories);
  for (int c = 0; c < categories; ++c) out.put(log_count(placed[c]));
  for (int c = 0; c < categories; ++c) out.put(1.5 * log_count(left[c + 1]));
  for (int c = 0; c < categories; ++c) out.put(left[c + 1] > 0);
  const bool chooses = most > waiting || left[0] > 0;
  for (int c = 0; c < categories; ++c) out.put(chooses && std::ranges::count(request_.categories, c) > 0);
  for (int k = 0; k < 3; ++k)
    out.one_hot(request_.ordered && k < waiting ? request_.elements[waiting_[k]].category : kNone,
                categories);
  out.one_hot(request_.doc_type, vocabulary_.doc_types);
}

}  // namespace odl
