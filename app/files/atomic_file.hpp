// Replaces a file all at once, and only with one of its own kind, so that neither a failed write
// nor a mistyped name destroys anything.
#pragma once

#include <filesystem>
#include <functional>
#include <iosfwd>
#include <vector>

namespace gridscope {

// What a writer makes, and how it knows an old file to be of that kind. An empty file always is.
struct FileKind {
  std::string name;  // "a PNG"
  // `start` holds the first few KiB.
  std::function<bool(const std::filesystem::path& old, std::string_view start)> matches;

  static FileKind starting_with(std::string name, std::string signature, std::size_t offset = 0);
  // Text that is named with one of these extensions.
  static FileKind text(std::string name, std::vector<std::string> extensions);
};

// Refuses if something is at `path` that is read-only, or is not a file of this kind.
void check_replaceable(const std::filesystem::path& path, const FileKind& kind);

// A hidden file or folder that goes when this does, unless it has been moved.
class Temporary {
 public:
  // Empty, beside `target`, with its extension; and with its owner and permissions if it exists.
  static Temporary file_for(const std::filesystem::path& target);
  static Temporary folder_in(const std::filesystem::path& parent);
  Temporary(const Temporary&) = delete;
  Temporary& operator=(const Temporary&) = delete;
  ~Temporary();

  const std::filesystem::path& path() const { return path_; }

  // For a process that a signal is about to end. No temporary can be made after it.
  static void remove_all_for_good();

 private:
  explicit Temporary(const std::function<std::filesystem::path()>& create);
  std::filesystem::path path_;
};

// Renames `from` to `to`, through a symbolic link there, and keeps the old file's permissions.
void move_into_place(const std::filesystem::path& from, const std::filesystem::path& to);

// `write` fills a Temporary, which then becomes `path`. If it throws, nothing is left of it.
void write_atomically(const std::filesystem::path& path, const FileKind& kind,
                      const std::function<void(const std::filesystem::path& temporary)>& write);
void write_stream(const std::filesystem::path& path, const FileKind& kind,
                  const std::function<void(std::ostream&)>& write);
void write_text_file(const std::filesystem::path& path, const FileKind& kind,
                     std::string_view text);

}  // namespace gridscope
