#include "model/element_engine.h"

#include <stdexcept>

namespace odl {
namespace {

constexpr int kRank = 64, kWindow = 2 * kLandmarkRadius + 1;
constexpr std::size_t kGroup = 4;  // rows whose scores are computed together, and fit the fastest cache
constexpr int kScores = 2 * kTokens + kLandmarks * kWindow + kEchoKinds * (kEchoRadius + 1);

}  // namespace

Head::Head(const Weights& weights, Vocabulary known, int size)
    : vocabulary(known),
      width(size),
      spec_in(weights, {{"spec_in", width}}, known.spec_size(), true),
      spec_out(weights, {{"spec_out", width}}, width, true),
      step_in(weights, {{"step_in", width}}, known.step_size(), true),
      query(weights, {{"query", kRank + kFitSize}}, width, true),
      key(weights, {{"key", kRank}}, width, true),
      category_out(weights, {{"category_out", known.categories}}, width, true),
      category_in(weights("category_in.weight", std::size_t(known.categories) * width)) {
  if (width % kTile) throw std::invalid_argument("its width must be a multiple of 64");
  for (int edge = 0; edge < 4; ++edge) {
    const std::string name = "edges." + std::to_string(edge) + ".";
    edges.push_back({{weights, {{name + "first", width}}, width + kCueSize, true},
                     {weights, {{name + "second", 2 * kRank}}, width, true},
                     {weights, {{name + "code", kRank}}, 2 * kRank, true},
                     {weights, {{name + "table", kScores}}, kRank, false}});
  }
}

void ElementEngine::open(int index, const Request& request) {
  rows_.resize(std::max<std::size_t>(rows_.size(), index + 1));
  rows_[index].reset(new Row{request, Features(request, head_.vocabulary)});
  Row& row = *rows_[index];
  const int count = row.features.spec_count(), size = head_.vocabulary.spec_size();
  make_room(in_, count * head_.spec_in.inputs());
  std::fill_n(in_.begin(), count * head_.spec_in.inputs(), 0.0f);
  for (int i = 0; i < count; ++i)
    std::copy_n(&row.features.specs()[i * size], size, &in_[i * head_.spec_in.inputs()]);
  float* hidden = head_.spec_in(in_.data(), count, a_);
  kernels().silu(hidden, nullptr, count * head_.width, hidden);
  head_.key(head_.spec_out(hidden, count, row.specs), count, row.keys);
}

void ElementEngine::step(std::span<const Step> steps) {
  const int width = head_.width, stride = head_.step_in.inputs(), count = static_cast<int>(steps.size());
  make_room(in_, count * stride);
  for (int i = 0; i < count; ++i) {
    Features& features = rows_[steps[i].row]->features;
    features.observe(*steps[i].placed);
    features.step(std::span(in_).subspan(i * stride, stride));
  }
  const float* embeddings = head_.step_in(in_.data(), count, a_);

  entry_rows_.clear(), entry_positions_.clear(), states_.clear();
  std::vector<std::size_t> ends;
  for (int i = 0; i < count; ++i) {
    Row& row = *rows_[steps[i].row];
    const auto enter = [&](int position, const float* embedding) {
      entry_rows_.push_back(steps[i].row), entry_positions_.push_back(position);
      states_.insert(states_.end(), embedding, embedding + width);
    };
    const std::vector<int>& prompt = row.features.prompt();
    const int length = static_cast<int>(prompt.size());
    for (int p = 0; p < length && !row.prompted; ++p) enter(p, &row.specs[prompt[p] * width]);
    row.prompted = true;
    enter(length + row.features.seen(), embeddings + i * width);
    ends.push_back(states_.size());
  }
  backbone_.step(entry_rows_, entry_positions_, states_);
  for (int i = 0; i < count; ++i)
    rows_[steps[i].row]->hidden.assign(states_.data() + ends[i] - width, states_.data() + ends[i]);
}

void ElementEngine::score_options(int index, std::span<const int> options, float* logits) {
  const Row& row = *rows_[index];
  const float* query = head_.query(row.hidden.data(), 1, a_);
  for (int option : options) {
    const int spec = option == kStop ? Features::kStopSpec : row.features.spec_of(option);
    float score = kernels().dot(query, &row.keys[spec * kRank], kRank);
    if (std::array<float, kFitSize> fit; option >= 0 && row.features.fit(option, fit))
      score += kernels().dot(query + kRank, fit.data(), kFitSize);
    *logits++ = score / std::sqrt(float{kRank});
  }
}

void ElementEngine::write_context(const Row& row, int element, float* out) const {
  std::ranges::copy(row.hidden, out);
  kernels().add(out, &row.specs[row.features.spec_of(element) * head_.width], head_.width);
}

void ElementEngine::score_categories(int index, int element, float* logits) {
  const Row& row = *rows_[index];
  make_room(in_, head_.width);
  write_context(row, element, in_.data());
  const float* all = head_.category_out(in_.data(), 1, a_);
  for (int category : row.request.categories) *logits++ = all[category];
}

void ElementEngine::anticipate(std::span<const Query> queries, int edge) {
  const Kernels& k = kernels();
  const Head::EdgeLayers& layers = head_.edges[edge];
  const int count = static_cast<int>(queries.size()), width = head_.width, stride = layers.first.inputs();
  make_room(in_, count * stride);
  for (int i = 0; i < count; ++i) {
    Row& row = *rows_[queries[i].row];
    const Placement& next = *queries[i].next;
    float* in = &in_[i * stride];
    write_context(row, next.element, in);
    k.add(in, &head_.category_in[next.category * width], width);
    row.features.cue(next, edge, row.cue);
    std::ranges::copy(row.cue.features, in + width);
  }
  float* first = layers.first(in_.data(), count, a_);
  k.silu(first, nullptr, count * width, first);
  float* second = layers.second(first, count, b_);
  k.silu(second, nullptr, count * 2 * kRank, second);
  layers.code(second, count, codes_);
  anticipated_.clear(), scored_ = 0;
  for (const Query& query : queries) anticipated_.push_back(rows_[query.row].get());
}

// The score tables of the next few anticipated rows. Only what one of them can use is computed.
void ElementEngine::fill_scores(int edge) {
  const auto group =
      std::span(anticipated_).subspan(scored_, std::min(kGroup, anticipated_.size() - scored_));
  int done = 0, origin = kBins;
  const auto compute = [&](int first, int last) {
    if (last <= done) return;
    head_.edges[edge].table.part(&codes_[scored_ * kRank], static_cast<int>(group.size()),
                                 std::max(first, done), last, scores_);
    done = round_up(last, kTile);
  };
  for (const Row* row : group) origin = std::min(origin, row->cue.origin);
  compute(edge < kRight ? 0 : origin, 2 * kTokens - origin);
  for (int i = 0, first = 2 * kTokens; i < kLandmarks; ++i, first += kWindow)
    if (std::ranges::any_of(group, [&](const Row* row) { return row->cue.landmarks[i] != kNone; }))
      compute(first, first + kWindow);
  compute(2 * kTokens + kLandmarks * kWindow, kScores);
}

void ElementEngine::score_edge(int index, const Placement& next, int edge, float* logits) {
  const Kernels& k = kernels();
  if (scored_ == anticipated_.size()) anticipate(std::array{Query{index, &next}}, edge);
  if (scored_ % kGroup == 0) fill_scores(edge);
  const float* scores = &scores_[scored_++ % kGroup * head_.edges[edge].table.outputs()];
  const Cue& cue = rows_[index]->cue;
  const int lowest = edge < kRight ? 0 : cue.origin;  // a far edge never comes before its near edge
  std::fill_n(logits, lowest, -1e30f);
  std::copy(scores + lowest, scores + kTokens, logits + lowest);
  k.add(logits + cue.origin, scores + kTokens, kTokens - cue.origin);
  scores += 2 * kTokens;
  for (int landmark : cue.landmarks) {
    const int start = landmark - kLandmarkRadius, from = std::max(start, 0),
              to = std::min(start + kWindow, kTokens);
    if (landmark != kNone) k.add(logits + from, scores + from - start, to - from);
    scores += kWindow;
  }
  for (const auto [kind, token] : cue.echoes)
    for (int t = std::max(token - kEchoRadius, 0); t <= std::min(token + kEchoRadius, kBins); ++t)
      logits[t] += scores[kind * (kEchoRadius + 1) + std::abs(t - token)];
}

}  // namespace odl
