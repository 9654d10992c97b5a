#include "app/files/atomic_file.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cstring>
#include <fstream>
#include <mutex>
#include <random>
#include <set>

#include "app/files/input_file.hpp"
#include "app/files/known_formats.hpp"
#include "gpu/core/error.hpp"
#include "gpu/core/text.hpp"

namespace gridscope {
namespace {

namespace fs = std::filesystem;

// A signal concerns the whole process, so this list does too.
struct LiveTemporaries {
  std::mutex mutex;
  std::set<fs::path> paths;

  static LiveTemporaries& get() {
    static LiveTemporaries all;
    return all;
  }
};

fs::path through_link(const fs::path& path) {
  std::error_code error;
  return fs::exists(path, error) ? fs::canonical(path) : path;
}

std::string hidden_name() { return fmt::format(".gridscope-{:08x}", std::random_device()()); }

[[noreturn]] void refuse_folder_of(const fs::path& path) {
  refuse("cannot write '{}': {}; choose a folder that exists and that you may write to",
         path.string(), std::strerror(errno));
}

// Where the group cannot be kept, its rights must not pass to another one.
void copy_permissions(const fs::path& from, const fs::path& to) {
  struct stat old{};
  if (stat(from.c_str(), &old) != 0) return;
  const bool has_group = chown(to.c_str(), old.st_uid, old.st_gid) == 0 ||
                         chown(to.c_str(), static_cast<uid_t>(-1), old.st_gid) == 0;
  chmod(to.c_str(), old.st_mode & (has_group ? 0777 : 0707));
}

}  // namespace

FileKind FileKind::starting_with(std::string name, std::string signature, std::size_t offset) {
  return {std::move(name),
          [signature = std::move(signature), offset](const fs::path&, std::string_view start) {
            return start.size() >= offset && start.substr(offset).starts_with(signature);
          }};
}

FileKind FileKind::text(std::string name, std::vector<std::string> extensions) {
  return {std::move(name),
          [extensions = std::move(extensions)](const fs::path& old, std::string_view start) {
            return is_text(start) && std::ranges::count(extensions, extension_of(old)) != 0;
          }};
}

void check_replaceable(const fs::path& path, const FileKind& kind) {
  std::error_code error;
  const fs::file_status old = fs::status(path, error);
  if (!fs::exists(old)) return;
  if (!fs::is_regular_file(old)) {
    refuse("cannot write '{}': it is a folder or a device; give a file's name", path.string());
  }
  // The permissions count for root too, whom the system would let through.
  using enum fs::perms;
  if ((old.permissions() & (owner_write | group_write | others_write)) == none ||
      access(path.c_str(), R_OK | W_OK) != 0) {
    refuse("cannot write '{}': it is read-only; choose another name, or `chmod u+rw` it",
           path.string());
  }
  const std::string start = InputFile(path).start(sniffed_bytes);
  if (start.empty() || kind.matches(path, start)) return;
  const KnownFormat* format = format_by_content(path, start);
  refuse(
      "cannot write '{}': that would replace {} with {}; choose another name, or delete it first",
      path.string(),
      format != nullptr ? fmt::format("a file of another kind ({})", format->name)
                        : "a file of another kind",
      kind.name);
}

Temporary::Temporary(const std::function<fs::path()>& create) {
  LiveTemporaries& live = LiveTemporaries::get();
  const std::scoped_lock lock(live.mutex);
  path_ = create();
  live.paths.insert(path_);
}

Temporary::~Temporary() {
  LiveTemporaries& live = LiveTemporaries::get();
  const std::scoped_lock lock(live.mutex);
  std::error_code moved_away;
  fs::remove_all(path_, moved_away);
  live.paths.erase(path_);
}

Temporary Temporary::file_for(const fs::path& target) {
  return Temporary([&] {
    const fs::path real = through_link(target);
    fs::path path = real.parent_path() / (hidden_name() + target.extension().string());
    const int file =
        open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, fs::exists(real) ? 0600 : 0666);
    if (file < 0) refuse_folder_of(target);
    close(file);
    copy_permissions(real, path);
    return path;
  });
}

Temporary Temporary::folder_in(const fs::path& parent) {
  return Temporary([&] {
    fs::path path = parent / hidden_name();
    if (mkdir(path.c_str(), 0700) != 0) refuse_folder_of(parent);
    return path;
  });
}

void Temporary::remove_all_for_good() {
  LiveTemporaries& live = LiveTemporaries::get();
  live.mutex.lock();
  for (const fs::path& path : live.paths) {
    // A folder may be getting files all the while.
    std::error_code error;
    for (int tries = 0; tries < 100 && fs::exists(path, error); ++tries)
      fs::remove_all(path, error);
  }
}

void move_into_place(const fs::path& from, const fs::path& to) {
  const fs::path real = through_link(to);
  copy_permissions(real, from);
  std::error_code error;
  fs::rename(from, real, error);
  if (error) refuse("cannot write '{}': {}", to.string(), error.message());
}

void write_atomically(const fs::path& path, const FileKind& kind,
                      const std::function<void(const fs::path& temporary)>& write) {
  check_replaceable(path, kind);
  const Temporary temporary = Temporary::file_for(path);
  write(temporary.path());
  check_replaceable(path, kind);  // that may have taken minutes
  move_into_place(temporary.path(), path);
}

void write_stream(const fs::path& path, const FileKind& kind,
                  const std::function<void(std::ostream&)>& write) {
  write_atomically(path, kind, [&](const fs::path& temporary) {
    std::ofstream out(temporary, std::ios::binary);
    write(out);
    out.close();
    if (!out) refuse("cannot write '{}': {}", path.string(), std::strerror(errno));
  });
}

void write_text_file(const fs::path& path, const FileKind& kind, std::string_view text) {
  write_stream(path, kind, [&](std::ostream& out) { out << text; });
}

}  // namespace gridscope
