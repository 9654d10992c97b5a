#include "app/workspace/memsets/graph_layout.hpp"
#include "tests/support/commands/command_test.hpp"

namespace gridscope {
namespace {

class GraphCommands : public CommandTest {
 protected:
  void build() {
    run(R"(alloc a --type int --shape 3,4 --pitch 32
           alloc b --type int --shape 3,4
           graph new g
           graph memset g clear --of a --value 5
           graph kernel g bump --op add --out a --value 1 --after clear
           graph kernel g twice --op scale --out a --value 2 --after bump
           graph copy g keep --from a --to b --after twice)");
  }
  int64_t last_of(const std::string& array) {
    return run("get " + array + " --at 2,3")["value"][0];
  }
};
RUN_ON_EACH_DEVICE(GraphCommands);

TEST_P(GraphCommands, ALaunchLogsEachNodeAndSeekShowsMemoryAfterEach) {
  build();
  EXPECT_EQ(run("graph launch g")["events"], 4);
  EXPECT_EQ(last_of("b"), 12);
  const Json events = run("events --from 3")["events"];
  EXPECT_EQ(events[1]["name"], "g.bump");
  EXPECT_EQ(events[3]["kind"], "copy");
  EXPECT_EQ(events[3]["dependencies"], Json{5});
  for (const auto& [event, value] : {std::pair{3, 5}, {5, 12}, {4, 6}}) {
    run(fmt::format("seek {}", event));
    EXPECT_EQ(last_of("a"), value);
  }
  EXPECT_EQ(finding_kinds(), Words{});
}

TEST_P(GraphCommands, NodesThatDoNotOverwriteEachOtherRunInOneLaunch) {
  build();
  run("graph remove g twice\ngraph edge g bump keep");
  EXPECT_EQ(run("graph launch g")["submissions"], 1);
  EXPECT_EQ(last_of("b"), 6);
}

TEST_P(GraphCommands, StepsRunOneNodeAndALaunchFinishesThem) {
  build();
  EXPECT_EQ(run("graph step g")["next"], "bump");
  EXPECT_EQ(last_of("a"), 5);
  run("graph step g\nundo");
  EXPECT_EQ(last_of("a"), 5);
  const Json finished = run("graph launch g");
  EXPECT_EQ(finished["events"], 3);
  EXPECT_EQ(finished["launches"], 1);
  EXPECT_EQ(last_of("b"), 12);
}

TEST_P(GraphCommands, UpdatesAndDisablingLastUntilTheNextInstantiation) {
  build();
  run("graph instantiate g\ngraph update g clear --value 9\ngraph disable g bump\ngraph launch g");
  EXPECT_EQ(last_of("b"), 18);
  run("graph enable g bump\ngraph update g twice --value 3\nsave g.gscap\nfree g\nload g.gscap");
  run("graph launch g");
  EXPECT_EQ(last_of("b"), 30);
  run("graph instantiate g\ngraph launch g");
  EXPECT_EQ(last_of("b"), 12);
}

TEST_P(GraphCommands, AnUpdateIsRefusedWhereCudaRefusesIt) {
  build();
  run("graph instantiate g");
  EXPECT_TRUE(refused("graph update g clear --width 3", {"2D", "from 4 to 3"}));
  EXPECT_TRUE(refused("graph update g keep --width 8", {"copy node", "3 rows"}));
  EXPECT_TRUE(refused("graph update g clear --offset 64", {"overrun"}));
  run("graph edit g clear --height 1\ngraph update g clear --width 2\ngraph step g");
  EXPECT_EQ(run("coverage a")["written"], 8);
}

TEST_P(GraphCommands, AnEdgeReordersTheSteps) {
  build();
  run("graph memset g first --of b --value 0\ngraph edge g first bump");
  Words order;
  for (const Json info = run("graph info g"); const Json& node : info["nodes"]) {
    order.push_back(node["name"]);
  }
  EXPECT_EQ(order, (Words{"clear", "first", "bump", "twice", "keep"}));
  EXPECT_EQ(run("graph info g")["nodes"][2]["after"], (Json{"clear", "first"}));
}

TEST_P(GraphCommands, BadInputIsRefusedWithItsCause) {
  build();
  run("view shifted --of b --type int --shape 11 --offset 4\nview rest --of b --type int --shape "
      "11");
  EXPECT_TRUE(refused("graph edge g keep clear", {"cycle"}));
  EXPECT_TRUE(refused("graph step h", {"no graph named"}));
  EXPECT_TRUE(refused("graph disable g claer", {"did you mean 'clear'"}));
  EXPECT_TRUE(refused("graph memset g clear --of a --value 0", {"already"}));
  EXPECT_TRUE(refused("graph update g bump --width 3", {"kernel node has no --width"}));
  EXPECT_TRUE(refused("graph copy g c --from a --to rest", {"3 × 16", "1 × 44"}));
  EXPECT_TRUE(refused("graph copy g c --from shifted --to rest", {"share 40 bytes"}));
  EXPECT_TRUE(refused("graph kernel g k --op add --in shifted --out rest", {"share 40 bytes"}));
  EXPECT_TRUE(refused("graph kernel g k --op fill --out a --value 1.5", {"whole number"}));
  EXPECT_TRUE(refused("graph launch g --times 1000000", {"at most 1,000,000"}));
  EXPECT_TRUE(refused("free a", {"node 'clear'"}));
  run("graph new empty");
  EXPECT_TRUE(refused("graph launch empty", {"no nodes"}));
}

TEST_P(GraphCommands, TheLayoutRunsDownWithNoNodeOnAnotherOrOnAnEdge) {
  build();
  run("graph edge g clear keep");
  for (int i = 0; i < 6; ++i) {
    run(fmt::format("graph memset g n{} --of b --value 0 --after {}", i,
                    i < 4 ? "clear" : "n1,keep"));
  }
  const GraphLayout layout = layout_of(workspace().get<Graphs>().all.at("g"));
  std::map<int, std::vector<std::pair<double, double>>> taken;  // by layer
  for (const auto [x, layer] : layout.places) taken[layer].emplace_back(x, x + 1);
  for (const auto& [from, to, passes] : layout.routes) {
    int layer = layout.places[from].layer;
    for (const double x : passes) taken[++layer].emplace_back(x, x);
    EXPECT_EQ(layer + 1, layout.places[to].layer);
  }
  for (auto& [layer, spans] : taken) {
    std::ranges::sort(spans);
    for (std::size_t i = 1; i < spans.size(); ++i) {
      EXPECT_GE(spans[i].first, spans[i - 1].second - 1e-9) << "layer " << layer;
    }
  }
}

TEST_P(GraphCommands, DotHasNodesEdgesAndRaces) {
  build();
  run("graph memset g 'say \"hi\"' --of b --value 0\ngraph disable g bump\ngraph export g g.dot");
  const std::string dot = folder.read("g.dot");
  for (const char* part : {"digraph \"g\" {", "n0 -> n1;", "style=dashed",
                           "say \\\"hi\\\" (memset)", "n3 -> n4 [label=race"}) {
    EXPECT_NE(dot.find(part), std::string::npos) << part << " is not in\n" << dot;
  }
}

using CopyAsCuda = GraphCommands;
INSTANTIATE_TEST_SUITE_P(, CopyAsCuda, testing::Values(DeviceChoice::cpu), device_test_name);

TEST_P(CopyAsCuda, GivesCodeThatCompiles) {
  if (!std::filesystem::exists(GRIDSCOPE_NVCC)) GTEST_SKIP() << "there is no CUDA compiler";
  build();
  run(R"(alloc "é */" --type double2 --shape 4
         alloc "é /*" --type half --shape 4
         graph kernel g "class" --op iota --out "é */" --value=-inf
         graph kernel g 2 --op fill --out "é /*" --value 1.5
         graph disable g bump
         graph export g all.cu)");
  std::string source = folder.read("all.cu");
  for (const std::string call : {"node", "cudaMemset", "cudaMemset2D", "cudaMemset3D",
                                 "cuMemsetD16", "cuMemsetD32", "cuMemsetD2D16", "cuMemsetD2D32"}) {
    run(fmt::format("view a{} --of a --type int --shape 2,2", call));
    source += run(fmt::format("preview a{0} --value 0 --offset 4 --call {0}", call))["cuda"];
  }
  folder.write("all.cu", source);
  const std::string command = fmt::format("cd {} && {} -arch=sm_75 -Werror all-warnings -c all.cu",
                                          quote(folder.path().string()), quote(GRIDSCOPE_NVCC));
  EXPECT_EQ(std::system(command.c_str()), 0) << source;  // NOLINT(bugprone-command-processor)
}

}  // namespace
}  // namespace gridscope
