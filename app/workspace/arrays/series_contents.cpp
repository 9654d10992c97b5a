#include "app/workspace/arrays/series_contents.hpp"

#include "app/files/input_file.hpp"
#include "app/workspace/arrays/file_contents.hpp"
#include "gpu/array/gaps.hpp"
#include "gpu/core/error.hpp"

namespace gridscope {

// For files that are packed, and so are read from their start. It keeps the last.
struct SeriesMember::Decoder {
  std::string member;
  FileReading reading;
  std::mutex mutex;
  std::filesystem::path path;
  std::vector<std::byte> bytes;

  void read(const std::filesystem::path& wanted, int64_t offset_bytes, std::span<std::byte> to) {
    const std::scoped_lock lock(mutex);
    if (path != wanted) {
      path.clear();
      bytes.clear();
      for (const StoredArray& stored : describe_array_file(wanted, reading).arrays) {
        if (stored.member != member) continue;
        bytes.resize(stored.source->size_bytes);
        naming_file(wanted, [&] { stored.source->open()(bytes); });
      }
      path = wanted;
    }
    if (offset_bytes + std::ssize(to) > std::ssize(bytes))
      refuse("'{}' has changed; open the series again", wanted.string());
    std::memcpy(to.data(), &bytes[offset_bytes], to.size());
  }
};

struct SeriesMember::File {
  std::filesystem::path path;
  std::filesystem::file_time_type modified;
  int64_t size_bytes = 0;
  std::optional<int64_t> offset_in_file;
  std::shared_ptr<Decoder> decoder;

  void read(int64_t offset_bytes, std::span<std::byte> to) const {
    if (std::error_code missing; last_write_time(path, missing) != modified) {
      refuse("'{}' has changed or gone, and a series is read only as it is needed; open it again",
             path.string());
    }
    const auto own = to.first(std::min(std::ssize(to), size_bytes - offset_bytes));
    std::ranges::fill(to.subspan(own.size()), std::byte{unwritten_byte});
    if (offset_in_file) return InputFile(path).read(*offset_in_file + offset_bytes, own);
    decoder->read(path, offset_bytes, own);
  }
};

SeriesMember::SeriesMember(std::string member, FileReading reading)
    : decoder_(std::make_shared<Decoder>(std::move(member), std::move(reading))) {}

std::shared_ptr<Contents> SeriesMember::contents_of(const std::filesystem::path& path,
                                                    int64_t size_bytes,
                                                    std::optional<int64_t> offset_in_file,
                                                    int64_t allocation_bytes) const {
  std::error_code missing;  // reading it will say so
  const auto file = std::make_shared<const File>(path, last_write_time(path, missing), size_bytes,
                                                 offset_in_file, decoder_);
  return contents_on_demand(std::bind_front(&File::read, file), size_bytes, allocation_bytes);
}

}  // namespace gridscope
