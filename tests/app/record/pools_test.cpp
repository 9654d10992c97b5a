// examples/pools.py: tensors and findings inside the pools of PyTorch and CuPy.
#include <gmock/gmock.h>

#include "tests/app/record/recorded.hpp"

namespace gridscope {
namespace {

using testing::HasSubstr;

using Pools = Recorded;

TEST_P(Pools, MistakesInPyTorchsPoolAreFound) {
  if (is_fresh() && !has_module("torch")) GTEST_SKIP() << "python3 has no PyTorch";
  open("pools-tensors-fixed", "-- python3 pools.py tensors fixed");
  EXPECT_EQ(kinds_of("error"), Words());
  open("pools-tensors", "-- python3 pools.py tensors");
  EXPECT_EQ(kinds_of("error").size(), 3);
  EXPECT_EQ(finding("uninitialised-read")["subject"], "half");
  EXPECT_THAT(line_at(finding("uninitialised-read")["source"]), HasSubstr("half.sum()"));
  EXPECT_TRUE(says("record_stream is missing. Call it on source"));
  EXPECT_THAT(line_at(finding("race")["other_source"]), HasSubstr("torch.add"));
  const Json dead = finding("use-after-free");
  EXPECT_EQ(dead["subject"], "result");
  EXPECT_EQ(dead["count"], 2);
  EXPECT_THAT(line_at(dead["source"]), HasSubstr("result.copy_"));
  EXPECT_TRUE(says("given its block to bystander"));
}

TEST_P(Pools, ATensorOwesNothingToItsBlocksLastTenant) {
  if (is_fresh() && !has_module("torch")) GTEST_SKIP() << "python3 has no PyTorch";
  open("pools-tensors", "-- python3 pools.py tensors");
  const Json half = run("info half");
  const Json dead = run("info full");
  EXPECT_EQ(half["offset"], dead["offset"]);
  EXPECT_EQ(half["shape"], Json({8, 16}));
  EXPECT_GT(half["from"], dead["until"]);
  EXPECT_EQ(run("coverage half")["unwritten"], 256);
  EXPECT_EQ(value("half", "7,0"), "unwritten");
  EXPECT_EQ(run("first half --where nan")["event"], nullptr);
  EXPECT_EQ(run("first --where nan")["event"], nullptr);
  EXPECT_EQ(run(fmt::format(
                "call {}", finding("uninitialised-read")["event"].get<int>()))["reads"][0]["array"],
            "half");
  EXPECT_TRUE(refused("stats full", {"is dead at event"}));
  run(fmt::format("seek {}", dead["until"].get<int>()));
  EXPECT_EQ(run("stats full")["nan"], 128);
}

TEST_P(Pools, TrainingNamesItsTensorsAndItsFirstNan) {
  if (is_fresh() && !has_module("torch")) GTEST_SKIP() << "python3 has no PyTorch";
  // Here a backward pass divides by zero, and masks the result itself.
  open("pools-training-fixed", "-- python3 pools.py training fixed");
  EXPECT_EQ(finding_kinds(), Words());
  EXPECT_EQ(run("first --where inf")["event"], nullptr);
  open("pools-training", "-- python3 pools.py training");
  EXPECT_EQ(finding_kinds(), Words{"first-nan"});
  for (const char* name : {"0.weight", "0.weight.grad", "0.weight.grad@2", "0.weight.exp_avg"})
    EXPECT_EQ(run(std::string("info ") + name)["shape"], Json({16, 8}));
  const Json first = run("first --where nan");
  EXPECT_EQ(first["op"], "aten::div");
  EXPECT_EQ(first["array"], "1.div@2");
  EXPECT_EQ(first["index"], Json({3, 0}));
  EXPECT_THAT(line_at(first["source"]), HasSubstr("rows / "));
  EXPECT_EQ(run("call")["ranges"], Json({"step 1"}));
  EXPECT_EQ(run("showing")["panes"][1]["name"], "0.linear@2");
  const Json inputs = run("why 1.div@2 --at 3,5")["steps"][0]["inputs"];
  ASSERT_EQ(inputs.size(), 2);
  for (const Json& input : inputs) EXPECT_EQ(input["value"][0], 0);
  const Json backward = run("events --match softmax_backward")["events"][0];
  EXPECT_EQ(line_at(run(fmt::format("call {}", backward["id"].get<int>()))["source"]),
            "loss.backward()");
}

TEST_P(Pools, MistakesInCuPysPoolAreFound) {
  if (is_fresh() && !has_module("cupy")) GTEST_SKIP() << "python3 has no CuPy";
  open("pools-arrays-fixed", "-- python3 pools.py arrays fixed");
  EXPECT_EQ(finding_kinds(), Words());
  open("pools-arrays", "-- python3 pools.py arrays");
  EXPECT_EQ(finding_kinds(), (Words{"overrun", "overrun", "width-mismatch"}));
  EXPECT_TRUE(says("40 bytes past the end of short"));
  EXPECT_TRUE(says("128 bytes past the end of first"));
  EXPECT_THAT(line_at(finding("overrun")["source"]), HasSubstr("into the rounding"));
  const Json written = calls_of("twice").at(2)["writes"][0];
  EXPECT_EQ(Json({written["array"], written["type"], written["widths"]}),
            Json({"doubles", "double", {4}}));
  EXPECT_TRUE(std::ranges::any_of(workspace().arrays, [](const Array& array) {
    return array.type.name() == "short" && array.layout.shape() == Index{3, 5};
  }));
}

RUN_ON_EACH_DEVICE(Pools);

}  // namespace
}  // namespace gridscope
