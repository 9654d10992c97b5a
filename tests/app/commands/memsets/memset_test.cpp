#include <fstream>

#include "app/workspace/memsets/memory_picture.hpp"
#include "tests/support/commands/command_test.hpp"

namespace gridscope {
namespace {

using MemsetCommand = CommandTest;
RUN_ON_EACH_DEVICE(MemsetCommand);

TEST_P(MemsetCommand, GivesTheBytesAndRefusalsRecordedOnAnH200) {
  int too_wide = 0;
  for (const Json& recorded : Json::parse(std::ifstream(fixture_path("h200_memsets.json")))) {
    std::string line = "memset a";
    for (const char* field : {"value", "element_size", "width", "height", "pitch", "offset"}) {
      const std::string flag = field == std::string("element_size") ? "element-size" : field;
      line += fmt::format(" --{} {}", flag, recorded[field].get<int64_t>());
    }
    SCOPED_TRACE(line);
    run("alloc a --type uchar --shape 256");
    if (recorded.contains("error")) {
      EXPECT_TRUE(refused(line, {"CUDA refuses", "nearest valid"}));
    } else if (const Json findings = run(line)["findings"]; findings.empty()) {
      EXPECT_EQ(run("bytes a")["hex"], recorded["hex"]);
    } else {
      EXPECT_EQ(findings[0]["kind"], "value-too-wide");
      ++too_wide;
    }
    run("free a");
  }
  EXPECT_EQ(too_wide, 2);
}

TEST_P(MemsetCommand, RepliesWithBytesSpanAndCoverage) {
  run("alloc a --type float --shape 4,4 --pitch 64");
  const Json reply =
      run("memset a --value=-1.5f --element-size 4 --width 3 --height 2 --offset 68");
  EXPECT_EQ(reply["bytes_written"], 24);
  EXPECT_EQ(reply["span"], 76);
  EXPECT_EQ(run("get a --at 2,3")["value"][0], -1.5);
  run("memset a --value 0 --element-size 4 --width 6");
  const Json coverage = run("coverage a");
  EXPECT_EQ(coverage["written"], 40);
  EXPECT_EQ(coverage["unwritten"], 24);
  EXPECT_EQ(coverage["padding_written"], 8);
  EXPECT_EQ(coverage["first_unwritten"], 64);
}

TEST_P(MemsetCommand, OffsetsCountFromTheViewAndRefusalsFromItToo) {
  run("alloc pool --type int --shape 16\nview a --of pool --type int --shape 4 --offset 32");
  run("memset a --value 7 --element-size 4 --width 1 --offset 4");
  EXPECT_EQ(run("get pool --at 9")["value"][0], 7);
  EXPECT_TRUE(refused("memset a --value 0 --element-size 4 --width 1 --offset 5",
                      {"misaligned", "--offset is 4"}));
  EXPECT_TRUE(refused("memset a --value 0 --element-size 4 --width 16",
                      {"overrun", "32 past", "--width is 8"}));
}

TEST_P(MemsetCommand, EachCallCountsInItsOwnUnits) {
  run("alloc a --type ushort --shape 2,3,4 --pitch 16");
  for (const auto& [call, bytes] :
       std::vector<std::pair<std::string, int>>{{"cudaMemset", 2},
                                                {"cudaMemset2D --height 3", 6},
                                                {"cudaMemset3D --height 2 --depth 2", 8},
                                                {"cuMemsetD16", 4},
                                                {"cuMemsetD32", 8},
                                                {"cuMemsetD2D16 --height 2", 8},
                                                {"cuMemsetD2D32 --height 6", 48}}) {
    EXPECT_EQ(run("memset a --value 0 --width 2 --call " + call)["bytes_written"], bytes) << call;
    EXPECT_EQ(run("coverage a")["written"], bytes) << call;
    run("undo");
  }
  run("memset a --value 0 --width 2 --call cudaMemset3D --depth 2");
  EXPECT_EQ(run("get a --at 1,0,0")["value"][0], 0);
  EXPECT_TRUE(refused("memset a --value 0 --width 2 --height 2 --call cudaMemset", {"no height"}));
}

TEST_P(MemsetCommand, APreviewRunsNothing) {
  run("alloc a --type float --shape 4,4");
  EXPECT_EQ(run("preview a --value 0xF0 --element-size 1")["findings"][0]["kind"], "byte-pattern");
  EXPECT_EQ(run("preview a --value 0 --width 4 --height 5")["field"], "height");
  EXPECT_EQ(run("coverage a")["written"], 0);
  EXPECT_EQ(finding_kinds(), Words{});
}

TEST_P(MemsetCommand, TheWordIsGivenAsHexIntAndFloat) {
  run("alloc a --type float --shape 4");
  EXPECT_EQ(run("memset a --value=-1.5f")["word"],
            (Json{{"hex", "0xBFC00000"}, {"int", -1077936128}, {"float", -1.5}}));
  EXPECT_EQ(run("memset a --value=-1")["word"]["hex"], "0xFFFFFFFF");
}

TEST_P(MemsetCommand, TheEditorsMemsetIsSaved) {
  run("alloc a --type float --shape 2,2,4\npreview a --value 7 --call cudaMemset3D --width 3 "
      "--depth 2");
  const MemsetDraft draft = workspace().get<MemoryMaps>().draft.value();
  run("save a.gscap\npreview --off\nload a.gscap");
  EXPECT_EQ(workspace().get<MemoryMaps>().draft.value().action.memset, draft.action.memset);
}

TEST_P(MemsetCommand, TheSurveyListsGapsAndTheWritersThatStillShow) {
  run(R"(alloc a --type uchar --shape 4,8
         memset a --value 1 --width 4
         memset a --value 2 --width 8 --height 3
         memset a --value 3 --width 7 --offset 24)");
  const MapSurvey survey = survey_of(workspace(), workspace().arrays.at("a"));
  EXPECT_EQ(survey.writers, (std::vector<EventId>{3, 4}));
  EXPECT_EQ(survey.coverage.unwritten.pieces, (std::vector{Footprint{31, 1}}));
}

TEST_P(MemsetCommand, WhatAValueTooWideWroteSurvivesASeek) {
  run("alloc a --type uchar --shape 8\nmemset a --value 0x1234 --element-size 1 --width 8");
  const Json written = run("bytes a");
  run("memset a --value 0\nseek 2");
  EXPECT_EQ(run("bytes a"), written);
}

TEST_P(MemsetCommand, MapSettingsAreSavedAndGoWithTheirArray) {
  run("alloc a --type int --shape 64\nmap a --color writer --row-bytes 20\nsave a.gscap");
  run("free a\nalloc a --type int --shape 64");
  EXPECT_EQ(run("map a")["color"], "state");
  run("load a.gscap");
  EXPECT_EQ(run("map a"), (Json{{"ok", true}, {"color", "writer"}, {"row_bytes", 20}}));
}

}  // namespace
}  // namespace gridscope
