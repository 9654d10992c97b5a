#include "app/record/destination.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include "app/capture/capture_writer.hpp"
#include "gpu/record/rank.hpp"

namespace gridscope::record {
namespace {

namespace fs = std::filesystem;

fs::path tagged(const fs::path& output, const std::string& tag) {
  return fs::path(output).replace_extension(tag + output.extension().string());
}

fs::path folder_of(const fs::path& path) { return fs::absolute(path).parent_path(); }

// Where the file system has no locks, only two processes that end in the same moment can collide.
class FolderLock {
 public:
  explicit FolderLock(const fs::path& folder)
      : descriptor_(open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC)) {
    flock(descriptor_, LOCK_EX);
  }
  FolderLock(const FolderLock&) = delete;
  FolderLock& operator=(const FolderLock&) = delete;
  ~FolderLock() { close(descriptor_); }

 private:
  int descriptor_;
};

}  // namespace

Destination::Destination(fs::path output) : output_(std::move(output)) {
  check_replaceable(output_, capture_kind());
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

void Destination::claim(const std::string& rank, int64_t process,
                        const std::function<void(const fs::path&)>& write) {
  // Ranks have names of their own, and thousands of them must not wait for each other.
  std::optional<FolderLock> lock;
  if (rank.empty()) lock.emplace(folder_of(output_));
  const bool has_rank = !rank.empty() && rank.find_first_not_of("0123456789") == std::string::npos;
  fs::path path = has_rank ? tagged(output_, "rank" + rank) : output_;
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
  fs::path aside = output_.string() + ".old";
  try {
    check_replaceable(aside, capture_kind());
  } catch (const Error&) {
    aside += std::to_string(getpid());
  }
  fs::rename(output_, aside, error);  // another rank may have been quicker
  return error ? fs::path() : aside;
}

}  // namespace gridscope::record
