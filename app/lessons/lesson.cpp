#include "app/lessons/lesson.hpp"

#include <algorithm>
#include <fstream>

#include "app/files/assets.hpp"
#include "app/lessons/markdown.hpp"
#include "gpu/core/error.hpp"
#include "gpu/core/text.hpp"

namespace gridscope {
namespace {

constexpr int64_t max_lesson_bytes = 1 << 20;
constexpr std::size_t max_steps = 200;

std::string read_text(const std::filesystem::path& path) {
  std::ifstream file(path);
  if (!file || !is_regular_file(path)) refuse("there is no lesson file '{}'", path.string());
  if (file_size(path) > max_lesson_bytes) {
    refuse("'{}' has {}, and a lesson may have {}", path.string(), format_bytes(file_size(path)),
           format_bytes(max_lesson_bytes));
  }
  std::string text(std::istreambuf_iterator<char>(file), {});
  if (text.find('\0') != std::string::npos) {
    refuse("'{}' is not UTF-8 text; save it as UTF-8, and not UTF-16", path.string());
  }
  return text;
}

// False for a listing, which is part of the prose.
bool take_code(LessonStep& step, const MarkdownBlock& block) {
  const auto take_commands = [&](LessonCommands& commands) {
    if (!commands.empty())
      refuse("this step has a `{}` block already; join the two", block.language);
    commands = {block.line + 1, block.text};
  };
  const std::string first_line = block.text.substr(0, block.text.find('\n'));
  if (block.language == "gs") {
    take_commands(step.setup);
  } else if (block.language == "do") {
    take_commands(step.solution);
  } else if (block.language == "until") {
    take_commands(step.check);
  } else if (block.language == "predict") {
    step.prediction = first_line;
  } else if (block.language == "highlight") {
    step.highlight = first_line;
  } else {
    return false;
  }
  return true;
}

void take_block(Lesson& lesson, const MarkdownBlock& block, bool& past_rule) {
  using enum MarkdownBlock::Kind;
  if (lesson.title.empty() != (block.kind == title)) {
    refuse("a lesson has one `# Title`, on its first line, and its steps start with `##`");
  }
  if (block.kind == title) {
    lesson.title = block.text;
  } else if (block.kind == heading) {
    if (lesson.steps.size() == max_steps) refuse("a lesson may have {} steps", max_steps);
    lesson.steps.push_back({.title = block.text, .line = block.line});
    past_rule = false;
  } else if (lesson.steps.empty()) {
    if (block.kind != prose) refuse("only prose may come before the first `## Step`");
    lesson.summary += block.text + '\n';
  } else if (block.kind == rule) {
    past_rule = true;
  } else if (LessonStep& step = lesson.steps.back();
             block.kind == prose || !take_code(step, block)) {
    (past_rule ? step.reveal : step.prompt) +=
        block.kind == prose ? block.text + '\n' : "~~~~~~\n" + block.text + "~~~~~~\n\n";
  }
}

}  // namespace

Lesson read_lesson(const std::filesystem::path& path) {
  Lesson lesson{.name = path.stem(), .path = path};
  lesson.name.erase(0, lesson.name.find_first_not_of("0123456789-"));
  bool past_rule = false;
  for (const MarkdownBlock& block : markdown_blocks(read_text(path))) {
    try {
      take_block(lesson, block, past_rule);
    } catch (const Error& error) {
      refuse("{}:{}: {}", path.string(), block.line, error.what());
    }
  }
  if (lesson.steps.empty()) refuse("{}: a lesson needs a `# Title` and a `## Step`", path.string());
  for (const LessonStep& step : lesson.steps) {
    if (!step.check.empty() && step.solution.empty()) {
      refuse("{}:{}: a step with `until` needs a `do` block, for Show me", path.string(),
             step.line);
    }
  }
  return lesson;
}

std::vector<Lesson> built_in_lessons() {
  std::vector<Lesson> lessons;
  for (const auto& entry : std::filesystem::directory_iterator(asset_path("lessons"))) {
    if (lower_case(entry.path().extension().string()) == ".md")
      lessons.push_back(read_lesson(entry.path()));
  }
  std::ranges::sort(lessons, {}, &Lesson::path);
  return lessons;
}

}  // namespace gridscope
