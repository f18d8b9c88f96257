#include "runtime/harness.h"
#include "support/sketch.h"

namespace sporeling {
namespace {

TEST(Dilation, TapsInThePaddingAreLeftOutWithoutChangingTheResult) {
  for (int seed = 0; seed < 40; ++seed) {
    Sketch sketch{Random(seed)};
    Random& random = sketch.random;
    const int64_t groups = random.pick({1, 1, 2});
    const int64_t depth = random.pick({3, 5, 33});
    const Symbol x = sketch.input({1, groups * depth, random.between(1, 7), random.between(1, 7)});
    Window window;
    for (int axis = 2; axis < 4; ++axis) {
      const int64_t dilation = random.between(2, 8);
      const int64_t before = random.between(0, 2 * dilation + 1);
      window.axes.push_back({3, random.between(1, 2), dilation, before, std::max<int64_t>(2 * dilation - before, 0)});
    }
    const Symbol weights = sketch.weights({groups * random.pick({2, 32}), depth, 3, 3}, weight_bound(9 * depth));
    check_graph(sketch.finish({relu(sketch.add(Conv{window, groups}, {x, weights}) + 0.25)}));
  }
}

}  // namespace
}  // namespace sporeling
