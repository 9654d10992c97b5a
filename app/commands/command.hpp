// The one table of commands. It drives parsing, help, completion and the reference page.
#pragma once

#include "app/capture/json.hpp"
#include "app/commands/consent.hpp"
#include "app/commands/language/arguments.hpp"
#include "app/workspace/engine.hpp"

namespace gridscope {

enum class Effect {
  reads,    // leaves the workspace alone, and is not journalled
  views,    // changes cameras, selections or display settings only; not undone
  edits,    // changes anything else but the timeline; undoable
  writes,   // logs events, so it first returns to the present; undoable
  travels,  // seek, undo and redo
  runs,     // runs other commands, as one step of undo
};

struct Command {
  Usage usage;
  std::string summary;  // sentences: what it does, what flags mean, and what it replies
  Effect effect;
  // Returns the reply, an object or null. If it throws, the workspace is put back as it was.
  std::function<Json(Engine&, const Arguments&)> run;
  std::string topic;  // filled in by the table
};

class CommandTable {
 public:
  // The commands that follow are listed under this heading.
  void begin_topic(std::string topic) { topic_ = std::move(topic); }
  void add(Command command);
  const std::vector<Command>& all() const { return commands_; }

  struct Match {
    const Command& command;
    std::span<const std::string> rest;
  };
  // The command with the longest name that the words start with. Refuses, with a hint, if none.
  Match match(std::span<const std::string> words) const;

 private:
  std::vector<Command> commands_;
  std::map<std::string, std::size_t> positions_;
  std::string topic_;
};

}  // namespace gridscope
