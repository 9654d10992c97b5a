// Reads a script line by line, as editors on any system save it.
#pragma once

#include <filesystem>
#include <istream>
#include <memory>
#include <optional>
#include <string>

namespace gridscope {

inline constexpr std::size_t max_line_bytes = 64 << 20;

class Script {
 public:
  explicit Script(const std::filesystem::path& path);  // refuses a file that cannot be read
  Script(std::istream& stream, std::string name) : stream_(&stream), name_(std::move(name)) {}

  // Nothing at the end. It never reads ahead, so a pipe can drive it. After it has refused a
  // stream that is not text, it is at the end.
  std::optional<std::string> next_line();

  std::string place() const { return name_ + ':' + std::to_string(line_number_); }
  const std::filesystem::path& folder() const { return folder_; }

 private:
  std::unique_ptr<std::istream> file_;
  std::istream* stream_;
  std::string name_;
  std::filesystem::path folder_;
  int64_t line_number_ = 0;
};

}  // namespace gridscope
