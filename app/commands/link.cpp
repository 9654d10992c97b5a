#include "app/commands/link.hpp"

#include "app/commands/reply_text.hpp"

namespace gridscope {

Link::Link(Interpreter& interpreter, Mode mode)
    : interpreter_(interpreter), consent_(interpreter.engine().part<Consent>()), mode_(mode) {}

Ticket Link::post(std::string lines, const Gesture& gesture) {
  if (mode_ == Mode::fixed) return 0;
  const Ticket ticket = ++posted_;
  submit({[this, lines = std::move(lines), gesture, ticket] {
            for (const std::string& line : split(lines, '\n')) {
              if (!run_line(line, gesture)) break;
            }
            done_ = ticket;
          },
          gesture});
  return ticket;
}

bool Link::run_line(const std::string& line, const Gesture& gesture) {
  constexpr std::size_t longest_reply = 20000;
  try {
    const bool was_blank = workspace().events.empty() && !interpreter_.can_undo();
    const Json reply = interpreter_.run(line, {}, gesture);
    // The capture that a window starts with is no change to take back.
    if (was_blank && line.starts_with("load ")) interpreter_.forget_steps();
    if (gesture.kind != Gesture::Kind::single || reply.is_null()) return true;
    std::string text = reply_text(reply);
    if (text.size() > longest_reply) text.replace(longest_reply, text.npos, "… (cut here)");
    log_.push_back({line, std::move(text)});
    return true;
  } catch (const Error& error) {
    log_.push_back({line, error.what(), true});
    return false;
  }
}

std::future<std::string> Link::ask(std::function<void(Engine&)> job) {
  const auto outcome = std::make_shared<std::promise<std::string>>();
  std::future<std::string> future = outcome->get_future();
  submit({[this, job = std::move(job), outcome] {
    std::string error;
    try {
      // A picture's jobs are part of the command that takes it, and are cancelled with that.
      if (mode_ != Mode::fixed) progress().reset();
      const Interruptible scope(&progress());
      interpreter_.engine().memory().pages().begin_task();
      job(interpreter_.engine());
      interpreter_.engine().device().synchronize();
    } catch (...) {
      error = interpreter_.current_error().what();
    }
    outcome->set_value(std::move(error));
  }});
  return future;
}

Published Link::published() { return collect(); }

Published Link::collect() const {
  return {.workspace = workspace(),
          .journal = interpreter_.journal(),
          .log = log_,
          .done = done_,
          .can_undo = interpreter_.can_undo(),
          .can_redo = interpreter_.can_redo(),
          .fatal_error = interpreter_.fatal_error()};
}

}  // namespace gridscope
