// What the system or another process may do to a model: refuse a thread, fill the disk, kill it, or change its file.

#include <sys/resource.h>
#include <sys/wait.h>

#include <csignal>
#include <thread>

#include "api/released.h"
#include "base/temporary_folder.h"
#include "include/api/model_parallel_runner.h"
#include "include/api/serialization.h"
#include "include/model.h"
#include "support/no_new_threads.h"

namespace sporeling::test {
namespace {

TEST(NoThreads, TheCallerDoesAllTheWork) {
  constexpr int kMoreThanThereAre = 200;
  const NoNewThreads refusal;
  ASSERT_THROW(std::jthread([] {}), std::system_error);
  const std::string file = rotation_model();
  Model model = built(file, cpu_context(kMoreThanThereAre));
  EXPECT_EQ(run(model, rotation_input(1)), rotation_output(1));

  ModelParallelRunner runner;
  std::vector<MSTensor> outputs;
  ASSERT_EQ(runner.Init(file.data(), file.size()), kSuccess);
  ASSERT_EQ(runner.Predict({tensor_of({kRotationSize, kRotationSize}, rotation_input(2))}, &outputs), kSuccess);
  EXPECT_EQ(values_of(outputs.at(0)), rotation_output(2));

  Trainer trainer;
  Trainer::Score score;
  ASSERT_EQ(trainer.Load(released("line.onnx")), kSuccess);
  ASSERT_EQ(trainer.Build({.loss = TrainOptions::Loss::kSquaredError, .threads = kMoreThanThereAre}, {{1, 2}}),
            kSuccess);
  ASSERT_EQ(trainer.Step({tensor_of({1, 2}, {1, 2})}, tensor_of({1, 1}, {1}), &score), kSuccess);
  EXPECT_EQ(score.loss, 16);
}

/// How a child ends that saves with room for so many bytes in a file. Past those, a write fails as on a full disk, or
/// else a signal kills the process in the middle of it.
int end_of_saving(const std::function<bool()>& save, rlim_t room, bool is_killed) {
  const pid_t child = fork();
  if (child == 0) {
    const rlimit size = {room, room};
    const rlimit no_core = {0, 0};
    setrlimit(RLIMIT_FSIZE, &size);
    setrlimit(RLIMIT_CORE, &no_core);
    std::signal(SIGXFSZ, is_killed ? SIG_DFL : SIG_IGN);
    _exit(save() ? 0 : 7);
  }
  int status = 0;
  waitpid(child, &status, 0);
  return WIFSIGNALED(status) ? -WTERMSIG(status) : WEXITSTATUS(status);
}

TEST(Saving, LeavesTheOldFileWhole) {
  Model model = built(dense_model());
  Model training;
  Trainer trainer;
  ASSERT_TRUE(training.Build(released("line-training.ms"), kMindIR, cpu_context()));
  ASSERT_TRUE(trainer.Load(released("line.onnx")) && trainer.Build(kLineOptions, {{1, 2}}));
  const std::unique_ptr<lite::Model> old(lite::Model::Import(released("network.ms").c_str()));
  using Save = std::function<bool(const std::string&)>;
  const std::map<std::string, Save> saves = {
      {"model.ms", [&](auto& path) { return Serialization::ExportModel(model, kMindIR, path).IsOk(); }},
      {"model.onnx", [&](auto& path) { return Serialization::ExportModel(model, kONNX, path).IsOk(); }},
      {"training.ms",
       [&](auto& path) { return Serialization::ExportModel(training, kMindIR, path, kNoQuant, false).IsOk(); }},
      {"checkpoint", [&](auto& path) { return trainer.SaveCheckpoint(path).IsOk(); }},
      {"tuned.ms", [&](auto& path) { return trainer.Export(path).IsOk(); }},
      {"old.ms", [&](auto& path) { return lite::Model::Export(old.get(), path.c_str()) == 0; }}};
  for (const auto& entry : saves) {
    SCOPED_TRACE(entry.first);
    const TemporaryFolder folder;
    const std::string path = folder.write(entry.first, "old");
    const auto save = [&] { return entry.second(path); };
    for (const rlim_t room : {0, 50}) EXPECT_EQ(end_of_saving(save, room, false), 7);
    EXPECT_EQ(std::distance(std::filesystem::directory_iterator(folder.path()), {}), 1);
    for (const rlim_t room : {0, 50}) EXPECT_EQ(end_of_saving(save, room, true), -SIGXFSZ);
    EXPECT_EQ((std::stringstream() << std::ifstream(path).rdbuf()).str(), "old");
    EXPECT_EQ(end_of_saving(save, 1 << 20, true), 0);
    EXPECT_GT(std::filesystem::file_size(path), 50);
  }
}

TEST(AChangedFile, IsNothingToABuiltModel) {
  const TemporaryFolder folder;
  for (const std::string& other : {std::string(), chain_model(1, 3)}) {
    Model model;
    ASSERT_EQ(model.Build(folder.write("model", chain_model(1, 2)), kONNX, cpu_context()), kSuccess);
    folder.write("model", other);
    ASSERT_EQ(model.Resize(model.GetInputs(), {{2, kRotationSize}}), kSuccess);
    EXPECT_EQ(run(model, chain_values(2)), chain_values(2, 4));
    Buffer buffer;
    ASSERT_EQ(Serialization::ExportModel(model, kONNX, &buffer), kSuccess);
    model = built({static_cast<const char*>(buffer.Data()), buffer.DataSize()});
    ASSERT_EQ(model.Resize(model.GetInputs(), {{2, kRotationSize}}), kSuccess);
    EXPECT_EQ(run(model, chain_values(2)), chain_values(2, 4));
  }
}

TEST(AChangedFile, GivesOneModelOrTheOtherOrAnErrorWhileItLoads) {
  const TemporaryFolder folder;
  const std::array files = {chain_model(1, 2), chain_model(1, 3)};
  const std::string path = folder.write("model", files[0]);
  const std::jthread writer([&](const std::stop_token& stop) {
    for (size_t turn = 0; !stop.stop_requested(); ++turn) {
      folder.write("model", files.at(turn % 2));
      std::this_thread::sleep_for(std::chrono::microseconds(turn % 20 * 50));
    }
  });
  for (int loads = 0; loads < 100;) {
    Model model;
    if (!model.Build(path, kONNX, cpu_context())) continue;
    ++loads;
    EXPECT_THAT(run(model, chain_values(1)), testing::AnyOf(chain_values(1, 4), chain_values(1, 9)));
  }
}

}  // namespace
}  // namespace sporeling::test
