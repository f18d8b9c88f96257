#include "base/thread_pool.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <bit>
#include <chrono>
#include <csignal>
#include <fstream>
#include <functional>
#include <limits>
#include <set>
#include <string>
#include <thread>
#include <vector>

#include "base/cpus.h"
#include "base/text.h"

namespace sporeling {
namespace {

using testing::Each;

/// Waits far longer than any load on the machine could explain.
bool eventually(const std::function<bool()>& condition) {
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::seconds(30);
  while (!condition()) {
    if (std::chrono::steady_clock::now() > deadline) return false;
    std::this_thread::sleep_for(std::chrono::microseconds(100));
  }
  return true;
}

/// What `question` gives on each member. No task ends before all have begun, so each member takes exactly one.
template <typename T>
std::vector<T> ask_each_member(Team& team, T (*question)()) {
  std::vector<T> answers(team.size());
  std::atomic<int> arrived = 0;
  team.run(team.size(), [&](int64_t, int member) {
    answers.at(member) = question();
    ++arrived;
    EXPECT_TRUE(eventually([&] { return arrived == team.size(); })) << "a member never came";
  });
  return answers;
}

std::set<pid_t> threads_of(Team& team) {
  const std::vector<pid_t> threads = ask_each_member(
      team, +[] { return gettid(); });
  return {threads.begin(), threads.end()};
}

/// The counts are plain integers, so that TSan checks that a run orders its tasks with what comes before and after.
bool runs_each_task_once(Team& team, int64_t tasks) {
  std::vector<int> counts(tasks);
  std::vector<int64_t> by_member(team.size());
  team.run(tasks, [&](int64_t task, int member) {
    ++counts.at(task);
    ++by_member.at(member);
  });
  int64_t total = 0;
  for (int64_t count : by_member) total += count;
  return total == tasks && std::count(counts.begin(), counts.end(), 1) == tasks;
}

bool is_asleep(pid_t thread) {
  std::string line;
  std::getline(std::ifstream(concat("/proc/self/task/", thread, "/stat")), line);
  return line.find(") S ") != std::string::npos;
}

TEST(Team, RunsEachTaskOnce) {
  for (const int threads : {1, 2, 3, 7}) {
    Team team(threads);
    ASSERT_EQ(team.size(), threads);
    for (int round = 0; round < 10; ++round) {
      for (const int64_t tasks : {0, 1, 2, 3, 4, 6, 7, 8, 13, 64, 5000}) {
        ASSERT_TRUE(runs_each_task_once(team, tasks)) << tasks << " tasks on " << threads << " threads";
      }
    }
  }
}

TEST(Team, HasAtLeastOneMemberAndNoMoreThanTheLimit) {
  EXPECT_EQ(Team(0).size(), 1);
  EXPECT_EQ(Team(-3).size(), 1);
  Team vast(kMaxThreads + 50);
  EXPECT_LE(vast.size(), kMaxThreads);
  EXPECT_TRUE(runs_each_task_once(vast, 1000));
}

TEST(Team, IsTheCallerAndDistinctWorkersWhichLaterTeamsReuse) {
  std::set<pid_t> first;
  {
    Team team(4);
    EXPECT_EQ(ask_each_member(
                  team, +[] { return gettid(); })[0],
              gettid());
    first = threads_of(team);
  }
  EXPECT_EQ(first.size(), 4U);
  Team later(4);
  EXPECT_EQ(threads_of(later), first);
}

TEST(Team, TakesOverTheShareOfAMemberThatIsHeldUp) {
  constexpr int kTasks = 30;
  Team team(3);
  for (const int64_t slow_task : {0, 10, 20}) {
    std::atomic<int> done = 0;
    team.run(kTasks, [&](int64_t task, int) {
      EXPECT_TRUE(task != slow_task || eventually([&] { return done == kTasks - 1; }));
      ++done;
    });
  }
}

TEST(Team, SharesNoWorkerWithAnother) {
  const int cpus = static_cast<int>(allowed_cpus().size());
  Team first(2);
  Team second(cpus + 3);
  EXPECT_EQ(second.size(), cpus + 2);
  std::set<pid_t> threads = threads_of(first);
  threads.merge(threads_of(second));
  EXPECT_EQ(std::ssize(threads), first.size() + second.size() - 1);

  Team third(2);
  EXPECT_EQ(third.size(), 1) << "other teams hold a worker for each CPU";
  EXPECT_TRUE(runs_each_task_once(third, 10));
}

TEST(Team, WorksBesideOthersThatComeAndGo) {
  std::vector<std::thread> callers;
  for (const int threads : {2, 3, 4, 6}) {
    callers.emplace_back([threads] {
      for (int round = 0; round < 200; ++round) {
        Team team(threads);
        ASSERT_TRUE(runs_each_task_once(team, round) && runs_each_task_once(team, 2));
      }
    });
  }
  for (std::thread& caller : callers) caller.join();
}

TEST(Team, WorkersSleepWhenIdleAndWakeForWork) {
  Team team(3);
  for (int round = 0; round < 3; ++round) {
    for (pid_t thread : threads_of(team)) {
      EXPECT_TRUE(thread == gettid() || eventually([&] { return is_asleep(thread); }));
    }
  }
}

TEST(Team, LosesNoOfferThatMeetsAWorkerFallingAsleep) {
  Team team(2);
  for (int pause = 300; pause < 800; pause += 5) {
    ASSERT_TRUE(runs_each_task_once(team, 2));
    std::this_thread::sleep_for(std::chrono::microseconds(pause));
    ASSERT_EQ(threads_of(team).size(), 2U);
  }
}

TEST(Team, KeepsToItsCpusAndThenLetsGo) {
  const std::vector<int> all = allowed_cpus();
  const std::vector<int> one = {all.back()};
  for (const int threads : {1, 3}) {
    {
      Team pinned(threads, one);
      EXPECT_THAT(ask_each_member(pinned, allowed_cpus), Each(one));
    }
    Team unpinned(threads);
    EXPECT_THAT(ask_each_member(unpinned, allowed_cpus), Each(all));
  }
}

TEST(Team, WorkersDoNotInheritTheCpusOfTheThreadThatFirstNeededThem) {
  const std::vector<int> all = allowed_cpus();
  std::thread([&] {
    const Team pins_this_thread(1, {{all.back()}});
    const Team starts_workers(9);
  }).join();
  Team team(9);
  EXPECT_THAT(ask_each_member(team, allowed_cpus), Each(all));
}

TEST(Team, RunsWhereItCanIfItsCpusDoNotExist) {
  const std::vector<int> all = allowed_cpus();
  {
    Team team(2, {{-1, 1 << 20}});
    EXPECT_EQ(threads_of(team).size(), 2U);
  }
  EXPECT_EQ(allowed_cpus(), all);
}

TEST(Team, WorkersFlushDenormalsAndTakeNoSignals) {
  Team team(2);
  const auto denormal_bits = +[] {
    const volatile float smallest = std::numeric_limits<float>::min();
    return std::bit_cast<uint32_t>(smallest / 4);
  };
  const auto blocks_interrupts = +[] {
    sigset_t blocked;
    pthread_sigmask(SIG_SETMASK, nullptr, &blocked);
    return sigismember(&blocked, SIGINT);
  };
  EXPECT_THAT(ask_each_member(team, denormal_bits), testing::ElementsAre(testing::Ne(0U), 0U));
  EXPECT_THAT(ask_each_member(team, blocks_interrupts), testing::ElementsAre(0, 1));
}

TEST(Team, HasNewWorkersInAForkedChild) {
#if defined(__SANITIZE_THREAD__)
  GTEST_SKIP() << "TSan lets no child of a process with threads start any";
#endif
  Team inherited(3);
  ASSERT_EQ(threads_of(inherited).size(), 3U);
  const pid_t child = fork();
  ASSERT_GE(child, 0);
  if (child == 0) {
    Team team(3);
    _exit(runs_each_task_once(inherited, 100) && threads_of(team).size() == 3 && !HasFailure() ? 0 : 1);
  }
  int status = -1;
  if (!eventually([&] { return waitpid(child, &status, WNOHANG) == child; })) kill(child, SIGKILL);
  EXPECT_EQ(status, 0);
  EXPECT_EQ(threads_of(inherited).size(), 3U);
}

}  // namespace
}  // namespace sporeling
