#include "app/workspace/arrays/file_watch.hpp"
#include "tests/support/commands/command_test.hpp"

namespace gridscope {
namespace {

class FileCommandsTest : public CommandTest {
 protected:
  Json open(const std::string& name, const std::string& flags) {
    return run(fmt::format("open {} {}", quote(fixture_path("arrays/" + name).string()), flags));
  }
};

TEST_P(FileCommandsTest, AnImageOpensIntoPitchedMemory) {
  const Json reply = open("rgb.png", "--as a --pitch auto");
  EXPECT_EQ(reply["type"], "uchar");
  EXPECT_EQ(reply["strides"], Json({512, 3, 1}));
  const Json element = run("get a --at 1,0,2");
  EXPECT_EQ(element["value"], Json({14}));
  EXPECT_EQ(element["offset"], 514);
  EXPECT_EQ(element["written"], true);
  EXPECT_EQ(run("bytes a --offset 11 --count 2")["hex"], "0bcd");
  EXPECT_EQ(run("stats a")["mean"], 11.5);
  EXPECT_EQ(finding_kinds(), Words{});
}

TEST_P(FileCommandsTest, MembersOpenUnderTheirNames) {
  const Json reply = open("members.npz", "--as m");
  EXPECT_EQ(reply["members"], Json({"counting", "wave", "empty"}));
  EXPECT_EQ(reply["skipped"], Json::array({"names", "objects"}));
  EXPECT_EQ(run("stats m.wave")["max"], 5);
  EXPECT_TRUE(run("stats m.empty")["min"].is_null());
  EXPECT_EQ(open("members.npz", "--as one --member counting")["shape"], Json({2, 3, 4}));
  EXPECT_TRUE(
      refuses([&] { open("members.npz", "--as x --member wav"); }, {"did you mean 'wave'"}));
  EXPECT_TRUE(refuses([&] { open("members.npz", "--as x --member objects"); }, {"pickle"}));
}

TEST_P(FileCommandsTest, FieldsShareTheirRecords) {
  EXPECT_EQ(open("records.npy", "")["arrays"][0], "records.id");
  EXPECT_EQ(run("stats records.id")["max"], INT64_MAX);
  EXPECT_EQ(workspace().allocations.size(), 1);
  EXPECT_EQ(finding_kinds(), Words{});
  EXPECT_EQ(open("records.npy", "")["arrays"][0], "records_2.id");
}

TEST_P(FileCommandsTest, ShowPutsWhatWasOpenedInTheView) {
  EXPECT_EQ(open("rgb.png", "")["name"], "rgb");
  EXPECT_EQ(open("rgb.png", "")["name"], "rgb_2");
  EXPECT_EQ(workspace().panes[0].subject, "rgb");
  open("members.npz", "--show");
  EXPECT_EQ(workspace().panes[0].subject, "members.counting");
  EXPECT_EQ(workspace().panes[0].view, "array");
  folder.write("grid.pgm", "P2 1 1 9 1");
  EXPECT_EQ(run("open grid.pgm --show")["name"], "_grid");
  EXPECT_EQ(workspace().panes[0].subject, "_grid");
  EXPECT_TRUE(refuses([&] { open("members.npz", "--as members"); }, {"members.counting", "taken"}));
}

TEST_P(FileCommandsTest, ARawDumpKeepsItsOffsets) {
  folder.write("dump.raw", "abcdefgh");
  run("open dump.raw --as d --type uchar --shape 2,2 --strides=-4,1 --offset 5");
  EXPECT_EQ(run("get d --at 1,1")["offset"], 2);
  run("open dump.raw --as p --type uchar --shape 2,2 --strides=-4,1 --offset 5 --pitch 3");
  EXPECT_EQ(run("bytes p")["hex"], "6667cd6263cd");
  EXPECT_TRUE(refused("open dump.raw --as e", {"--type and --shape", "8 bytes"}));
  EXPECT_TRUE(refused("open dump.raw --as e --type int --shape 3", {"12 bytes", "has 8"}));
  EXPECT_TRUE(refused("open missing.npy --as e", {"missing.npy", "No such file"}));
}

TEST_P(FileCommandsTest, AFileThatFailsHalfWayLeavesNothing) {
  folder.write("bad.pgm", "P2 2 2 9 1 2 3 x");
  EXPECT_TRUE(refused("open bad.pgm --as a", {"bad.pgm", "a sample"}));
}

TEST_P(FileCommandsTest, ExportReadsBackExactly) {
  run("alloc a --type double3 --shape 2,1 --pitch auto --values 0.1,nan,-0,1e-320,-inf,5");
  run("export a out.NPY");
  EXPECT_EQ(run("open out.NPY --as b")["shape"], Json({2, 1, 3}));
  EXPECT_EQ(run("diff a b")["mismatches"], 0);
}

TEST_P(FileCommandsTest, ReloadKeepsViewsAndTheEarlierVersion) {
  folder.write("a.pgm", "P2 2 2 9 1 2 3 4");
  run("open a.pgm --as a --pitch 8\nopen a.pgm --as first\ncompare a first\ncamera --zoom 9");
  run("view column --of a --type uchar --shape 2 --strides 8");
  const EventId before = workspace().cursor;
  folder.write("a.pgm", "P2 2 2 9 1 2 7 4");
  run("reload a");
  EXPECT_EQ(run("get column --at 1")["value"][0], 7);
  EXPECT_EQ(run("get errors --at 1,0")["value"][0], 4);
  EXPECT_EQ(workspace().panes[0].flat.zoom, 9);
  EXPECT_EQ(run(fmt::format("seek {}\nget a --at 1,0", before))["value"][0], 3);

  folder.write("a.pgm", "P2 3 1 9 5 6 7");
  EXPECT_EQ(run("reload a\ninfo a")["shape"], Json({1, 3}));
  folder.write("a.pgm", "P2 3 1 9 1 1");
  EXPECT_TRUE(refused("reload a", {"truncated"}));
}

TEST_P(FileCommandsTest, AChangedFileIsGivenOnceWhenItHasSettled) {
  const auto path = folder.write("a.pgm", "P2 1 1 9 1");
  run("open a.pgm --as a");
  FileWatch watch;
  EXPECT_EQ(watch.poll(workspace()), Words{});
  EXPECT_EQ(watch.poll(workspace()), Words{});
  folder.write("a.pgm", "P2 1 1 9 2");
  last_write_time(path, last_write_time(path) + std::chrono::seconds(2));
  EXPECT_EQ(watch.poll(workspace()), Words{});
  EXPECT_EQ(watch.poll(workspace()), Words{"a"});
  run("reload a\nundo");
  EXPECT_EQ(watch.poll(workspace()), Words{});
  remove(path);
  EXPECT_EQ(watch.poll(workspace()), Words{});
  EXPECT_EQ(watch.poll(workspace()), Words{});
}

RUN_ON_EACH_DEVICE(FileCommandsTest);

}  // namespace
}  // namespace gridscope
