#include <gmock/gmock.h>

#include "gpu/harness.h"
#include "runtime/families.h"

namespace sporeling::gpu {
namespace {

/// There are few seeds, because nearly each step needs a program of its own. `make fuzz` tries more.
void check_family(const moves::Family& family, int seeds) {
  std::string steps;
  for_each_seed(seeds, [&](Random& random) {
    const Graph graph = random_graph(family, random);
    Device& device = device_as(random.one_in(2) ? Style::kAsOnACpu : Style::kAsOnAGpu);
    steps += check_on(device, graph, random_inputs(graph, random));
  });
  EXPECT_THAT(steps, testing::HasSubstr("gpu download"));
}

TEST(RandomGraphs, Images) { check_family({moves::small_image, moves::kImageMoves, 8000, 5}, 12); }

TEST(RandomGraphs, Sequences) { check_family({moves::small_sequence, moves::kSequenceMoves, 6000, 6}, 16); }

TEST(RandomGraphs, EveryTypeOfElement) {
  const auto input = [](Random& random) {
    TensorType type = moves::small_of_any_type(random);
    if (is_half(type.dtype)) type.dtype = DType::kF32;  // The reference would round at each node.
    return type;
  };
  check_family({input, moves::kExactMoves, 3000, 8}, 24);
}

}  // namespace
}  // namespace sporeling::gpu
