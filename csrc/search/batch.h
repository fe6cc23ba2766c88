#pragma once

#include <atomic>

#include "search/search.h"

namespace odl {

// Requests that any number of threads work through together, each with an engine of its own.
class Batch {
 public:
  explicit Batch(std::vector<Request> all, bool masked = true)
      : requests(std::move(all)), outcomes(requests.size()), masked_(masked) {}

  // Decodes up to `rows` pages in step, and refills a row as soon as its page is done.
  void work(Engine& engine, int rows);
  // Makes every `work` return at its next step, with outcomes missing.
  void cancel() { cancelled_ = true; }

  const std::vector<Request> requests;
  std::vector<Outcome> outcomes;

 private:
  const bool masked_;
  std::atomic<std::size_t> next_ = 0;
  std::atomic<bool> cancelled_ = false;
};

}  // namespace odl
