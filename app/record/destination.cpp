#include "app/record/destination.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include "app/capture/capture_writer.hpp"
#include "app/record/spool.hpp"
#include "gpu/record/rank.hpp"

namespace gridscope::record {
namespace {

namespace fs = std::filesystem;

fs::path tagged(const fs::path& output, const std::string& tag) {
  return fs::path(output).replace_extension(tag + output.extension().string());
}

fs::path folder_of(const fs::path& path) { return fs::absolute(path).parent_path(); }

// Another recorder's link gives way. The file that it led to is that recorder's, and stays.
void remove_stand_in(const fs::path& path) {
  std::error_code ignored;
  if (is_stand_in(path)) fs::remove(path, ignored);
}

// Returns where it went; an empty path if another rank was quicker.
fs::path set_aside(const fs::path& capture, bool may_replace) {
  fs::path aside = capture.string() + ".old";
  std::error_code error;
  try {
    check_replaceable(aside, capture_kind());
  } catch (const Error&) {
    may_replace = false;
  }
  if (!may_replace && fs::exists(aside, error)) aside += std::to_string(getpid());
  fs::rename(capture, aside, error);
  return error ? fs::path() : aside;
}

// Where the file system has no locks, only two processes that end in the same moment can collide.
class FolderLock {
 public:
  // Ranks have names of their own, and thousands of them must not wait for each other.
  FolderLock(const fs::path& folder, const std::string& rank)
      : descriptor_(open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC)) {
    if (rank.empty()) flock(descriptor_, LOCK_EX);
  }
  FolderLock(const FolderLock&) = delete;
  FolderLock& operator=(const FolderLock&) = delete;
  ~FolderLock() { close(descriptor_); }

 private:
  int descriptor_;
};

}  // namespace

Destination::Destination(fs::path output) : output_(std::move(output)) {
  if (!is_stand_in(output_)) check_replaceable(output_, capture_kind());
  if (const std::string rank = rank_from_environment(); !rank.empty()) {
    check_replaceable(tagged(output_, "rank" + rank), capture_kind());
  }
  std::error_code error;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder_of(output_), error)) {
    const fs::path name = entry.path().filename();
    if (name.string().starts_with(output_.stem().string()))
      earlier_[name] = entry.last_write_time(error);
  }
}

bool Destination::is_of_this_run(const fs::path& path) const {
  std::error_code missing;
  const fs::file_time_type written = fs::last_write_time(path, missing);
  const auto found = earlier_.find(path.filename());
  return !missing && (found == earlier_.end() || found->second != written);
}

Destination::~Destination() {
  while (!stand_ins_.empty()) withdraw(std::string(stand_ins_.begin()->first));
}

fs::path Destination::path_for(const std::string& rank) const {
  const bool has_rank = !rank.empty() && rank.find_first_not_of("0123456789") == std::string::npos;
  return has_rank ? tagged(output_, "rank" + rank) : output_;
}

void Destination::stand_in(const std::string& rank, const fs::path& growing) {
  const auto [entry, is_new] = stand_ins_.try_emplace(rank);
  const fs::path path = path_for(rank);
  std::error_code error;
  if (!is_new) return;
  const FolderLock lock(folder_of(output_), rank);
  remove_stand_in(path);
  if (is_of_this_run(path)) return;
  if (fs::exists(path, error)) {
    try {
      check_replaceable(path, capture_kind());
    } catch (const Error&) {
      return;  // saving will say so
    }
    entry->second.older = set_aside(path, false);
  }
  entry->second.link = fs::proximate(growing, folder_of(path), error);
  fs::create_symlink(entry->second.link, path, error);
}

void Destination::withdraw(const std::string& rank) {
  const auto entry = stand_ins_.extract(rank);
  if (!entry) return;
  std::error_code error;
  const fs::path path = path_for(rank);
  const FolderLock lock(folder_of(output_), rank);
  if (fs::read_symlink(path, error) == entry.mapped().link) remove_stand_in(path);
  if (!entry.mapped().older.empty() && !fs::exists(path, error))
    fs::rename(entry.mapped().older, path, error);
}

void Destination::claim(const std::string& rank, int64_t process,
                        const std::function<void(const fs::path&)>& write) {
  const FolderLock lock(folder_of(output_), rank);
  remove_stand_in(path_for(rank));
  fs::path path = path_for(rank);
  for (int again = 0; is_of_this_run(path); ++again) {
    path = tagged(output_, fmt::format("pid{}{}", process, std::string(again, '+')));
  }
  used_output_ = used_output_ || path == output_;
  write(path);
  earlier_.erase(path.filename());
}

fs::path Destination::set_stale_aside() const {
  std::error_code error;
  if (used_output_ || !fs::is_regular_file(output_, error) || is_of_this_run(output_)) return {};
  return set_aside(output_, true);
}

}  // namespace gridscope::record
