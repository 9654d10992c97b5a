// The two containers that torch.save has written: a zip archive, and before it a row of pickles.
#include <map>

#include "app/files/formats.hpp"
#include "app/files/input_file.hpp"
#include "app/files/torch_tensors.hpp"
#include "app/files/zip_archive.hpp"
#include "gpu/core/error.hpp"
#include "gpu/core/text.hpp"

namespace gridscope {
namespace {

constexpr int64_t max_pickle_bytes = int64_t{1} << 30;

// Hands out a stream's bytes a few at a time.
class PickleStream {
 public:
  PickleStream(ByteReader read, int64_t size_bytes)
      : read_(std::move(read)), unread_bytes_(size_bytes) {}

  int64_t position() const { return position_; }
  Pickle next_pickle() {
    return Pickle([this](uint64_t count) { return take(count); });
  }

  std::string take(uint64_t count) {
    constexpr uint64_t least_read = 64 << 10;
    if (const uint64_t held = buffer_.size() - used_; count > held) {
      if (std::cmp_greater(count - held, unread_bytes_))
        refuse("it is truncated inside its pickle; save it again");
      if (std::cmp_greater(count, max_pickle_bytes - position_)) {
        refuse("its pickle is over {}; save the tensors alone", format_bytes(max_pickle_bytes));
      }
      const auto more = std::min<uint64_t>(std::max(count - held, least_read), unread_bytes_);
      buffer_.erase(0, std::exchange(used_, 0));
      buffer_.resize(held + more);
      read_(std::as_writable_bytes(std::span(buffer_).subspan(held)));
      unread_bytes_ -= static_cast<int64_t>(more);
    }
    position_ += static_cast<int64_t>(count);
    return buffer_.substr(std::exchange(used_, used_ + count), count);
  }

 private:
  ByteReader read_;
  int64_t unread_bytes_;
  int64_t position_ = 0;
  std::string buffer_;
  std::size_t used_ = 0;
};

[[noreturn]] void refuse_storage(const std::string& key) {
  refuse("it lacks the bytes of storage '{}'; save it again", key);
}

}  // namespace

ArrayFile describe_torch(const ZipArchive& archive, const std::string& folder) {
  std::map<std::string, const ZipArchive::Entry*> entries;
  for (const ZipArchive::Entry& entry : archive.entries()) entries[entry.name] = &entry;
  const auto stream_of = [&](const ZipArchive::Entry& entry) {
    return PickleStream(archive.opener(entry)(), entry.size_bytes);
  };
  const auto order = entries.find(folder + "byteorder");
  const bool is_big_endian = order != entries.end() && order->second->size_bytes == 3 &&
                             stream_of(*order->second).take(3) == "big";
  const Pickle pickle = stream_of(*entries.at(folder + "data.pkl")).next_pickle();
  return tensors_in(pickle.root(), is_big_endian, [&](const TorchStorage& storage) {
    const auto found = entries.find(folder + "data/" + storage.key);
    if (found == entries.end()) refuse_storage(storage.key);
    return ByteSource{found->second->size_bytes, 1, archive.opener(*found->second)};
  });
}

// Five pickles: a magic number, a version, facts about the machine, the object, and the keys of the
// storages. Then each storage, after its count of elements. All are little-endian.
ArrayFile describe_legacy_torch(const std::filesystem::path& path) {
  const InputFile input(path);
  if (input.start(32).find(legacy_torch_signature) == std::string::npos) {
    refuse(
        "torch.save did not write it; if it is another pickle, write its arrays with numpy.savez");
  }
  PickleStream stream(file_reader(path, 0), input.size_bytes());
  for (int skipped = 0; skipped < 3; ++skipped) stream.next_pickle();
  const Pickle object = stream.next_pickle();
  const Pickle keys = stream.next_pickle();

  std::map<std::string, int64_t> sizes_bytes;
  for (const PickledValue& value : object.all()) {
    if (const auto storage = TorchStorage::of(value)) {
      sizes_bytes[storage->key] =
          checked_multiply(storage->count, storage->item_bytes, "a storage");
    }
  }
  std::map<std::string, ByteRange> places;
  int64_t end = stream.position();
  for (const PickledValue* key : keys.root().items) {
    const auto size = sizes_bytes.find(key->text);
    if (size == sizes_bytes.end()) refuse_storage(key->text);
    if (size->second > input.size_bytes() - end - 8)
      refuse("it is truncated inside storage '{}'; save it again", key->text);
    places[key->text] = {end + 8, end + 8 + size->second};
    end += 8 + size->second;
  }
  return tensors_in(object.root(), false, [&](const TorchStorage& storage) {
    const auto found = places.find(storage.key);
    if (found == places.end()) refuse_storage(storage.key);
    return ByteSource{found->second.size(), 1,
                      [path, start = found->second.begin] { return file_reader(path, start); },
                      found->second.begin};
  });
}

}  // namespace gridscope
