// The C++ engines for Python, and Python's backbones and engines for C++.
#include <chrono>

#include "model/element_engine.h"
#include "model/transformer.h"
#include "python/bindings.h"

namespace odl::python {
namespace {

Weights lookup(const py::dict& tensors) {
  return [&tensors](const std::string& name, std::size_t size) {
    if (!tensors.contains(name)) throw py::value_error(name + " is missing");
    const auto tensor = tensors[name.c_str()].cast<Array<float>>();
    if (static_cast<std::size_t>(tensor.size()) != size) throw py::value_error(name + " has the wrong size");
    std::vector<float> values(tensor.data(), tensor.data() + size);
    bool finite = true;
    for (float value : values) finite &= std::abs(value) < 1e30f;
    if (!finite) throw py::value_error(name + " is not finite");
    return values;
  };
}

template <class T>
Array<T> to_array(std::span<const T> values) {
  return Array<T>(static_cast<py::ssize_t>(values.size()), values.data());
}

void copy_result(const py::object& result, float* to, std::size_t size) {
  const auto values = result.cast<Array<float>>();
  if (static_cast<std::size_t>(values.size()) != size)
    throw py::value_error("the engine returned the wrong size");
  std::copy_n(values.data(), size, to);
}

class ForeignBackbone final : public Backbone {
 public:
  explicit ForeignBackbone(py::object step) : step_(std::move(step)) {}

  void step(std::span<const int> rows, std::span<const int> positions, std::span<float> states) override {
    const py::gil_scoped_acquire gil;
    const Array<float> inputs({rows.size(), states.size() / rows.size()}, states.data());
    copy_result(step_(to_array(rows), to_array(positions), inputs), states.data(), states.size());
  }

 private:
  py::object step_;
};

// Hands placements over as (element, category, four tokens). odl_sdk/_core.pyi describes the other side.
class ForeignEngine final : public Engine {
 public:
  explicit ForeignEngine(py::object scorer) : scorer_(std::move(scorer)) {}

  void open(int row, const Request& request) override {
    const py::gil_scoped_acquire gil;
    requests_.resize(std::max<std::size_t>(requests_.size(), row + 1));
    requests_[row] = &request;
    scorer_.attr("open")(row, request);
  }
  void step(std::span<const Step> steps) override {
    const py::gil_scoped_acquire gil;
    py::dict pages;
    for (const auto& [row, placed] : steps) {
      py::list page;
      for (const Placement& placement : *placed)
        if (!requests_[row]->background(placement.element)) page.append(tokens(row, placement));
      pages[py::int_(row)] = page;
    }
    scorer_.attr("step")(pages);
  }
  void score_options(int row, std::span<const int> options, float* logits) override {
    const py::gil_scoped_acquire gil;
    copy_result(scorer_.attr("score_options")(row, std::vector(options.begin(), options.end())), logits,
                options.size());
  }
  void score_categories(int row, int element, float* logits) override {
    const py::gil_scoped_acquire gil;
    copy_result(scorer_.attr("score_categories")(row, element), logits, requests_[row]->categories.size());
  }
  void score_edge(int row, const Placement& next, int edge, float* logits) override {
    const py::gil_scoped_acquire gil;
    copy_result(scorer_.attr("score_edge")(row, tokens(row, next), edge), logits, kTokens);
  }

 private:
  py::tuple tokens(int row, const Placement& placement) const {
    return py::make_tuple(placement.element, placement.category,
                          to_tokens(placement.box, requests_[row]->page));
  }

  py::object scorer_;
  std::vector<const Request*> requests_;
};

// Counts the time spent in another engine, so that benchmarks can tell it from the decoder's.
class TimedEngine final : public Engine {
 public:
  explicit TimedEngine(Engine& inner) : inner_(inner) {}

  void open(int row, const Request& request) override {
    timed([&] { inner_.open(row, request); });
  }
  void step(std::span<const Step> steps) override {
    timed([&] { inner_.step(steps); });
  }
  void score_options(int row, std::span<const int> options, float* logits) override {
    timed([&] { inner_.score_options(row, options, logits); });
  }
  void score_categories(int row, int element, float* logits) override {
    timed([&] { inner_.score_categories(row, element, logits); });
  }
  void score_edge(int row, const Placement& next, int edge, float* logits) override {
    timed([&] { inner_.score_edge(row, next, edge, logits); });
  }
  void anticipate(std::span<const Query> queries, int edge) override {
    timed([&] { inner_.anticipate(queries, edge); });
  }

  double seconds = 0;

 private:
  void timed(auto call) {
    const auto start = std::chrono::steady_clock::now();
    call();
    seconds += std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  }

  Engine& inner_;
};

}  // namespace

void bind_engines(py::module_& module) {
  module.def("instruction_set", [] { return kernels().name; });
  py::class_<Head>(module, "Head")
      .def(py::init([](const py::dict& tensors, int categories, int doc_types, int width) {
        return Head(lookup(tensors), {categories, doc_types}, width);
      }));
  py::class_<Transformer>(module, "Transformer")
      .def(py::init(
          [](const py::dict& tensors, int width, int layers, int heads, int kv_heads, int feed_forward) {
            return Transformer(lookup(tensors), {width, layers, heads, kv_heads, feed_forward});
          }));

  py::class_<Backbone>(module, "Backbone");
  py::class_<CpuBackbone, Backbone>(module, "CpuBackbone")
      .def(py::init<const Transformer&>(), py::keep_alive<1, 2>());
  py::class_<ForeignBackbone, Backbone>(module, "ForeignBackbone").def(py::init<py::object>());

  py::class_<Engine>(module, "Engine");
  py::class_<ElementEngine, Engine>(module, "ElementEngine")
      .def(py::init<const Head&, Backbone&>(), py::keep_alive<1, 2>(), py::keep_alive<1, 3>());
  py::class_<ForeignEngine, Engine>(module, "ForeignEngine").def(py::init<py::object>());
  py::class_<TimedEngine, Engine>(module, "TimedEngine")
      .def(py::init<Engine&>(), py::keep_alive<1, 2>())
      .def_readonly("seconds", &TimedEngine::seconds);
}

}  // namespace odl::python
