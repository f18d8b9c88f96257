#include "runtime/harness.h"

#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <csignal>
#include <cstring>

#include "api/heap.h"
#include "ir/ops/elementwise.h"
#include "runtime/plan.h"
#include "support/graph_text.h"
#include "support/sketch.h"

namespace sporeling {
namespace {

using Guard = GuardedBytes::Guard;

/// Adds `text` to any failure, and prints it if a guard page is touched, which GoogleTest would not survive to do.
class Context {
 public:
  explicit Context(std::string text) : text_(std::move(text)), trace_(__FILE__, __LINE__, text_) {
    current = this;
    struct sigaction action = {};
    action.sa_handler = [](int) {
      [[maybe_unused]] const ssize_t written = write(STDERR_FILENO, current->text_.data(), current->text_.size());
      sigaction(SIGSEGV, &current->before_, nullptr);  // The access faults again, as it would have without us.
    };
    sigaction(SIGSEGV, &action, &before_);
  }
  Context(const Context&) = delete;
  Context& operator=(const Context&) = delete;
  ~Context() { sigaction(SIGSEGV, &before_, nullptr); }

 private:
  static inline const Context* current = nullptr;
  std::string text_;
  testing::ScopedTrace trace_;
  struct sigaction before_ = {};
};

bool have_same_bits(const Tensor& a, const Tensor& b) {
  return a.type() == b.type() && (a.count() == 0 || std::memcmp(a.bytes(), b.bytes(), byte_size(a.type())) == 0);
}

/// An arena at an odd address that ends at a guard page, and holds `filling` in each byte.
SessionOptions with_arena_of(std::byte filling, int threads) {
  return {.threads = threads, .allocate = [filling](size_t size) {
            const GuardedBytes arena(size + 1, Guard::kAfter);
            std::memset(arena.data(), static_cast<int>(filling), size);
            return arena.share();
          }};
}

/// These reference evaluations make tensors on the way. Only a graph built by hand, or a gradient in 3D, needs them.
bool may_allocate(const Program& program, const Session& session) {
  std::vector<Value> inputs;
  for (const TensorType& type : session.input_types()) inputs.emplace_back(Tensor::borrow(type, nullptr));
  const std::shared_ptr<const Phase> phase = program.first_phase(inputs, Purpose::kSpeed);
  return std::any_of(phase->plan.steps.begin(), phase->plan.steps.end(), [](const Step& step) {
    return step.kernel.starts_with("reference Attention") || step.kernel.starts_with("reference MaxPoolGradient");
  });
}

bool has_reduced_product(const Graph& graph) {
  return std::any_of(graph.nodes.begin(), graph.nodes.end(), [&](const Node& node) {
    const std::optional<Packing> packing = Packing::of_weights(kernels::best_reduced(), graph, node);
    return packing && packing->reduced();
  });
}

/// As `evaluate_graph`, but a 16-bit float is rounded only where it is shown, or where a cast asks for that.
std::vector<Tensor> evaluate_in_float32(const Graph& graph, std::span<const Tensor> inputs) {
  const auto as = [](DType dtype, const Tensor& x) { return x.dtype() == dtype ? x : result_of(Cast{dtype}, {&x, 1}); };
  const auto wide = [](DType dtype) { return is_half(dtype) ? DType::kF32 : dtype; };
  std::vector<Tensor> values(graph.nodes.size());
  for (size_t i = 0; i < inputs.size(); ++i) values[graph.inputs[i].value] = inputs[i];
  for (size_t value = 0; value < values.size(); ++value) {
    const Node& node = graph.nodes[value];
    if (node.is_constant()) values[value] = node.value->tensor();
    if (!node.op) continue;
    std::vector<Tensor> operands;
    operands.reserve(node.operands.size());
    for (ValueId operand : node.operands) operands.push_back(as(wide(values[operand].dtype()), values[operand]));
    values[value] = Tensor({node.op.as<Cast>() != nullptr ? node.type.dtype : wide(node.type.dtype), node.type.shape});
    node.op.evaluate(operands, values[value]);
  }
  for (size_t value = 0; value < values.size(); ++value)
    values[value] = as(graph.nodes[value].type.dtype, values[value]);
  return values;
}

/// Every value of a graph.
struct Reference {
  testing::AssertionResult matches(ValueId value, const Tensor& actual) const {
    return is_close(actual, values[value], tolerance) << ", in v" << value;
  }

  std::vector<Tensor> values;
  float tolerance = kTolerance;
};

void check_outputs(const Graph& graph, const Buffers& buffers, const Reference& expected) {
  for (size_t i = 0; i < graph.outputs.size(); ++i) {
    EXPECT_TRUE(expected.matches(graph.outputs[i].value, buffers.results[i]));
  }
  EXPECT_TRUE(buffers.is_blank_outside());
}

void check_observation(Session& session, std::span<const Tensor> inputs, const Reference& expected) {
  SCOPED_TRACE("node by node");
  const Buffers buffers(session, inputs);
  bool has_failed = false;
  session.observe(buffers.inputs, buffers.outputs, [&](const Observation& seen) {
    for (size_t i = 0; i < seen.outputs.size() && seen.has_run && !has_failed; ++i) {
      const testing::AssertionResult is_right = expected.matches(seen.origin.outputs[i].value, seen.outputs[i]);
      EXPECT_TRUE(is_right);
      has_failed = !is_right;
    }
  });
  if (!has_failed) check_outputs(session.graph(), buffers, expected);
}

void check_program(const std::shared_ptr<const Program>& program, std::span<const Tensor> inputs,
                   const Reference& expected) {
  Session plain(program, with_arena_of(std::byte{0}, 1));
  const Buffers first(plain, inputs, Guard::kBefore);
  plain.run(first.inputs, first.outputs);
  check_outputs(program->source(), first, expected);

  for (const int threads : {1, 2, 3, 7}) {
    Session session(program, with_arena_of(GuardedBytes::kBlank, threads));
    const Buffers buffers(session, inputs);
    session.run(buffers.inputs, buffers.outputs);
    const auto is_same = [&] {
      return std::equal(first.results.begin(), first.results.end(), buffers.results.begin(), have_same_bits);
    };
    ASSERT_TRUE(is_same()) << "with " << threads << " threads and an arena full of NaN";
    if (threads != 2) continue;

    check_observation(session, inputs, expected);
    const size_t allocations = test::allocations_in([&] { session.run(buffers.inputs, buffers.outputs); });
    EXPECT_TRUE(allocations == 0 || may_allocate(*program, session)) << allocations << " allocations in a later run";
    EXPECT_TRUE(is_same()) << "in a later run";
  }
}

}  // namespace

std::vector<const kernels::Kernels*> kernel_sets() {
  std::vector<const kernels::Kernels*> sets;
  for (int i = 0; kernels::supported(i) != nullptr; ++i) sets.push_back(kernels::supported(i));
  return sets;
}

Buffers::Buffers(const Session& session, std::span<const Tensor> values, Guard guard) {
  for (const Tensor& value : values) {
    const GuardedBytes& bytes = memory_.emplace_back(byte_size(value.type()), guard);
    std::copy_n(value.bytes(), bytes.size(), bytes.data());
    bytes.forbid_writing();
    inputs.push_back(bytes.data());
  }
  for (const TensorType& type : session.output_types()) {
    outputs.push_back(memory_.emplace_back(byte_size(type), guard).data());
    results.push_back(Tensor::borrow(type, outputs.back()));
  }
}

bool Buffers::is_blank_outside() const {
  return std::all_of(memory_.begin(), memory_.end(),
                     [](const GuardedBytes& bytes) { return bytes.is_blank_outside(); });
}

testing::AssertionResult is_close(const Tensor& actual, const Tensor& expected, float tolerance) {
  if (actual.type() != expected.type())
    return testing::AssertionFailure() << concat(actual.type(), " is not ", expected.type());
  if (have_same_bits(actual, expected)) return testing::AssertionSuccess();
  const int64_t count = expected.count();
  const auto mismatch = [&](int64_t i) {
    return testing::AssertionFailure() << "element " << i << " of " << concat(expected.type()) << " is "
                                       << load<double>(actual, i) << ", not " << load<double>(expected, i);
  };
  const auto are_equal = [](double a, double b) { return a == b || (std::isnan(a) && std::isnan(b)); };
  if (expected.dtype() != DType::kF32) {
    for (int64_t i = 0; i < count; ++i) {
      if (!are_equal(load<double>(actual, i), load<double>(expected, i))) return mismatch(i);
    }
    return testing::AssertionSuccess();
  }

  const float* got = actual.elements<const float>().data();
  const float* wanted = expected.elements<const float>().data();
  float largest = 1;
  for (int64_t i = 0; i < count; ++i) {
    // Infinities, and the lowest float that stands for one, must match exactly and say nothing of the rest.
    const float size = __builtin_fabsf(wanted[i]);
    if (size > largest && size < 1e30F) largest = size;
  }
  for (int64_t i = 0; i < count; ++i) {
    if (!(__builtin_fabsf(got[i] - wanted[i]) <= tolerance * largest) && !are_equal(got[i], wanted[i]))
      return mismatch(i);
  }
  return testing::AssertionSuccess();
}

std::vector<std::string> steps_of(const Graph& graph, const kernels::Kernels& kernels) {
  Session session(std::make_shared<const Program>(graph, kernels), {});
  std::vector<Tensor> zeros;
  for (const TensorType& type : session.input_types())
    std::memset(zeros.emplace_back(type).bytes(), 0, byte_size(type));
  const Buffers buffers(session, zeros);
  std::vector<std::string> names;
  for (const StepTime& step : session.profile(buffers.inputs, buffers.outputs)) names.push_back(step.kernel);
  return names;
}

void check_graph(const Graph& graph, std::span<const Tensor> inputs) {
  constexpr float kReducedTolerance = 8 * 0x1p-8F;  // A few units in the last place of a bfloat16.
  Reference expected = {evaluate_in_float32(graph, inputs)};
  const std::string text = describe(graph);
  std::vector<const kernels::Kernels*> sets = kernel_sets();
  if (has_reduced_product(graph)) sets.push_back(&kernels::best_reduced());
  for (const kernels::Kernels* kernels : sets) {
    if (kernels->reduced != nullptr) expected.tolerance = kReducedTolerance;
    const Context context(concat(kernels->name, " kernels on", text));
    ASSERT_NO_THROW(check_program(std::make_shared<const Program>(graph, *kernels), inputs, expected));
    if (testing::Test::HasFailure()) return;
  }
}

void check_graph(const Graph& graph) {
  Random random(1);
  check_graph(graph, random_inputs(graph, random));
}

}  // namespace sporeling
