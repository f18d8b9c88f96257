#include <gtest/gtest.h>
#include <sched.h>
#include <sys/resource.h>
#include <sys/stat.h>

#include <algorithm>
#include <cstdint>
#include <deque>
#include <thread>
#include <vector>

#include "base/control_groups.h"
#include "base/cpus.h"
#include "base/file_bytes.h"
#include "base/memory.h"
#include "failures.h"
#include "temporary_folder.h"

namespace sporeling {
namespace {

TEST(Memory, IsAlignedAndWritableAtEverySize) {
  for (const size_t size : {0, 1, 1000, 2 << 20, (5 << 20) + 1}) {
    const auto block = allocate_bytes(size);
    ASSERT_NE(block.get(), nullptr);
    EXPECT_EQ(reinterpret_cast<uintptr_t>(block.get()) % kAlignment, 0U);
    std::fill_n(block.get(), size, std::byte{1});
  }
}

TEST(Memory, RefusesMoreThanTheMachineHas) {
  EXPECT_TRUE(fails([] { allocate_bytes(size_t{1} << 50); }, Fault::kOutOfMemory, "1125899906842624 bytes"));
  EXPECT_TRUE(fails([] { allocate_bytes(SIZE_MAX); }, Fault::kOutOfMemory, "cannot allocate"));
}

std::string_view text_of(const FileBytes& file) {
  return {reinterpret_cast<const char*>(file.bytes().data()), file.bytes().size()};
}

TEST(FileBytes, StaysReadableAfterEviction) {
  const TemporaryFolder folder;
  const std::string content = std::string(20000, 'a') + "end";
  const FileBytes mapped(folder.write("model", content));
  const FileBytes buffer(std::as_bytes(std::span(content)));
  for (const FileBytes* file : {&mapped, &buffer}) {
    file->evict(file->bytes().subspan(5000));
    EXPECT_TRUE(text_of(*file) == std::string(20000, 'a') + "end");
  }
}

TEST(FileBytes, KeepsWhatItHasReadAndRefusesTheRestOfAFileThatIsCut) {
  const TemporaryFolder folder;
  const std::string content(1 << 20, 'a');
  const FileBytes file(folder.write("model", content));
  const std::span<const std::byte> bytes = file.bytes();
  file.evict(bytes.subspan(1 << 19));
  folder.write("model", "");
  EXPECT_EQ(std::ranges::count(file.part(0, 1 << 19), std::byte{'a'}), 1 << 19);
  EXPECT_TRUE(fails([&] { file.bytes(); }, Fault::kFile, "changed since it was opened"));
  EXPECT_TRUE(fails([&] { file.copy(5, 1); }, Fault::kFile, "changed since it was opened"));
}

TEST(FileBytes, GoesOnWithAFileThatIsReplaced) {
  const TemporaryFolder folder;
  const FileBytes file(folder.write("model", "old"));
  std::filesystem::rename(folder.write("other", "newer"), file.path());
  EXPECT_EQ(file.content(), "old");
}

TEST(FileBytes, MayBeMoreThanThereAreDescriptors) {
  const TemporaryFolder folder;
  const std::string path = folder.write("weight", "abc");
  rlimit before{};
  getrlimit(RLIMIT_NOFILE, &before);
  const rlimit usual = {std::min<rlim_t>(1024, before.rlim_cur), before.rlim_max};
  setrlimit(RLIMIT_NOFILE, &usual);
  std::deque<FileBytes> files;
  EXPECT_NO_THROW(while (files.size() < 2000) files.emplace_back(path));
  EXPECT_EQ(files.back().content(), "abc");
  setrlimit(RLIMIT_NOFILE, &before);
}

TEST(FileBytes, ReadsAnEmptyFile) {
  const TemporaryFolder folder;
  EXPECT_TRUE(FileBytes(folder.write("empty", "")).bytes().empty());
}

TEST(FileBytes, NamesWhatItCannotRead) {
  const TemporaryFolder folder;
  const std::string pipe = folder.path() / "pipe";
  EXPECT_TRUE(fails([&] { const FileBytes file(pipe); }, Fault::kFile, pipe + "': No such file"));
  ASSERT_EQ(mkfifo(pipe.c_str(), 0600), 0);
  EXPECT_TRUE(fails([&] { const FileBytes file(pipe); }, Fault::kFile, "not a regular file"));
  EXPECT_TRUE(fails([&] { const FileBytes file(folder.path()); }, Fault::kFile, "not a regular file"));
}

TEST(Cpus, FollowTheThreadsAffinity) {
  const std::vector<int> all = allowed_cpus();
  ASSERT_FALSE(all.empty());
  EXPECT_GE(default_thread_count(), 1);
  EXPECT_LE(default_thread_count(), std::ssize(all));
  std::thread([&] {
    cpu_set_t one;
    CPU_ZERO(&one);
    CPU_SET(all.back(), &one);
    ASSERT_EQ(sched_setaffinity(0, sizeof(one), &one), 0);
    EXPECT_EQ(allowed_cpus(), std::vector{all.back()});
    EXPECT_EQ(default_thread_count(), 1);
    EXPECT_TRUE(cpus_of_class(CoreClass::kFastest).empty());
    EXPECT_TRUE(cpus_of_class(CoreClass::kSlowest).empty());
  }).join();
}

class CpuQuota : public testing::Test {
 protected:
  void describe(std::string_view memberships, std::string_view mounts) const {
    root.write("proc/self/cgroup", memberships);
    root.write("proc/self/mountinfo", concat("22 1 8:1 / / rw,relatime shared:1 - ext4 /dev/sda1 rw\n", mounts));
  }

  void limit_v1(const std::filesystem::path& group, std::string_view microseconds) const {
    root.write(group / "cpu.cfs_quota_us", microseconds);
    root.write(group / "cpu.cfs_period_us", "100000\n");
  }

  /// Zero for none.
  int quota() const { return cpu_quota(root.path()).value_or(0); }

  static constexpr std::string_view kUnified = "30 22 0:26 / /sys/fs/cgroup rw shared:4 - cgroup2 cgroup2 rw\n";
  TemporaryFolder root;
};

TEST_F(CpuQuota, IsNoneWithoutALimit) {
  EXPECT_FALSE(cpu_quota(root.path()));
  describe("0::/job\n", kUnified);
  for (const char* limit : {"max 100000\n", "", "100000 0\n", "100000\n", "99999999999999999999999 1\n"}) {
    root.write("sys/fs/cgroup/job/cpu.max", limit);
    EXPECT_FALSE(cpu_quota(root.path())) << limit;
  }
}

TEST_F(CpuQuota, HasItsLikeForMemory) {
  describe("0::/pod/job\n", kUnified);
  root.write("sys/fs/cgroup/pod/job/memory.max", "max\n");
  EXPECT_FALSE(memory_quota(root.path()));
  root.write("sys/fs/cgroup/pod/memory.max", "8589934592\n");
  EXPECT_EQ(memory_quota(root.path()), int64_t{8} << 30);
  describe("4:memory:/job\n", "31 22 0:27 / /sys/fs/cgroup/memory rw - cgroup cgroup rw,memory\n");
  root.write("sys/fs/cgroup/memory/memory.limit_in_bytes", "9223372036854771712\n");
  root.write("sys/fs/cgroup/memory/job/memory.limit_in_bytes", "536870912\n");
  EXPECT_EQ(memory_quota(root.path()), 512 << 20);
}

TEST_F(CpuQuota, RoundsUpInAContainersOwnNamespace) {
  describe("0::/\n", kUnified);
  root.write("sys/fs/cgroup/cpu.max", "150000 100000\n");
  EXPECT_EQ(quota(), 2);
  root.write("sys/fs/cgroup/cpu.max", "1000 100000\n");
  EXPECT_EQ(quota(), 1);
}

TEST_F(CpuQuota, IsTheTightestOfAGroupAndItsParents) {
  describe("0::/pods/pod:1/job\n", kUnified);
  root.write("sys/fs/cgroup/pods/cpu.max", "300000 100000\n");
  root.write("sys/fs/cgroup/pods/other/cpu.max", "100000 100000\n");
  root.write("sys/fs/cgroup/pods/pod:1/cpu.max", "max 100000\n");
  root.write("sys/fs/cgroup/pods/pod:1/job/cpu.max", "800000 100000\n");
  EXPECT_EQ(quota(), 3);
  root.write("sys/fs/cgroup/pods/pod:1/job/cpu.max", "100000 50000\n");
  EXPECT_EQ(quota(), 2);
}

TEST_F(CpuQuota, FindsTheCpuControllerAmongVersionOneHierarchies) {
  describe("5:cpuset:/other\n4:cpu,cpuacct:/batch/job\n0::/\n",
           "31 30 0:27 / /sys/fs/cgroup/unified rw - cgroup2 cgroup2 rw\n"
           "32 30 0:28 / /sys/fs/cgroup/cpuset rw - cgroup cgroup rw,cpuset\n"
           "33 30 0:29 / /sys/fs/cgroup/cpu,cpuacct rw shared:9 master:2 - cgroup cgroup rw,cpu,cpuacct\n");
  limit_v1("sys/fs/cgroup/cpuset/batch", "100000\n");
  limit_v1("sys/fs/cgroup/cpu,cpuacct/other", "100000\n");
  limit_v1("sys/fs/cgroup/cpu,cpuacct/batch/job", "-1\n");
  EXPECT_EQ(quota(), 0);
  limit_v1("sys/fs/cgroup/cpu,cpuacct/batch", "450000\n");
  EXPECT_EQ(quota(), 5);
}

TEST_F(CpuQuota, ReadsAMountThatShowsPartOfTheHierarchy) {
  const std::string_view mount = "33 30 0:29 /docker/a\\134b /my\\040groups ro - cgroup cgroup rw,cpu\n";
  limit_v1("my groups", "400000\n");
  limit_v1("my groups/inner", "200000\n");
  describe("4:cpu:/docker/a\\b\n", mount);
  EXPECT_EQ(quota(), 4);
  describe("4:cpu:/docker/a\\b/inner\n", mount);
  EXPECT_EQ(quota(), 2);
  describe("4:cpu:/elsewhere\n", mount);
  EXPECT_EQ(quota(), 0);
}

}  // namespace
}  // namespace sporeling
