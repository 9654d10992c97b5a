// The archive, unpacked somewhere else, holds all that the program needs.
#include <gmock/gmock.h>

#include "app/commands/language/words.hpp"
#include "tests/support/needs_graphics.hpp"
#include "tests/support/program/process.hpp"
#include "tests/support/temporary_folder.hpp"

namespace gridscope {
namespace {

using testing::HasSubstr;
using testing::Not;

constexpr const char* main_job = R"(scene welcome
sim step --frames 1
expect failed == 0
screenshot grid.png
alloc a --type float --shape 2,2 --pitch auto --values 1,2,3,4
texture t --of a --resource pitch2d --filter linear
sample t --at 1,1
expect value.0 == 2.5
memset a --value 0 --element-size 4 --width 2
expect bytes_written == 8
lesson pitch
save all.gscap
load all.gscap
)";

TEST(Archive, RunsTheMainJobFromAnyFolder) {
  NEEDS_GRAPHICS(can_draw(), "there is no OpenGL 4.3; install Mesa");
  const TemporaryFolder folder;
  const auto output_of = [&](const std::string& command) {
    const Outcome outcome = run_shell(command, folder.path());
    EXPECT_EQ(outcome.status, 0) << command << '\n' << outcome.out << outcome.err;
    return outcome.out + outcome.err;
  };
  output_of("cpack -B packed --config " + quote(GRIDSCOPE_BUILD "/CPackConfig.cmake"));
  output_of("mkdir 'é b' && tar -xf packed/gridscope-*.tar.gz --strip-components 1 -C 'é b'");

  // The loader reports every folder that it searches.
  folder.write("job.gs", main_job);
  output_of("env -i LD_DEBUG=libs LD_DEBUG_OUTPUT=loader 'é b/bin/gridscope' run job.gs");
  const std::string searched = output_of("grep -h 'trying file' loader.*");
  EXPECT_THAT(searched, HasSubstr("é b/bin/../lib/"));
  EXPECT_THAT(searched, Not(HasSubstr(GRIDSCOPE_SOURCE)));
  EXPECT_TRUE(exists(folder.path() / "grid.png"));
  EXPECT_EQ(output_of("find 'é b' -lname '*/*' -o -name 'test_*' -o -name 'libcuda.*'"), "");

  const std::string notices = folder.read("é b/share/doc/gridscope/THIRD-PARTY.txt");
  for (const char* part : {"imgui", "Omar Cornut", "font-ttf-ubuntu", "nlohmann_json", "libpng"})
    EXPECT_THAT(notices, HasSubstr(part));
  EXPECT_THAT(folder.read("é b/share/applications/gridscope.desktop"), HasSubstr("Exec=gridscope"));
  EXPECT_TRUE(exists(folder.path() / "é b/share/bash-completion/completions/gridscope"));
}

TEST(Completion, OffersSubcommandsFlagsAndLessons) {
  const auto offers = [](const std::string& words) {
    return run_shell(
               "bash -c '. assets/desktop/completion.bash; COMP_WORDS=(\"$0\" \"$@\"); "
               "COMP_CWORD=$#; _gridscope; echo -n ${COMPREPLY[*]}' gridscope " +
                   words,
               GRIDSCOPE_SOURCE)
        .out;
  };
  EXPECT_EQ(offers("doc"), "doctor");
  EXPECT_EQ(offers("run --k"), "--keep-going");
  EXPECT_EQ(offers("bench --device c"), "cuda cpu");
  EXPECT_EQ(offers("lesson pi"), "pitch");
  EXPECT_EQ(offers("run doc"), "");
}

}  // namespace
}  // namespace gridscope
