// `gridscope record` around programs that need no GPU.
#include <gtest/gtest.h>
#include <sys/socket.h>
#include <sys/un.h>

#include <csignal>
#include <fstream>

#include "app/files/assets.hpp"
#include "gpu/record/rank.hpp"
#include "tests/app/record/fake_program.hpp"
#include "tests/support/program/process.hpp"
#include "tests/support/temporary_folder.hpp"

namespace gridscope::record {
namespace {

namespace fs = std::filesystem;

// The tests below run this one as their program.
TEST(Session, DISABLED_SendsAKernelWithAnOverrun) {
  FakeProgram program(rank_from_environment());
  const uint64_t address = program.allocate(4);
  program.launch("fill");
  program.write(address, {1, 2});
  program.settle();
  sockaddr_un place{.sun_family = AF_UNIX};
  std::string(std::getenv(variable::socket)).copy(place.sun_path, sizeof place.sun_path - 1);
  const int channel = socket(AF_UNIX, SOCK_STREAM, 0);
  ASSERT_EQ(connect(channel, reinterpret_cast<sockaddr*>(&place), sizeof place), 0);
  ASSERT_EQ(send(channel, program.stream().data(), program.stream().size(), 0),
            program.stream().size());
}

class Record : public testing::Test {
 protected:
  void SetUp() override {
    if (!fs::exists(asset_path("libgridscope-record.so"))) GTEST_SKIP() << "built without CUDA";
  }
  Outcome shell(const std::string& command) { return run_shell(command, folder.path()); }
  static bool has(const std::string& text, const char* part) {
    return text.find(part) != text.npos;
  }

  TemporaryFolder folder;
  std::string fake = fs::read_symlink("/proc/self/exe").string() +
                     " --gtest_also_run_disabled_tests --gtest_filter=*SendsAKernel* >/dev/null";
};

TEST_F(Record, LeavesTheProgramItsStreamsArgumentsAndStatus) {
  const Outcome outcome = shell(
      "echo in | gridscope record -o 'é a.gscap' -- sh -c 'cat; echo $0 $1; exit 7' --device -o");
  EXPECT_EQ(outcome.status, 7);
  EXPECT_EQ(outcome.out, "in\n--device -o\n");
  EXPECT_TRUE(has(outcome.err, "no CUDA call was seen")) << outcome.err;
  const Outcome checked = shell("gridscope check 'é a.gscap'");
  EXPECT_TRUE(has(checked.out, "[not-checked]"));
  EXPECT_EQ(checked.status, 1);
}

TEST_F(Record, RefusesBeforeTheProgramRuns) {
  for (const auto& [before, flags, cause] : std::vector<std::array<const char*, 3>>{
           {"", "-o none/a.gscap", "none"},
           {"", "-o .", "folder"},
           {"echo data >a.npy;", "-o a.npy", "another kind"},
           {"", "-o a.gscap --events 5:2", "--events"},
           {"", "-o a.gscap --budget lots", "--budget"},
           {"CUDA_INJECTION64_PATH=x", "-o a.gscap", "another tool"},
           {"GRIDSCOPE_SANITIZER=x", "-o a.gscap", "GRIDSCOPE_SANITIZER"}}) {
    const Outcome outcome = shell(fmt::format("{} gridscope record {} -- echo ran", before, flags));
    EXPECT_EQ(outcome.status, 2) << flags;
    EXPECT_EQ(outcome.out, "") << flags;
    EXPECT_TRUE(has(outcome.err, cause)) << outcome.err;
  }
  EXPECT_TRUE(has(shell("gridscope record -o a.gscap -- ./none").err, "cannot run './none'"));
  EXPECT_FALSE(fs::exists(folder.path() / "a.gscap"));
}

TEST_F(Record, GivesEachRankItsOwnCapture) {
  shell(fmt::format("gridscope record -o a.gscap -- sh -c 'RANK=0 {0} & RANK=1 {0}; wait'", fake));
  for (const char* name : {"a.rank0.gscap", "a.rank1.gscap"}) {
    const Outcome outcome = shell(fmt::format("gridscope check {}", name));
    EXPECT_EQ(outcome.status, 1);
    EXPECT_TRUE(has(outcome.out, "[overrun]")) << outcome.out << outcome.err;
  }
}

TEST_F(Record, TellsARankFromABatchScript) {
  for (const auto& [variables, name] :
       std::map<std::string, std::string>{{"SLURM_PROCID=0", "a.gscap"},
                                          {"SLURM_PROCID=0 SLURM_STEP_ID=4294967290", "a.gscap"},
                                          {"SLURM_PROCID=0 SLURM_STEP_ID=2", "a.rank0.gscap"},
                                          {"SLURM_PROCID=0 PMIX_RANK=1", "a.rank1.gscap"},
                                          {"MV2_COMM_WORLD_RANK=2", "a.rank2.gscap"},
                                          {"PALS_RANKID=3", "a.rank3.gscap"}}) {
    for (const std::string& program : {fake, std::string("true")}) {
      EXPECT_EQ(shell(fmt::format("rm -f a.*; {} gridscope record -o a.gscap -- sh -c '{}'; ls a.*",
                                  variables, program))
                    .out,
                name + '\n')
          << variables;
    }
  }
}

TEST_F(Record, NoEarlierRunPassesForThisOneAndNoneOverwritesAnother) {
  const std::string record = "gridscope record -o a.gscap -- sh -c";
  EXPECT_EQ(shell(fmt::format("{0} '{1}'; RANK=0 {0} '{1}'; ls a.*", record, fake)).out,
            "a.gscap.old\na.rank0.gscap\n");
  const std::string meeting =
      fmt::format("{}; : >$0; until [ -e x -a -e y ]; do sleep 0.05; done", fake);
  EXPECT_EQ(
      shell(fmt::format("rm a.*; {0} '{1}' x & {0} '{1}' y; wait; ls a.* | wc -l", record, meeting))
          .out,
      "2\n");
}

TEST_F(Record, PassesASignalOnAndStillWritesTheCapture) {
  Process recording(
      fmt::format("exec gridscope record -o a.gscap -- sh -c '{}; : >sent; exec sleep 60' 2>err",
                  fake),
      folder.path());
  ASSERT_TRUE(eventually([&] { return fs::exists(folder.path() / "sent"); }));
  kill(recording.id(), SIGTERM);
  EXPECT_EQ(recording.wait(), 128 + SIGTERM);
  const std::string findings = shell("gridscope check a.gscap").out;
  EXPECT_TRUE(has(findings, "[overrun]") && has(findings, "signal 15")) << findings;
}

TEST_F(Record, AKilledRecorderLeavesACaptureThatOpensAndSaysSo) {
  shell("gridscope run -c 'save a.gscap'");
  Process recording(fmt::format("exec gridscope record -o a.gscap -- sh -c '{}; until [ -e over ] "
                                "|| [ ! -e err ]; do sleep 0.05; done' 2>err",
                                fake),
                    folder.path());
  ASSERT_TRUE(eventually([&] { return has(shell("gridscope check a.gscap").out, "[overrun]"); }));
  kill(recording.id(), SIGKILL);
  recording.wait();
  folder.write("over", "");
  const Outcome checked = shell("gridscope check a.gscap");
  EXPECT_EQ(checked.status, 1);
  EXPECT_TRUE(has(checked.out, "[overrun]") && has(checked.out, "killed"))
      << checked.out << checked.err;
  EXPECT_TRUE(has(shell("gridscope run -c 'load a.gscap' -c 'bytes alloc1'").out, "0000803f"));
  EXPECT_TRUE(has(shell("gridscope check a.gscap.old").out, "no findings"));
}

TEST_F(Record, ReportsAFullDiskAndKeepsTheOldFile) {
  shell("gridscope run -c 'save a.gscap'");
  const std::string old = folder.read("a.gscap");
  const Outcome outcome = shell(
      fmt::format("trap '' XFSZ; ulimit -f 8; gridscope record -o a.gscap -- sh -c '{}'", fake));
  EXPECT_EQ(outcome.status, 2);
  EXPECT_TRUE(has(outcome.err, "cannot save")) << outcome.err;
  EXPECT_TRUE(folder.read("a.gscap") == old);
  EXPECT_EQ(shell("ls -A").out, "a.gscap\n");
}

TEST_F(Record, LiveWithNoDisplayStillRecords) {
  const Outcome outcome = shell(fmt::format(
      "DISPLAY= WAYLAND_DISPLAY= gridscope record --live -o a.gscap -- sh -c '{}'", fake));
  EXPECT_EQ(outcome.status, 0);
  EXPECT_TRUE(has(outcome.err, "without the window") && has(outcome.err, "2 events"))
      << outcome.err;
}

}  // namespace
}  // namespace gridscope::record
