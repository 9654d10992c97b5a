// Decides whether a command may write a file, by whose words it is: the user's, a script's or a
// lesson's. It is a part of the engine, so that it holds for every interpreter on it.
#pragma once

#include <condition_variable>
#include <filesystem>
#include <mutex>
#include <optional>

#include "app/commands/language/arguments.hpp"
#include "app/workspace/engine.hpp"

namespace gridscope {

class Consent {
 public:
  enum class Author { script, lesson };
  enum class Answer { no, this_file, every_file };
  struct Question {
    std::filesystem::path script;
    std::filesystem::path file;
    bool replaces = false;
  };

  // While it lives, commands come from this file. What a lesson runs is the lesson's too.
  class Scope {
   public:
    Scope(Engine& engine, Author author, std::filesystem::path source);
    Scope(const Scope&) = delete;
    Scope& operator=(const Scope&) = delete;
    ~Scope();

   private:
    Consent& consent_;
  };

  // With a window, a script may be somebody else's, and there is a person to ask.
  void ask_for_scripts() { asks_ = true; }
  bool is_in_lesson() const;
  // Refuses in a lesson. In a script it may wait for an answer, and refuse then.
  void require(const std::filesystem::path& file, const Progress& progress);

  // These two are for the window's thread.
  std::optional<Question> question() const;
  void answer(Answer answer);

 private:
  Answer ask(Question question, const Progress& progress);

  std::vector<std::pair<Author, std::filesystem::path>> sources_;  // outermost first
  bool asks_ = false;
  bool has_every_file_ = false;  // until the outermost script ends
  mutable std::mutex mutex_;
  std::condition_variable answered_;
  std::optional<Question> question_;
  std::optional<Answer> answer_;
};

// Every command that writes a file gets its path from here.
std::filesystem::path output_path(Engine& engine, const Arguments& arguments,
                                  std::string_view name);

}  // namespace gridscope
