#include "app/files/zip_archive.hpp"

#include <zip.h>

#include "app/files/input_file.hpp"
#include "gpu/core/error.hpp"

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

ByteReader entry_reader(const Archive& archive, const ZipArchive::Entry& entry) {
  zip_file_t* opened = zip_fopen_index(archive.get(), entry.index, 0);
  if (opened == nullptr) refuse_entry(archive);
  // The deleter keeps the archive alive for as long as the entry.
  const std::shared_ptr<zip_file_t> file(opened, [archive](zip_file_t* open) { zip_fclose(open); });
  return [file, left = entry.size_bytes](std::span<std::byte> into) mutable {
    bool whole = zip_fread(file.get(), into.data(), into.size()) == std::ssize(into);
    left -= std::ssize(into);
    // The checksum is compared by the read that finds the end.
    std::byte past_end{};
    if (whole && left == 0) whole = zip_fread(file.get(), &past_end, 1) == 0;
    if (!whole) refuse("its data is damaged ({}); write it again", zip_file_strerror(file.get()));
  };
}

void check_sizes(const zip_stat_t& entry, uint64_t archive_bytes) {
  const uint64_t ratio = entry.comp_method == ZIP_CM_STORE ? 1 : most_deflate_ratio;
  if (entry.comp_size > archive_bytes || entry.size > entry.comp_size * ratio) {
    refuse("member '{}': the archive lies about its size: {} bytes from {} stored, in a file of {}",
           entry.name, entry.size, entry.comp_size, archive_bytes);
  }
}

}  // namespace

ZipArchive::ZipArchive(const std::filesystem::path& path) {
  const int64_t archive_bytes = InputFile(path).size_bytes();
  archive_ = open_archive(path);
  for (int64_t index = 0; index < zip_get_num_entries(archive_.get(), 0); ++index) {
    zip_stat_t entry;
    if (zip_stat_index(archive_.get(), index, 0, &entry) != 0) refuse_entry(archive_);
    check_sizes(entry, archive_bytes);
    entries_.push_back({entry.name, entry.index, static_cast<int64_t>(entry.size)});
  }
}

std::function<ByteReader()> ZipArchive::opener(const Entry& entry) const {
  return [archive = archive_, entry] { return entry_reader(archive, entry); };
}

}  // namespace gridscope
