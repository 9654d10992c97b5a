// `gridscope check`, and how the recorder finds its library.
#include <fstream>

#include "app/files/assets.hpp"
#include "app/record/sanitizer_libraries.hpp"
#include "tests/app/record/recorded.hpp"

namespace gridscope {
namespace {

class Check : public Recorded {
 protected:
  Outcome check(const std::string& capture, const std::string& rules) {
    folder.write("rules.txt", rules);
    return shell(fmt::format("gridscope check --suppress rules.txt {}",
                             quote(fixture_path("captures/" + capture).string())));
  }
};

TEST_P(Check, SaysHowMuchItCheckedInCapturesOfEveryVersion) {
  for (const auto& [capture, words] : {std::pair("race-fixed.gscap", "Checked 1 of 1 kernel."),
                                       {"kernels.gscap", "Checked 2 of 5 kernels."},
                                       {"bounds-fixed.gscap", "limit: Textures and surfaces"}}) {
    EXPECT_NE(check(capture, "").out.find(words), std::string::npos) << capture;
  }
  const Outcome json = shell("gridscope check --json " +
                             quote(fixture_path("captures/tour-no-patch.gscap").string()));
  EXPECT_EQ(Json::parse(json.out)["checked"], 0);
  EXPECT_GT(Json::parse(json.out)["kernels"], 10);
}

TEST_P(Check, LeavesOutWhatARuleMatches) {
  for (const char* rules :
       {"race", "race values", "race fill", "race race", "* val*", "race fill(float*, float, int)",
        "\xEF\xBB\xBF# known\r\n\r\n  RACE:\tvalues  # ours\r\n"}) {
    const Outcome outcome = check("race.gscap", rules);
    EXPECT_EQ(outcome.status, 0) << rules;
    EXPECT_NE(outcome.out.find("1 suppressed"), std::string::npos);
    EXPECT_EQ(outcome.err, "");
  }
  for (const char* rules : {"\noverrun", "\nrace value", "\nrace [v]alues", "\nrcae values"}) {
    const Outcome outcome = check("race.gscap", rules);
    EXPECT_EQ(outcome.status, 1) << rules;
    EXPECT_EQ(outcome.err, "rules.txt: the rule in line 2 matches no finding\n");
  }
  const Outcome refusal = check("race.gscap", "race\n{ \"kind\": 1 }");
  EXPECT_EQ(refusal.status, 2);
  EXPECT_NE(refusal.err.find("rules.txt:2"), std::string::npos) << refusal.err;
}

TEST_P(Check, PrefersTheNewestLibraryAndLooksInWheels) {
  if (std::getenv("GRIDSCOPE_SANITIZER") != nullptr)
    GTEST_SKIP() << "GRIDSCOPE_SANITIZER names one";
  const std::filesystem::path wheels = folder.path() / "venv/lib/python3.12/site-packages/nvidia";
  for (const auto& [library, headers, level] :
       {std::tuple("cuda_sanitizer_api/lib", "cuda_sanitizer_api/include", 2000),
        {"cu13/compute-sanitizer", "cu13/compute-sanitizer/include", 3000}}) {
    create_directories(wheels / library);
    create_directories(wheels / headers);
    std::ofstream(wheels / library / "libsanitizer-public.so") << "";
    std::ofstream(wheels / headers / "sanitizer_driver_cbid.h")
        << "  SANITIZER_CBID_DRIVER_API_SIZE = " << level << ",\n";
  }
  create_directories(folder.path() / "venv/bin");
  const auto found = record::find_sanitizer_libraries(folder.path() / "venv/bin/python");
  ASSERT_GE(found.size(), 2);
  EXPECT_EQ(found[0].path.parent_path().filename(), "compute-sanitizer");
  EXPECT_EQ(found[1].level, 2000);
}

INSTANTIATE_TEST_SUITE_P(, Check, testing::Values(DeviceChoice::cpu), device_test_name);

}  // namespace
}  // namespace gridscope
