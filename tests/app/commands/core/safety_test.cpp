// Nothing of the user's is destroyed: neither a file nor a workspace.
#include "app/commands/worker.hpp"
#include "app/files/atomic_file.hpp"
#include "app/files/movie_writer.hpp"
#include "app/files/png_writer.hpp"
#include "tests/support/commands/command_test.hpp"

namespace gridscope {
namespace {

namespace fs = std::filesystem;

class Safety : public CommandTest {
 protected:
  Words listing(const std::string& inside = "") {
    Words names;
    for (const auto& entry : fs::directory_iterator(folder.path() / inside))
      names.push_back(entry.path().filename());
    std::ranges::sort(names);
    return names;
  }

  void film(int frames, uint32_t color, int fails_at = -1) {
    write_movie(folder.path() / "film", {1, 1, frames}, [&](int64_t frame) {
      if (frame == fails_at) refuse("no more");
      return std::vector{color};
    });
  }

  // More than history may hold, and only on the device.
  void open_large_data() {
    folder.write("large.raw", std::string(3 << 20, '\7'));
    run("history --budget 100000 --snapshot-budget 1000\nopen large.raw --as large --type uchar "
        "--shape 3145728");
  }
  Json last_of_large() { return run("get large --at 3145727")["value"][0]; }

  static constexpr const char* subjects = R"(alloc a --type float --shape 2 --values 1,2
texture t --of a --resource array
graph new g
graph memset g n --of a --value 0
sim new --dim 2 --cell 0.25
sim material m --model sand
sim box --material m --min=0,0 --max=0.5,0.5)";
  const std::map<std::string, std::string> writers{
      {"save", "x.gscap"},     {"journal", "x.log"},           {"export a", "x.npy"},
      {"export a ", "x.csv"},  {"export a  ", "x.raw"},        {"graph export g", "x.dot"},
      {"sim export", "x.ply"}, {"cuda-source t --to", "x.txt"}};
};
RUN_ON_EACH_DEVICE(Safety);

TEST_P(Safety, ACommandReplacesOnlyItsOwnKindOfFile) {
  run(subjects);
  const std::string precious = "\x89PNG\r\n\x1A\n\1\2";
  for (const auto& [command, name] : writers) {
    const std::string line = fmt::format("{} {}", command, name);
    run(fmt::format("{0}\n{0}", line));
    fs::permissions(folder.path() / name, fs::perms::owner_read);
    EXPECT_TRUE(refused(line, {"read-only"}));
    fs::remove(folder.path() / name);
    folder.write(name, precious);
    EXPECT_TRUE(refused(line, {"another kind", "PNG"}));
    EXPECT_EQ(folder.read(name), precious);
  }
  folder.write("notes.txt", "save the whales and the dolphins\n");
  EXPECT_TRUE(refused("journal notes.txt", {"another kind"}));
  EXPECT_TRUE(refused("cuda-source t --to notes.txt", {"another kind"}));
  EXPECT_EQ(listing().size(), writers.size() + 1);
}

TEST_P(Safety, ATemporaryFileIsAsPrivateAsItsTarget) {
  const fs::path path = folder.write("secret.txt", "old");
  const fs::perms wanted = fs::perms::owner_read | fs::perms::owner_write;
  fs::permissions(path, wanted);
  write_atomically(path, FileKind::text("text", {".txt"}), [&](const fs::path& temporary) {
    EXPECT_EQ(fs::status(temporary).permissions(), wanted);
  });
  EXPECT_EQ(fs::status(path).permissions(), wanted);
}

TEST_P(Safety, AMovieReplacesOnlyAMovieAndOnlyWhenItIsWhole) {
  film(3, 1);
  const std::string first = folder.read("film/00000.png");
  EXPECT_TRUE(refuses([&] { film(5, 2, 4); }, {"no more"}));
  EXPECT_EQ(listing("film"), (Words{"00000.png", "00001.png", "00002.png"}));
  EXPECT_EQ(folder.read("film/00000.png"), first);

  write_png(folder.path() / "film/00009.png", 1, 1, std::vector{3U});
  film(2, 2);
  EXPECT_EQ(listing("film"), (Words{"00000.png", "00001.png", "00009.png"}));
  EXPECT_NE(folder.read("film/00000.png"), first);
  EXPECT_TRUE(refuses([&] { film(10, 4); }, {"00009.png", "stays"}));
  EXPECT_EQ(listing("film").size(), 3);
}

TEST_P(Safety, ALessonWritesNoFile) {
  Words lines{"screenshot x.png", "movie x --frames 1", "lesson export x.html", "source inner.gs",
              "repeat 1 journal x.gs"};
  for (const auto& [command, name] : writers) lines.push_back(fmt::format("{} {}", command, name));
  folder.write("inner.gs", "journal x.gs\n");
  for (const std::string& line : lines) {
    folder.write("a.md", fmt::format("# A\n## B\n```gs\n{}\n{}\n```\n", subjects, line));
    EXPECT_TRUE(refused("lesson open a.md", {"a lesson writes no file"})) << line;
  }
  folder.write("a.md",
               fmt::format("# A\n## B\nSee `=journal '{}/x.gs' | ok`.\n", folder.path().string()));
  EXPECT_TRUE(refused("lesson open a.md", {"a lesson writes no file"}));
  EXPECT_EQ(listing(), (Words{"a.md", "inner.gs"}));
}

TEST_P(Safety, AScriptInTheWindowAsksBeforeItWrites) {
  const fs::path script = folder.write("s.gs", "journal 1.gs\njournal 2.gs\njournal 3.gs\n");
  Worker worker(interpreter(), [] {});
  const auto answer = [&](const char* file, Consent::Answer given) {
    std::optional<Consent::Question> question;
    while (!(question = worker.consent().question())) std::this_thread::yield();
    EXPECT_EQ(question->file.filename(), file);
    worker.consent().answer(given);
  };
  const auto finish = [&] { worker.ask([](Engine&) {}).get(); };
  worker.post("source " + quote(script.string()));
  answer("1.gs", Consent::Answer::this_file);
  answer("2.gs", Consent::Answer::no);
  finish();
  EXPECT_EQ(listing(), (Words{"1.gs", "s.gs"}));
  worker.post("source " + quote(script.string()));
  answer("1.gs", Consent::Answer::every_file);
  worker.post("journal " + quote((folder.path() / "typed.gs").string()));
  finish();
  EXPECT_EQ(listing(), (Words{"1.gs", "2.gs", "3.gs", "s.gs", "typed.gs"}));
}

TEST_P(Safety, AReplacedWorkspaceComesBackWhateverItsSize) {
  run("save empty.gscap");
  open_large_data();
  run(subjects);
  const Json particles = run("sim stats")["particles"];
  folder.write("good.md", "# A\n## B\n```gs\nalloc b --type int --shape 1\n```\n");
  for (const char* line : {"reset", "load empty.gscap", "lesson open good.md"}) {
    run(line);
    EXPECT_EQ(workspace().arrays.find("large"), nullptr);
    run("undo");
    EXPECT_EQ(last_of_large(), 7) << line;
    EXPECT_EQ(run("sim stats")["particles"], particles) << line;
  }
  folder.write("bad.md",
               "# A\n## B\n```gs\nalloc b --type int --shape 1 --values 1\nnonsense\n```\n");
  EXPECT_TRUE(refused("lesson open bad.md", {"nonsense"}));
  folder.write("bad.gs", "free large\nnonsense\n");
  EXPECT_TRUE(refused("source bad.gs", {"nonsense"}));
  EXPECT_EQ(last_of_large(), 7);
}

TEST_P(Safety, AReplacedWorkspaceGoesToTheDiskWhenItsRoomIsNeeded) {
  open_large_data();
  run(subjects);
  const Json before = run("sim stats");
  run("reset");
  int moves = 0;
  while (device().make_room()) ++moves;
  EXPECT_GE(moves, 2);
  run("undo");
  EXPECT_EQ(last_of_large(), 7);
  EXPECT_EQ(run("sim stats")["particles"], before["particles"]);
}

TEST_P(Safety, TheWindowsFirstCaptureIsNoStepOfUndo) {
  Link link(interpreter());
  link.post("load " + quote(fixture_path("captures/tour.gscap").string()));
  EXPECT_FALSE(link.published().can_undo);
  link.post("reset\nundo");
  EXPECT_FALSE(workspace().arrays.empty());
}

TEST_P(Safety, ACaptureThatChangedUnderneathIsNotCopied) {
  run("alloc a --type int --shape 1 --values 2\nsave other.gscap\nreset");
  run("alloc a --type int --shape 1 --values 1\nsave open.gscap\nreset\nload open.gscap");
  folder.write("open.gscap", folder.read("other.gscap"));
  // SQLite trusts the pages that it has read for as long as the file's change counter stays.
  std::fstream(folder.path() / "open.gscap", std::ios::in | std::ios::out).seekp(27).put('\x7F');
  EXPECT_TRUE(refuses([&] { run("save copy.gscap"); }, {"changed since it was loaded"}));
  EXPECT_FALSE(exists(folder.path() / "copy.gscap"));
}

TEST_P(Safety, AnUnforeseenExceptionIsNotBadInput) {
  try {
    std::map<int, int>().at(1) = 2;
  } catch (...) {
    EXPECT_EQ(interpreter().current_error().kind(), ErrorKind::internal);
  }
  EXPECT_TRUE(refused("load " + std::string(5000, 'x'), {"too long"}));
}

}  // namespace
}  // namespace gridscope
