// Words, arguments, scripts and `expect`.
#include <rapidcheck.h>

#include "tests/support/commands/command_test.hpp"

namespace gridscope {
namespace {

TEST(Words, SplitAsInAShell) {
  EXPECT_EQ(split_words(R"(open "a b.npy"  --as 'x "y"' c\ d --at=-1,2 a#b $HOME # note)"),
            (Words{"open", "a b.npy", "--as", "x \"y\"", "c d", "--at=-1,2", "a#b", "$HOME"}));
  EXPECT_EQ(split_words(R"("" "C:\data")"), (Words{"", "C:\\data"}));
  EXPECT_TRUE(refuses([] { split_words("open 'a"); }, {"column 6", "never closed"}));
}

TEST(Words, SurviveQuoting) {
  EXPECT_TRUE(
      rc::check([](const Words& words) { RC_ASSERT(split_words(join_words(words)) == words); }));
}

class Language : public CommandTest {
 protected:
  ErrorKind failure_of(const std::string& line) {
    try {
      run(line);
    } catch (const Error& error) {
      return error.kind();
    }
    ADD_FAILURE() << line << " succeeded";
    return ErrorKind::device;
  }
};
INSTANTIATE_TEST_SUITE_P(, Language, testing::Values(DeviceChoice::cpu), device_test_name);

TEST_P(Language, NamesWhatIsWrongWithALine) {
  EXPECT_TRUE(refused("aloc a", {"no command 'aloc'", "did you mean 'alloc'"}));
  EXPECT_TRUE(refused("alloc a --type int", {"--shape is missing", "usage: alloc NAME"}));
  EXPECT_TRUE(refused("alloc a --type int --shap 4", {"did you mean '--shape'"}));
  EXPECT_TRUE(refused("alloc a --type --shape 4", {"--type needs a value"}));
  EXPECT_TRUE(refused("alloc a b --type int --shape 4", {"'b' is one word too many"}));
  EXPECT_TRUE(refused("alloc a --type int --shape 4 --shape 5", {"given twice"}));
  EXPECT_TRUE(refused("alloc a,b --type int --shape 4", {"comma"}));
  EXPECT_TRUE(refused("alloc caf\xE9 --type int --shape 4", {"not UTF-8"}));
}

TEST_P(Language, ExpectComparesExactly) {
  run("alloc a --type ulonglong2 --shape 1 --values 18446744073709551615,3\nget a --at 0");
  run("expect value.0 == 18446744073709551615\nexpect value.0 > 18446744073709551614");
  run("expect value == 0xFFFFFFFFFFFFFFFF,3\nexpect value.length == 2\nexpect written == true");
  run("expect value.1 == 3.4 --within 0.5\nexpect value.1 < 3.4 --within 0.5");
  for (const char* wrong :
       {"value.0 == 18446744073709551614", "value.1 < 3", "value.1 != 3",
        "value.1 == 3.6 --within 0.5", "value == 3", "value.2 == 0", "no == 1"}) {
    EXPECT_EQ(failure_of(std::string("expect ") + wrong), ErrorKind::expectation) << wrong;
  }
  EXPECT_EQ(failure_of("expect value.0 = 1"), ErrorKind::input);
}

TEST_P(Language, ExpectKnowsFloatsAndFailures) {
  run("alloc a --type float3 --shape 1 --values 0.1,nan,-inf\nget a --at 0");
  run("expect value == 0.1,nan,-inf\nexpect value.0 == 0.10000000149011612");
  run("expect value.2 < -1e300\nexpect value.2 <= -inf\nexpect value.1 == NaN");
  EXPECT_EQ(failure_of("expect value.2 >= 0"), ErrorKind::expectation);
  EXPECT_EQ(failure_of("expect value.0 == 0.100000001"), ErrorKind::expectation);
  EXPECT_EQ(failure_of("expect value.1 < 1"), ErrorKind::expectation);
  EXPECT_EQ(json_text(interpreter().last_reply()["value"]),
            R"([0.10000000149011612,"nan","-inf"])");
  EXPECT_EQ(failure_of("get a --at 1"), ErrorKind::input);
  run("expect ok == false");
}

TEST_P(Language, RunsAScriptSavedOnWindows) {
  folder.write("ünï script.gs",
               "\xEF\xBB\xBF# note\r\n\r\nALLOC a --Type int --shape 2 --values 5,6\r\n");
  EXPECT_EQ(run("source 'ünï script.gs'")["commands"], 1);
  EXPECT_EQ(run("get a --at 1")["value"], Json{6});
  folder.write("wide.gs", std::string_view("\xFF\xFEl\0i\0s\0t\0", 10));
  EXPECT_TRUE(refused("source wide.gs", {"wide.gs:1", "UTF-16"}));
}

TEST_P(Language, ANameMadeFromALatin1FileNameSurvivesACapture) {
  run("alloc a --type int --shape 1 --values 7\nexport a caf\xE9.npy");
  const std::string name = run("open caf\xE9.npy")["name"];
  EXPECT_EQ(run("save a.gscap\nload a.gscap\nget " + name + " --at 0")["value"], Json{7});
}

TEST_P(Language, AScriptThatFailsChangesNothing) {
  run("alloc a --type int --shape 2 --values 1,2");
  folder.write("bad.gs",
               "set a --at 0 --value 9\nfree a\nalloc b --type int --shape 1\nnonsense\n");
  EXPECT_TRUE(refused("source bad.gs", {"bad.gs:4", "nonsense"}));
  folder.write("loop.gs", "source loop.gs\n");
  EXPECT_TRUE(refused("source loop.gs", {"16 deep"}));
  EXPECT_TRUE(refused("source none.gs", {"none.gs", "No such file"}));
}

TEST_P(Language, TheJournalMakesTheWorkspaceAgain) {
  run("alloc 'a b' --type int --shape 3 --values=-1,2\nget 'a b' --at 0");
  for (const char* value : {"4", "5"}) {
    interpreter().run(std::string("set 'a b' --at 2 --value ") + value, {},
                      {Gesture::Kind::replaces, "slider"});
  }
  for (int i = 0; i < 3; ++i)
    interpreter().run("theme light", {}, {Gesture::Kind::repeats, "play"});
  EXPECT_EQ(run("journal")["lines"],
            (Json{"alloc \"a b\" --type int --shape 3 --values=-1,2",
                  "set \"a b\" --at 2 --value 5", "repeat 3 theme light"}));
  const Json bytes = run("bytes 'a b'");
  run("journal again.gs\nundo");
  EXPECT_EQ(run("get 'a b' --at 2")["written"], false);
  run("reset\nsource again.gs");
  EXPECT_EQ(run("bytes 'a b'"), bytes);
}

TEST_P(Language, ASceneLeavesTheUsersDataAlone) {
  run("alloc mine --type int --shape 1 --values 7\nscene pitch\nscene pitch");
  EXPECT_EQ(run("list")["arrays"], (Json{"mine", "rows"}));
}

}  // namespace
}  // namespace gridscope
