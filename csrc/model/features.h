// What the network is shown. Training and decoding both get it from here, so they cannot drift apart.
#pragma once

#include <span>
#include <vector>

#include "constraints/request.h"
#include "model/rough_page.h"
#include "model/row_writer.h"
#include "model/tokens.h"

namespace odl {

// A row of features is a fixed part, then blocks with an entry per category, then (steps only) per type.
inline constexpr int kSpecFixed = 168, kSpecBlocks = 1;
inline constexpr int kStepFixed = 200, kStepBlocks = 8;
inline constexpr int kCueSize = 128, kFitSize = 16;

// An edge's logits sum a table by token, a table by distance from an origin, a window of scores around
// each landmark, and a bonus by distance around each echo of an earlier element.
inline constexpr int kLandmarks = 8, kLandmarkRadius = 40;
inline constexpr int kEchoKinds = 10, kEchoRadius = 2;

struct Vocabulary {
  int categories, doc_types;

  int spec_size() const { return kSpecFixed + kSpecBlocks * categories; }
  int step_size() const { return kStepFixed + kStepBlocks * categories + doc_types; }
};

struct Echo {
  int kind, token;
};

// What the head knows about the edge that it is about to score.
struct Cue {
  std::array<float, kCueSize> features;
  int origin;
  std::array<int, kLandmarks> landmarks;  // tokens, or kNone
  std::vector<Echo> echoes;
};

// A request as the network sees it. A spec describes something that may come next, or a keep-out.
// Backgrounds take no room, so the network is not told of them.
class Features {
 public:
  static constexpr int kStopSpec = 0, kExtraSpec = 1;

  Features(const Request& request, Vocabulary vocabulary);

  // One row per distinct spec.
  const std::vector<float>& specs() const { return specs_; }
  int spec_count() const { return static_cast<int>(specs_.size()) / vocabulary_.spec_size(); }
  int spec_of(int element) const { return element == kNone ? kExtraSpec : spec_of_[element]; }
  // The specs that the backbone reads before its first step: all that have geometry.
  const std::vector<int>& prompt() const { return prompt_; }

  // Takes in the page so far, which `step` and `cue` then describe.
  void observe(const Placements& placed);
  int seen() const { return static_cast<int>(seen_.size()); }
  void step(std::span<float> row) const;
  // How well a waiting element would follow what is placed. False, with nothing written, if it cannot say.
  bool fit(int element, std::span<float, kFitSize> row) const;
  // `next` has its category and its edges before `edge`.
  void cue(const Placement& next, int edge, Cue& cue) const;

 private:
  struct Seen {
    TokenBox box;
    int category;
  };

  void add_spec(const Element& element, int index, bool keep_out);
  int skyline(int left) const;
  int limit(const TokenBox& box, int edge) const;
  std::array<int, kLandmarks> landmarks(const TokenBox& box, int element, int edge, int size) const;
  void write_evidence(int element, int edge, const Cue& cue, RowWriter& out) const;
  int exact_size(int element, int axis) const;
  void find_echoes(const TokenBox& box, int category, int edge, int size, int origin, Cue& cue) const;

  const Request& request_;
  Vocabulary vocabulary_;
  std::vector<float> specs_;
  std::vector<int> spec_of_, prompt_;
  RoughPage rough_;
  int backgrounds_ = 0;

  std::vector<Seen> seen_;
  int lowest_ = kNone;        // of their bottoms
  std::vector<int> waiting_;  // given elements that are still to place
  ElementSet waiting_set_;
  std::vector<TokenBox> ahead_;  // keep-outs, and pinned elements among the waiting
};

}  // namespace odl
