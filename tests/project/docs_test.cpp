// The manual says what the program does: its examples run, and its links lead somewhere.
#include <gtest/gtest.h>

#include <regex>

#include "tests/support/needs_graphics.hpp"
#include "tests/support/program/process.hpp"
#include "tests/support/temporary_folder.hpp"

namespace gridscope {
namespace {

namespace fs = std::filesystem;

std::string text_of(const fs::path& path) {
  std::ifstream file(path);
  return {std::istreambuf_iterator<char>(file), {}};
}

std::vector<std::string> pages() {
  std::vector<std::string> all{"README.md"};
  for (const auto& entry : fs::directory_iterator(fs::path(GRIDSCOPE_SOURCE) / "docs")) {
    if (entry.path().extension() == ".md") all.push_back("docs" / entry.path().filename());
  }
  std::ranges::sort(all);
  return all;
}

class Page : public testing::TestWithParam<std::string> {
 protected:
  fs::path path = fs::path(GRIDSCOPE_SOURCE) / GetParam();
  std::string text = text_of(path);
};
INSTANTIATE_TEST_SUITE_P(, Page, testing::ValuesIn(pages()), [](const auto& page) {
  return std::regex_replace(fs::path(page.param).stem().string(), std::regex("-"), "_");
});

// A page's blocks that are marked `gs` make one script.
TEST_P(Page, HasWorkingExamplesAndLinks) {
  const std::string opening = "```gs\n";
  std::string script;
  for (std::size_t at = text.find(opening); at != text.npos; at = text.find(opening, at)) {
    at += opening.size();
    script += text.substr(at, text.find("```", at) - at);
  }
  NEEDS_GRAPHICS(can_draw(), "there is no OpenGL 4.3; install Mesa");
  const TemporaryFolder folder;
  folder.write("page.gs", script);
  const Outcome outcome = run_shell("gridscope run page.gs --size 800x450", folder.path());
  EXPECT_EQ(outcome.status, 0) << outcome.err;

  const std::regex link(R"(\]\(([^)#: ]+)[)#])");
  for (std::sregex_iterator it(text.begin(), text.end(), link); it != std::sregex_iterator();
       ++it) {
    EXPECT_TRUE(exists(path.parent_path() / it->str(1))) << it->str(1);
  }
}

TEST(Reference, IsWhatTheProgramPrints) {
  const Outcome outcome = run_shell("gridscope run -c 'help --markdown'", GRIDSCOPE_SOURCE);
  EXPECT_TRUE(outcome.out == text_of(fs::path(GRIDSCOPE_SOURCE) / "docs/commands.md"))
      << "run: ./gridscope run -c 'help --markdown' > docs/commands.md";
}

}  // namespace
}  // namespace gridscope
