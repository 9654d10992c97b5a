// The recorder's tables against the headers of the Sanitizer API. The fixture has the names that
// version 13.5 adds to 12.9, and GRIDSCOPE_SANITIZER_HEADERS may name the folder of a later one.
#include "gpu/record/api_table.hpp"

#include <gtest/gtest.h>

#include <fstream>
#include <regex>
#include <set>

#include "gpu/core/text.hpp"

namespace gridscope::record {
namespace {

class ApiTable : public testing::Test {
 protected:
  void SetUp() override {
    const char* newer = std::getenv("GRIDSCOPE_SANITIZER_HEADERS");
    const std::filesystem::path headers = newer != nullptr ? newer : GRIDSCOPE_SANITIZER_INCLUDE;
    if (!exists(headers / "sanitizer_callbacks.h"))
      GTEST_SKIP() << "no headers of the Sanitizer API";
    const std::regex entry(R"(^\s*SANITIZER_CBID_(DRIVER_API_)?(\w+)\s*= (\d+),?\s*$)");
    for (const auto& path :
         {headers / "sanitizer_driver_cbid.h", headers / "sanitizer_callbacks.h",
          std::filesystem::path(GRIDSCOPE_SOURCE) / "tests/fixtures/sanitizer_13_5.txt"}) {
      std::ifstream file(path);
      std::smatch match;
      for (std::string line; std::getline(file, line);) {
        if (!std::regex_match(line, match, entry) || match.str(2).ends_with("INVALID") ||
            match.str(2) == "SIZE")
          continue;
        if (match[1].matched) calls.insert(match.str(2).substr(0, match.str(2).find('_')));
        if (!match[1].matched) callbacks[match.str(2)] = std::stoi(match.str(3));
      }
    }
  }

  static bool fits(const std::string& pattern, const std::string& name) {
    return fnmatch(pattern.c_str(), name.c_str(), 0) == 0;
  }

  std::set<std::string> calls;
  std::map<std::string, uint32_t> callbacks;
};

TEST_F(ApiTable, HasEveryCallAndNoPatternThatIsNone) {
  ASSERT_GT(calls.size(), 640);
  for (const std::string& call : calls) EXPECT_NE(role_of(call), Role::unlisted) << call;
  find_call_row([&](const std::string& pattern) {
    EXPECT_TRUE(std::ranges::any_of(calls, [&](const auto& call) { return fits(pattern, call); }))
        << pattern;
    return false;
  });
  EXPECT_EQ(role_of("cuMemcpyHtoDAsync_v2_ptsz"), Role::copies);
  EXPECT_EQ(role_of("cuFabricCpyBatchAsync"), Role::unlisted);
}

// The rows for harmless calls have wide patterns, which must not catch one of these.
TEST_F(ApiTable, TakesNoCallForHarmlessWhoseNameSaysOtherwise) {
  const std::regex acts(
      "Memcpy|Memset|Launch|Synchronize|Wait|MemAlloc|MemFree|Write|Unmap|GetMapped");
  const std::regex only_describes("^cuGraph(Add.*|.*Node[GS]et.*)$|^cuGLUnmap");
  for (const std::string& call : calls) {
    if (std::regex_search(call, acts) && !std::regex_search(call, only_describes)) {
      EXPECT_NE(role_of(call), Role::harmless) << call;
    }
  }
}

TEST_F(ApiTable, HasEveryCallbackWithItsNumber) {
  ASSERT_GT(callbacks.size(), 65);
  const std::vector<std::string> unread = split(unread_callbacks, ' ');
  for (const auto& [name, id] : callbacks) {
    const auto* read = std::ranges::find(read_callbacks, name, &ReadCallback::name);
    const bool is_unread =
        std::ranges::any_of(unread, [&](const auto& pattern) { return fits(pattern, name); });
    EXPECT_NE(read != read_callbacks.end(), is_unread) << name;
    EXPECT_TRUE(read == read_callbacks.end() || read->id == id) << name;
  }
  for (const ReadCallback& read : read_callbacks)
    EXPECT_TRUE(callbacks.contains(std::string(read.name))) << read.name;
}

}  // namespace
}  // namespace gridscope::record
