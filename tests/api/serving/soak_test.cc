// Memory stays flat however long a process serves. SPORELING_SOAK_SECONDS makes the mixed round last that long.

#include <malloc.h>
#include <unistd.h>

#include <deque>
#include <fstream>
#include <iostream>
#include <random>
#include <thread>

#include "api/helpers.h"
#include "include/api/model_parallel_runner.h"
#include "include/sporeling/control.h"

namespace sporeling::test {
namespace {

using Clock = std::chrono::steady_clock;

/// A sanitizer has a heap of its own, which holds on to what is freed.
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
constexpr bool kIsSanitized = true;
#else
constexpr bool kIsSanitized = false;
#endif

/// In KiB.
struct Footprint {
  int64_t heap = 0;
  int64_t resident = 0;

  static Footprint now() {
    malloc_trim(0);
    int64_t pages = 0;
    std::ifstream("/proc/self/statm") >> pages >> pages;
    const struct mallinfo2 heap = mallinfo2();
    return {static_cast<int64_t>(heap.uordblks + heap.hblkhd) / 1024, pages * sysconf(_SC_PAGESIZE) / 1024};
  }

  /// The slack is for the free blocks that each thread keeps, and for the pages that they lie in.
  void expect_no_growth(int64_t heap_slack, int64_t resident_slack) const {
    if (kIsSanitized) return;
    const Footprint later = now();
    std::cout << "Heap " << heap << " to " << later.heap << " KiB, resident " << resident << " to " << later.resident
              << " KiB\n";
    EXPECT_LE(later.heap, heap + heap_slack);
    EXPECT_LE(later.resident, resident + resident_slack);
  }
};

std::string loop_model() {
  return OnnxWriter().input("x", {-1}).integer("n", 3).doubling_loop("n", "x", "y").output("y", {-1}).bytes();
}

TEST(Soak, AMillionPredictions) {
  Model model = built(dense_model(), cpu_context(2));
  const std::vector<MSTensor> inputs = {tensor_of({1, 3}, {1, 2, 3})};
  std::vector<MSTensor> outputs;
  ASSERT_EQ(model.Predict(inputs, &outputs), kSuccess);
  const Footprint first = Footprint::now();
  for (int left = kIsSanitized ? 10'000 : 1'000'000; left > 0; --left) ASSERT_TRUE(model.Predict(inputs, &outputs));
  EXPECT_THAT(values_of(outputs.at(0)), ElementsAre(5.5, 7));
  first.expect_no_growth(16, 512);
}

/// One of many threads, which has a model of its own and shares a runner.
class Client {
 public:
  Client(const std::string& chain, const std::string& loop, int seed) : chain_(chain), loop_(loop), random_(seed) {}

  void act(ModelParallelRunner& runner) {
    switch (random_() % 8) {
      case 0: return load();
      case 1: model_.reset(); return;
      case 2: return predict(runner, random_rows(), true);
      case 3:
        if (model_) ReleaseMemory(*model_);
        ReleaseMemory(runner);
        return;
      case 4: rows_ = random_rows(); return model_ ? resize() : load();
      default: return model_ ? predict(*model_, rows_, is_chain_) : load();
    }
  }

  void unload() { model_.reset(); }
  /// Any thread may ask.
  void cancel() { is_cancelled_ = true; }
  int64_t cancelled_runs() const { return cancelled_runs_; }

 private:
  int64_t random_rows() { return 1 + static_cast<int64_t>(random_() % (kIsSanitized ? 8 : 64)); }
  static Extents shape_of(int64_t rows, bool is_chain) {
    return is_chain ? Extents{rows, kRotationSize} : Extents{rows * kRotationSize};
  }

  void load() {
    is_chain_ = random_() % 2 == 0;
    ASSERT_EQ(
        model_.emplace().Build(is_chain_ ? chain_ : loop_, kONNX, cpu_context(1 + static_cast<int>(random_() % 3))),
        kSuccess);
    resize();
  }

  void resize() { EXPECT_EQ(model_->Resize(model_->GetInputs(), {shape_of(rows_, is_chain_)}), kSuccess); }

  template <typename Server>
  void predict(Server& server, int64_t rows, bool is_chain) {
    std::vector<MSTensor> outputs;
    const Status status =
        Predict(server, {tensor_of(shape_of(rows, is_chain), chain_values(rows))}, &outputs, {&is_cancelled_});
    if (status == kCancelled) {
      ++cancelled_runs_;
      is_cancelled_ = false;
      return;
    }
    ASSERT_EQ(status, kSuccess);
    EXPECT_TRUE(values_of(outputs.at(0)) == chain_values(rows, is_chain ? 4 : 8));
  }

  const std::string& chain_;
  const std::string& loop_;
  std::minstd_rand random_;
  std::optional<Model> model_;
  bool is_chain_ = true;
  int64_t rows_ = 1;
  std::atomic<bool> is_cancelled_ = false;
  int64_t cancelled_runs_ = 0;
};

TEST(Soak, ManyThreadsLoadResizeCancelAndUnload) {
  constexpr int kClients = 8;
  constexpr int kActs = kIsSanitized ? 25 : 100;
  constexpr int kWarmingRounds = 4;
  const char* const seconds = std::getenv("SPORELING_SOAK_SECONDS");
  const Clock::time_point end = Clock::now() + std::chrono::seconds(seconds != nullptr ? std::stoi(seconds) : 0);
  const TemporaryFile chain(chain_model(1));
  const TemporaryFile loop(loop_model());
  const auto config = std::make_shared<RunnerConfig>();
  config->SetWorkersNum(3);
  config->SetContext(cpu_context(2));
  std::deque<Client> clients;
  for (int i = 0; i < kClients; ++i) clients.emplace_back(chain.path(), loop.path(), i + 1);

  Footprint first;
  int64_t round = 0;
  for (; (round < 3 * kWarmingRounds || Clock::now() < end) && !HasFailure(); ++round) {
    if (round == kWarmingRounds) first = Footprint::now();
    ModelParallelRunner runner;
    ASSERT_EQ(runner.Init(chain.path(), config), kSuccess);
    std::array<std::jthread, kClients> threads;
    for (int i = 0; i < kClients; ++i) {
      threads.at(i) = std::jthread([&, i] {
        for (int act = 0; act < kActs; ++act) {
          clients[i].act(runner);
          if (act % 8 == 0) clients[(i + act + 1) % kClients].cancel();
        }
        clients[i].unload();
      });
    }
  }
  int64_t cancelled = 0;
  for (const Client& client : clients) cancelled += client.cancelled_runs();
  std::cout << round * kClients * kActs << " acts, and " << cancelled << " cancelled runs\n";
  EXPECT_GT(cancelled, 0);
  first.expect_no_growth(64, 2048);
}

}  // namespace
}  // namespace sporeling::test
