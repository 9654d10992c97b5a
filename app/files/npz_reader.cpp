// NumPy's .npz: a zip archive of .npy files.
#include <zip.h>

#include "app/files/formats.hpp"
#include "app/files/input_file.hpp"
#include "gpu/core/error.hpp"
#include "gpu/core/text.hpp"

namespace gridscope {
namespace {

using Archive = std::shared_ptr<zip_t>;

// Assimp exports a zip_open and a zip_strerror of another library, so neither is called here.
Archive open_archive(const std::filesystem::path& path) {
  zip_error_t error;
  zip_error_init(&error);
  zip_source_t* source = zip_source_file_create(path.c_str(), 0, ZIP_LENGTH_TO_END, &error);
  zip_t* archive = source != nullptr ? zip_open_from_source(source, ZIP_RDONLY, &error) : nullptr;
  if (archive != nullptr) return {archive, zip_discard};
  zip_source_free(source);
  const std::string cause = zip_error_strerror(&error);
  zip_error_fini(&error);
  refuse("it is truncated or is not a zip archive ({}); write it again", cause);
}

[[noreturn]] void refuse_entry(const Archive& archive) {
  refuse("{}", zip_error_strerror(zip_get_error(archive.get())));
}

ByteReader entry_reader(const Archive& archive, const zip_stat_t& entry) {
  zip_file_t* opened = zip_fopen_index(archive.get(), entry.index, 0);
  if (opened == nullptr) refuse_entry(archive);
  // The deleter keeps the archive alive for as long as the entry.
  const std::shared_ptr<zip_file_t> file(opened, [archive](zip_file_t* open) { zip_fclose(open); });
  return [file, left = entry.size](std::span<std::byte> into) mutable {
    bool whole = zip_fread(file.get(), into.data(), into.size()) == std::ssize(into);
    left -= into.size();
    // The checksum is compared by the read that finds the end.
    std::byte past_end{};
    if (whole && left == 0) whole = zip_fread(file.get(), &past_end, 1) == 0;
    if (!whole) refuse("its data is damaged ({}); write it again", zip_file_strerror(file.get()));
  };
}

void check_sizes(const zip_stat_t& entry, uint64_t archive_bytes) {
  const uint64_t ratio = entry.comp_method == ZIP_CM_STORE ? 1 : most_deflate_ratio;
  if (entry.comp_size > archive_bytes || entry.size > entry.comp_size * ratio) {
    refuse("the archive lies about its size: {} bytes from {} stored, in a file of {}", entry.size,
           entry.comp_size, archive_bytes);
  }
}

std::string joined(const std::string& outer, const std::string& inner) {
  return inner.empty() ? outer : fmt::format("{}.{}", outer, inner);
}

void append_entry(ArrayFile& file, const Archive& archive, const zip_stat_t& entry) {
  std::string name = entry.name;
  name.resize(name.size() - std::string_view(".npy").size());
  ArrayFile inner = describe_npy_stream([=] { return entry_reader(archive, entry); },
                                        static_cast<int64_t>(entry.size));
  for (StoredArray& array : inner.arrays) {
    array.member = joined(name, array.member);
    file.arrays.push_back(std::move(array));
  }
  for (const SkippedMember& skipped : inner.skipped) {
    file.skipped.push_back({joined(name, skipped.member), skipped.reason});
  }
}

}  // namespace

ArrayFile describe_npz(const std::filesystem::path& path) {
  const int64_t archive_bytes = InputFile(path).size_bytes();
  const Archive archive = open_archive(path);
  ArrayFile file{.has_members = true};
  for (int64_t index = 0; index < zip_get_num_entries(archive.get(), 0); ++index) {
    zip_stat_t entry;
    if (zip_stat_index(archive.get(), index, 0, &entry) != 0) refuse_entry(archive);
    if (!lower_case(entry.name).ends_with(".npy")) {
      file.skipped.push_back({entry.name, "a file that is not a .npy"});
      continue;
    }
    try {
      check_sizes(entry, archive_bytes);
      append_entry(file, archive, entry);
    } catch (const Error& error) {
      refuse("member '{}': {}", entry.name, error.what());
    }
  }
  return file;
}

}  // namespace gridscope
