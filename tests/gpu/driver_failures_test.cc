#include <gmock/gmock.h>

#include <tuple>

#include "gpu/harness.h"
#include "ir/ops/gather.h"
#include "runtime/harness.h"
#include "runtime/reference_run.h"

namespace sporeling::gpu {
namespace {

/// While it lasts, the driver's call number `victim` fails for want of memory. Releases are spared.
class FailingDriver {
 public:
  explicit FailingDriver(int victim) {
    real = cl();
    calls_left = victim;
    auto& functions = const_cast<OpenCl&>(cl());
#define SPORELING_WRAP(name) \
  if (!std::string_view(#name).starts_with("Release")) functions.name = wrapped<&OpenCl::name>;
    SPORELING_OPENCL_FUNCTIONS(SPORELING_WRAP)
#undef SPORELING_WRAP
  }
  FailingDriver(const FailingDriver&) = delete;
  FailingDriver& operator=(const FailingDriver&) = delete;
  ~FailingDriver() { const_cast<OpenCl&>(cl()) = real; }

  static bool has_failed() { return calls_left < 0; }

 private:
  template <auto kMember, typename Result, typename... Arguments>
  static Result wrapped(Arguments... arguments) {
    if (calls_left-- != 0) return (real.*kMember)(arguments...);
    if constexpr (std::is_same_v<Result, cl_int>) {
      return CL_OUT_OF_RESOURCES;
    } else {
      *std::get<sizeof...(arguments) - 1>(std::tuple(arguments...)) = CL_OUT_OF_RESOURCES;
      return nullptr;
    }
  }

  static inline OpenCl real;
  static inline int calls_left = 0;
};

Graph small_model() {
  Sketch sketch;
  return sketch.finish({sketch.add(Gather{0}, {sketch.weights({9, 16}), sketch.input({3}, DType::kI64)})});
}

TEST(DriverFailures, EachCallOfALoadFailsInTurn) {
  const Graph graph = small_model();
  const Description description = description_as(Style::kAsOnACpu);
  int victim = 0;
  for (bool has_failed = true; has_failed; ++victim) {
    const FailingDriver driver(victim);
    std::optional<Fault> fault;
    try {
      Device device(description, "");
      session_on(device, graph);
    } catch (const Error& error) {
      fault = error.fault();
    }
    has_failed = FailingDriver::has_failed();
    ASSERT_EQ(fault, has_failed ? std::optional(Fault::kOutOfMemory) : std::nullopt) << "at call " << victim;
  }
  EXPECT_GT(victim, 8);
}

TEST(DriverFailures, EachCallOfARunFailsInTurnAndTheNextRunIsRight) {
  const Graph graph = small_model();
  Random random(1);
  const std::vector<Tensor> inputs = random_inputs(graph, random);
  const Tensor expected = evaluate_graph(graph, inputs)[graph.outputs[0].value];
  for (const bool is_timed : {false, true}) {
    int victim = 0;
    for (bool has_failed = true; has_failed; ++victim) {
      Session session = session_on(device_as(Style::kAsOnACpu), graph);
      std::optional<Fault> fault;
      try {
        const FailingDriver driver(victim);
        is_timed ? void(profile_of(session, inputs)) : void(session.compute(inputs));
      } catch (const Error& error) {
        fault = error.fault();
      }
      has_failed = FailingDriver::has_failed();
      ASSERT_EQ(fault, has_failed ? std::optional(Fault::kOutOfMemory) : std::nullopt) << "at call " << victim;
      EXPECT_TRUE(is_close(session.compute(inputs)[0], expected));
    }
    EXPECT_GT(victim, 20);
  }
}

}  // namespace
}  // namespace sporeling::gpu
