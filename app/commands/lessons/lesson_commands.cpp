#include "app/commands/lessons/lesson_commands.hpp"

#include "app/commands/lessons/lesson_player.hpp"
#include "app/files/atomic_file.hpp"
#include "app/files/png_writer.hpp"
#include "app/lessons/handout.hpp"

namespace gridscope {
namespace {

Json describe(const LessonState& state) {
  Json reply{{"lesson", state.lesson->name},        {"step", state.position + 1},
             {"steps", state.lesson->steps.size()}, {"title", state.step().title},
             {"revealed", state.revealed},          {"text", state.prompt + state.reveal}};
  if (!state.answer.empty()) reply["answer"] = state.answer;
  if (!state.answer.empty() && !state.guess.empty()) reply["right"] = state.guessed_right();
  return reply;
}

Json start(Interpreter& interpreter, Lesson lesson, const Arguments& arguments) {
  const int position = arguments.integer_in("--step", 1, std::ssize(lesson.steps), 1) - 1;
  LessonPlayer player(interpreter);
  player.start(std::make_shared<const Lesson>(std::move(lesson)), position);
  return describe(player.state());
}

Json list_or_start(Interpreter& interpreter, const Arguments& arguments) {
  Json all = Json::array();
  Words names;
  for (Lesson& lesson : built_in_lessons()) {
    if (lesson.name == lower_case(arguments.text("NAME", "")))
      return start(interpreter, std::move(lesson), arguments);
    all.push_back({{"name", lesson.name}, {"title", lesson.title}});
    names.push_back(lesson.name);
  }
  if (arguments.has("NAME")) {
    refuse("there is no lesson '{}'; there are: {}", arguments.text("NAME"),
           fmt::join(names, ", "));
  }
  return {{"lessons", std::move(all)}};
}

// From the first step to the last, calling `seen` on each once it is revealed.
void play_through(Interpreter& interpreter, const std::function<void(const LessonState&)>& seen) {
  LessonPlayer player(interpreter);
  const std::shared_ptr<const Lesson> lesson = player.state().lesson;
  const auto expect_done = [&](bool done, std::string_view fault) {
    const LessonStep& step = player.state().step();
    if (step.check.empty() || task_is_done(interpreter.engine()) == done) return;
    throw Error(ErrorKind::expectation, fmt::format("{}:{}: this `until` block {}",
                                                    lesson->path.string(), step.check.line, fault));
  };
  for (player.start(lesson, 0);; player.advance()) {
    expect_done(false, "succeeds before the learner has done anything");
    player.reveal();
    expect_done(true, "fails after the `do` block; type its lines to see why");
    seen(player.state());
    if (player.state().is_last()) break;
  }
}

Json export_handout(Interpreter& interpreter, const Arguments& arguments) {
  constexpr Shot shot{.size = {1440, 810}};
  const std::filesystem::path path = output_path(interpreter.engine(), arguments, "PATH");
  const std::string extension = lower_case(path.extension().string());
  if (extension != ".html" && extension != ".htm")
    refuse("a handout is HTML, so end '{}' in .html", path.filename().string());
  Workspace& workspace = interpreter.engine().workspace;
  std::vector<HandoutStep> steps;
  play_through(interpreter, [&](const LessonState& state) {
    steps.push_back({state.step().title, state.prompt, state.reveal});
    // For paper, and without the lesson's own panel.
    const Workspace with_lesson = workspace;
    workspace.edit<LessonState>() = {};
    workspace.theme = ThemeName::light;
    steps.back().png = encode_png(shot.size.width, shot.size.height,
                                  interpreter.display().capture(interpreter, shot).rgba);
    workspace = with_lesson;
  });
  write_text_file(path, FileKind::text("an HTML page", {".html", ".htm"}),
                  handout_html(*LessonPlayer(interpreter).state().lesson, steps));
  return {{"path", path.string()}, {"steps", steps.size()}};
}

void add_moves(CommandTable& table, Interpreter& interpreter) {
  const auto add = [&](const char* usage, const char* summary, auto move) {
    table.add({usage, summary, Effect::runs, [&interpreter, move](Engine&, const Arguments&) {
                 LessonPlayer player(interpreter);
                 move(player, LessonState(player.state()));
                 return describe(player.state());
               }});
  };
  add("lesson next", "Reveals the step, or if it is revealed goes to the next.",
      [](LessonPlayer& player, const LessonState&) { player.advance(); });
  add("lesson show",
      "Does the step's task unless it is done, and reveals the rest. Replies the "
      "`answer` to a prediction, and whether the guess was `right`.",
      [](LessonPlayer& player, const LessonState&) { player.reveal(); });
  add("lesson back", "Goes to the start of the step before.",
      [](LessonPlayer& player, const LessonState& now) {
        player.start(now.lesson, std::max(now.position - 1, 0));
      });
  add("lesson reset", "Starts this step again, as the lesson left it.",
      [](LessonPlayer& player, const LessonState& now) { player.start(now.lesson, now.position); });
}

}  // namespace

void add_lesson_commands(CommandTable& table, Interpreter& interpreter) {
  table.add(
      {"lesson [NAME] [--step N]",
       "Empties the workspace, which `undo` brings back, and starts a built-in lesson. Replies "
       "its `step`, `steps`, `title` and `text`; without a name, `lessons`.",
       Effect::runs,
       [&](Engine&, const Arguments& given) { return list_or_start(interpreter, given); }});
  table.add({"lesson open PATH [--step N]", "The same for a lesson in a Markdown file.",
             Effect::runs, [&](Engine&, const Arguments& given) {
               return start(interpreter, read_lesson(given.path("PATH")), given);
             }});
  add_moves(table, interpreter);
  table.add({"lesson guess TEXT", "Notes the learner's prediction.", Effect::views,
             [&](Engine& engine, const Arguments& given) {
               if (LessonPlayer(interpreter).state().revealed)
                 refuse("this step is revealed already");
               engine.workspace.edit<LessonState>().guess = given.text("TEXT");
               return Json();
             }});
  table.add(
      {"lesson play",
       "Plays the open lesson from its start to its end, and checks that each task is done after "
       "its `do` block and not before.",
       Effect::runs, [&](Engine&, const Arguments&) {
         play_through(interpreter, [](const LessonState&) {});
         return describe(LessonPlayer(interpreter).state());
       }});
  table.add({"lesson export PATH",
             "Plays it so, and writes it as one HTML file with a figure for each step.",
             Effect::runs,
             [&](Engine&, const Arguments& given) { return export_handout(interpreter, given); }});
  table.add({"lesson close", "Closes the lesson, and leaves its data.", Effect::edits,
             [](Engine& engine, const Arguments&) {
               engine.workspace.edit<LessonState>() = {};
               return Json();
             }});
}

}  // namespace gridscope
