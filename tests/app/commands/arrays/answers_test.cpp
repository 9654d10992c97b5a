// Searches give neither a false all-clear nor a stale answer.
#include "tests/support/commands/command_test.hpp"

namespace gridscope {
namespace {

class Answers : public CommandTest {
 protected:
  Json matches(const std::string& type, const std::string& values, const std::string& what) {
    run("reset");
    const int64_t count = std::ssize(split(values, ',')) / Type::parse(type).lane_count();
    run(fmt::format("alloc a --type {} --shape {} --values={}", quote(type), count, values));
    return run("find a " + what)["matches"];
  }
};
RUN_ON_EACH_DEVICE(Answers);

TEST_P(Answers, FindTriesEachLaneInItsOwnFormat) {
  EXPECT_EQ(matches("struct { float m; int id; }", "1,7,7,2,3,4", "7"), 2);
  EXPECT_EQ(matches("struct { int id; float m; }", "1,7.5,7,2", "7.5"), 1);
  EXPECT_EQ(matches("struct { uchar c; double d; }", "44,300", "300"), 1);
  EXPECT_EQ(matches("struct { float m; int id; }", "9,1,1,9", "max"), 2);
  EXPECT_EQ(matches("float", "0,-0.0,1", "0"), 2);
  EXPECT_EQ(matches("float", "0.1,1", "0.1"), 1);
  EXPECT_EQ(matches("half", "inf,65504", "100000"), 0);
  EXPECT_EQ(matches("half", "0,1", "1e-10"), 0);
  EXPECT_EQ(matches("double", "inf,-inf", "1e999"), 0);
  EXPECT_EQ(matches("half", "inf,-inf", "-inf"), 1);
  EXPECT_EQ(matches("float8_e4m3fn", "nan,448", "1000"), 0);
  EXPECT_EQ(matches("longlong", "9007199254740992,9007199254740993", "9007199254740993"), 1);
  EXPECT_EQ(matches("int", "7,8", "7.0"), 1);
  EXPECT_TRUE(refused("find a 7.5", {"no int"}));
}

TEST_P(Answers, AMismatchIsOfTheArraysAsTheyAreNow) {
  run("alloc a --type int --shape 3 --values 1,9,3\nalloc b --type int --shape 3 --values 1,2,3");
  run("compare a b\nset a --at 1 --value 2\nset b --at 2 --value 4");
  const Json found = run("find a mismatch");
  EXPECT_EQ(found["index"], Json{2});
  EXPECT_EQ(found["matches"], 1);
  EXPECT_EQ(run("set a --at 2 --value 4\nfind errors mismatch")["matches"], 0);
}

TEST_P(Answers, ViewsAndComparisonsFollowAReloadThatChangesTheShape) {
  folder.write("a.csv", "1,2,3,4\n");
  run("open a.csv\nview head --of a --type double --shape 2\nview all --of a --type double --shape "
      "4");
  run("alloc b --type double --shape 4 --values 1,2,3,4\ncompare a b");
  folder.write("a.csv", "5,6,7\n");
  EXPECT_EQ(run("reload a")["freed"], Json{"all"});
  EXPECT_EQ(run("get head --at 1")["value"][0], 6);
  EXPECT_TRUE(refused("find a mismatch", {"[3]", "[4]"}));
  EXPECT_EQ(run("undo\nget all --at 3")["value"][0], 4);
}

TEST_P(Answers, FirstSeesANanThatMovesAndRefusesBytes) {
  run("alloc a --type float --shape 2 --values nan,1\nalloc b --type float --shape 2 --values "
      "1,nan");
  run("graph new g\ngraph copy g n --from b --to a\ngraph launch g");
  const Json moved = run("first a --where nan --after 2");
  EXPECT_EQ(moved["event"], 5);
  EXPECT_EQ(moved["index"], Json{1});
  run("view bytes --of a --type uchar --shape 8");
  EXPECT_TRUE(refused("first bytes --where nan", {"uchar", "reinterpret"}));
  EXPECT_EQ(run("first bytes --where changed --after 2")["event"], 5);
}

TEST_P(Answers, SeekCountsFromTheCursorWithASign) {
  run("alloc a --type int --shape 1 --values 1\nrepeat 3 set a --at 0 --value 2");
  EXPECT_EQ(run("seek 3\nseek +1")["id"], 4);
  EXPECT_EQ(run("seek -2")["id"], 2);
  EXPECT_TRUE(refused("seek -2", {"event 2 of 5", "-1 to +3"}));
}

TEST_P(Answers, EightBitFloatsAreTypesLikeAnyOther) {
  run("alloc a --type __nv_fp8_e4m3 --shape 4 --values 448,-0.5,nan,1");
  run("alloc b --type float8_e5m2 --shape 4 --values 448,-0.5,nan,1.25");
  EXPECT_EQ(run("bytes a")["hex"], "7eb07f38");
  const Json stats = run("stats a");
  EXPECT_EQ(Json({stats["min"], stats["max"], stats["nan"]}), Json({-0.5, 448, 1}));
  const Json diff = run("diff a b");
  EXPECT_EQ(Json({diff["mismatches"], diff["max_ulp"]}), Json({1, 1}));
  run("export a a.npy\nexport a a.csv\nopen a.npy --as c\nopen a.csv --as d");
  EXPECT_EQ(run("diff a c")["mismatches"], 0);
  EXPECT_EQ(run("diff a d")["mismatches"], 0);
  EXPECT_EQ(run("save a.gscap\nload a.gscap\ninfo a")["type"], "float8_e4m3fn");
}

TEST_P(Answers, FindingsOfAFreedArrayDoNotUseUpThoseOfALiveOne) {
  run("alloc noisy --type uchar --shape 2000\nalloc live --type uchar --shape 1");
  for (int i = 0; i < 1100; ++i) {
    for (const int stream : {1, 2}) {
      run(fmt::format("memset noisy --value 1 --offset {} --width 1 --stream {}", i, stream));
    }
  }
  run("memset live --value 1 --stream 1\nmemset live --value 2 --stream 2\nfree noisy");
  const Json findings = run("findings")["findings"];
  EXPECT_EQ(std::ranges::count_if(
                findings,
                [](const Json& one) { return one["kind"] == "race" && one["subject"] == "live"; }),
            1);
}

}  // namespace
}  // namespace gridscope
