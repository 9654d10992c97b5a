// Commands that run and check other commands.
#include "app/commands/core/core_commands.hpp"
#include "app/commands/core/expect.hpp"
#include "app/commands/core/scenes.hpp"
#include "app/commands/interpreter.hpp"
#include "app/commands/language/script.hpp"
#include "app/commands/reply_text.hpp"

namespace gridscope {
namespace {

constexpr int64_t max_repeats = 100'000'000;

// The names that the last scene made, which the next one takes away.
struct SceneNames {
  Words names;
};

Json source(Interpreter& interpreter, const std::filesystem::path& path) {
  Script script(path);
  const Consent::Scope scope(interpreter.engine(), Consent::Author::script, path);
  int64_t commands = 0;
  try {
    while (const auto line = script.next_line()) {
      stop_if_cancelled();
      if (!interpreter.run(*line, script.folder()).is_null()) ++commands;
    }
  } catch (const Error& error) {
    throw Error(error.kind(), fmt::format("{}: {}", script.place(), error.what()));
  }
  return {{"commands", commands}};
}

// The user's own data stays. If there is none, the timeline starts again too.
void clear_last_scene(Interpreter& interpreter) {
  const Workspace& workspace = interpreter.engine().workspace;
  const Words made = workspace.get<SceneNames>().names;
  const auto was_made = [&](const std::string& name) { return std::ranges::count(made, name) > 0; };
  if (std::ranges::all_of(all_names(workspace), was_made)) {
    interpreter.run("reset");
    return;
  }
  for (const std::string& name : made | std::views::reverse) {
    if (find_subject(workspace, name) != nullptr) interpreter.run("free " + quote(name));
  }
}

Json scene(Interpreter& interpreter, const Arguments& arguments) {
  const std::vector<SceneFile> scenes = list_scenes();
  Words names;
  for (const SceneFile& scene : scenes) names.push_back(scene.name);
  if (!arguments.has("NAME")) return {{"scenes", names}};
  const auto found =
      std::ranges::find(scenes, lower_case(arguments.text("NAME")), &SceneFile::name);
  if (found == scenes.end()) {
    refuse("there is no scene '{}'; there are: {}", arguments.text("NAME"), fmt::join(names, ", "));
  }

  clear_last_scene(interpreter);
  Workspace& workspace = interpreter.engine().workspace;
  workspace.panes = {Pane{}};
  const Words before = all_names(workspace);
  source(interpreter, found->path);
  Words made = all_names(workspace);
  std::erase_if(made,
                [&](const std::string& name) { return std::ranges::count(before, name) > 0; });
  workspace.edit<SceneNames>().names = std::move(made);
  return {{"title", found->title}};
}

Json repeat(Interpreter& interpreter, const Arguments& arguments) {
  const int64_t times = arguments.integer_in("N", 0, max_repeats);
  Json reply;
  for (int64_t done = 0; done < times; ++done) {
    interpreter.engine().progress().report("Repeating", static_cast<double>(done) / times);
    reply = interpreter.run(arguments.text("COMMAND..."), arguments.folder());
  }
  return reply;
}

Json on(Interpreter& interpreter, const Arguments& arguments) {
  if (arguments.choice<Backend>("BACKEND") != interpreter.engine().device().info().backend) {
    interpreter.table().match(arguments.rest());  // a typing mistake shows on every machine
    return {{"skipped", true}};
  }
  return interpreter.run(arguments.text("COMMAND..."), arguments.folder());
}

Json expect(Interpreter& interpreter, const Arguments& arguments) {
  const Expectation expectation{arguments.text("KEY"), arguments.text("OP"),
                                arguments.text("VALUE"), arguments.finite("--within", 0)};
  return {{"actual", check_expectation(interpreter.last_reply(), expectation)}};
}

Json journal(Interpreter& interpreter, const Arguments& arguments) {
  if (arguments.has("PATH")) {
    interpreter.journal().save(output_path(interpreter.engine(), arguments, "PATH"),
                               interpreter.table());
    return {{"path", arguments.path("PATH").string()}};
  }
  Json lines = Json::array();
  for (const Journal::Entry& entry : interpreter.journal().entries()) lines.push_back(entry.text());
  return {{"lines", std::move(lines)}};
}

Json help(Interpreter& interpreter, const Arguments& arguments) {
  const CommandTable& table = interpreter.table();
  if (arguments.has("--markdown")) return {{"text", reference_page(table)}};
  return {{"text", help_text(table, arguments.rest())}};
}

}  // namespace

void add_script_commands(CommandTable& table, Interpreter& interpreter) {
  const auto with_interpreter = [&](auto run) {
    return [&interpreter, run](Engine&, const Arguments& given) { return run(interpreter, given); };
  };
  table.add({"expect KEY OP VALUE [--within X]",
             "Checks the last reply that was not an `expect`. KEY is a path such as `value.0` or "
             "`findings.length`; OP is ==, !=, <, <=, > or >=; a list has commas.",
             Effect::reads, with_interpreter(expect)});
  table.add({"source PATH", "Runs a script. If a line fails, none of it has happened.",
             Effect::runs, [&](Engine&, const Arguments& arguments) {
               return source(interpreter, arguments.path("PATH"));
             }});
  table.add({"scene [NAME]",
             "Runs a built-in scene in place of the last one; without a name, replies `scenes`.",
             Effect::runs, with_interpreter(scene)});
  table.add({"repeat N COMMAND...", "Runs a command N times. Replies as its last run.",
             Effect::runs, with_interpreter(repeat)});
  table.add({"on BACKEND COMMAND...",
             "Runs a command on `cuda` only, or on `cpu` only, to size a scene for the machine.",
             Effect::runs, with_interpreter(on)});
  table.add({"journal [PATH]",
             "Saves the commands that made this workspace as a script, or replies them as `lines`.",
             Effect::reads, with_interpreter(journal)});
  table.add({"help [--markdown] [COMMAND...]", "Lists the commands, or explains one.",
             Effect::reads, with_interpreter(help)});
}

Subject scene_subject() {
  return {.key = "scene",
          .save = [](Engine& engine, CaptureWriter&) -> Json {
            return engine.workspace.get<SceneNames>().names;
          },
          .load = [](Workspace& workspace, const Json& saved,
                     CaptureReader&) { saved.get_to(workspace.edit<SceneNames>().names); }};
}

}  // namespace gridscope
