// Reads .nvdb files: segments of grids, each plain or packed by zlib or Blosc; or bare buffers.
#include <blosc.h>
#include <zlib.h>

#include "app/files/formats.hpp"
#include "app/files/input_file.hpp"
#include "gpu/core/error.hpp"
#include "gpu/core/text.hpp"
#include "gpu/grid/vdb_format.hpp"

namespace gridscope {
namespace {

enum class Codec : uint16_t { none, zip, blosc };

struct SegmentHeader {
  std::array<char, 8> magic;
  uint32_t version;
  uint16_t grid_count;
  Codec codec;
};

// Its name follows it.
struct GridRecord {
  uint64_t grid_bytes;
  uint64_t stored_bytes;
  std::array<uint64_t, 2> name_hash_and_voxels;
  uint32_t value_type;
  uint32_t grid_class;
  std::array<double, 12> bounds_and_voxel_size;
  uint32_t name_bytes;
  std::array<uint32_t, 9> counts_and_version;
};
static_assert(sizeof(SegmentHeader) == 16 && sizeof(GridRecord) == 176);

void check_within(const InputFile& file, int64_t offset_bytes, uint64_t size_bytes,
                  std::string_view what) {
  if (size_bytes <= static_cast<uint64_t>(file.size_bytes() - offset_bytes)) return;
  refuse(
      "it is cut short: {} takes {} bytes from byte {}, and the file has {}; write or copy it "
      "again",
      what, size_bytes, format_count(offset_bytes), format_count(file.size_bytes()));
}

template <class T>
T take_record(const InputFile& file, int64_t& offset_bytes, std::string_view what) {
  check_within(file, offset_bytes, sizeof(T), what);
  T value;
  file.read(std::exchange(offset_bytes, offset_bytes + sizeof(T)),
            std::as_writable_bytes(std::span(&value, 1)));
  return value;
}

// A size, and then one stream.
class Inflater {
 public:
  Inflater(const std::filesystem::path& path, ByteRange range)
      : file_(path), left_{range.begin + 8, range.end} {
    if (inflateInit(&stream_) != Z_OK) throw std::bad_alloc();
  }
  Inflater(const Inflater&) = delete;
  Inflater& operator=(const Inflater&) = delete;
  ~Inflater() { inflateEnd(&stream_); }

  void read(std::span<std::byte> to) {
    constexpr int64_t step_bytes = 1 << 20;
    while (!to.empty()) {
      if (stream_.avail_in == 0) {
        packed_.resize(std::clamp<int64_t>(left_.size(), 0, step_bytes));
        file_.read(std::exchange(left_.begin, left_.begin + std::ssize(packed_)), packed_);
        stream_.next_in = reinterpret_cast<Bytef*>(packed_.data());
        stream_.avail_in = packed_.size();
      }
      const uInt wanted = std::min<std::size_t>(to.size(), 1 << 30);
      stream_.next_out = reinterpret_cast<Bytef*>(to.data());
      stream_.avail_out = wanted;
      const int result = inflate(&stream_, Z_NO_FLUSH);
      to = to.subspan(wanted - stream_.avail_out);
      if (result != Z_OK && !(result == Z_STREAM_END && to.empty()))
        refuse("its zip data is damaged, or holds less than the header says; write the file again");
    }
  }

 private:
  InputFile file_;
  ByteRange left_;
  z_stream stream_{};
  std::vector<std::byte> packed_;
};

// Pieces of up to 1 GiB, each after its packed size. Each says how much it holds.
std::vector<ByteRange> blosc_pieces(const InputFile& file, ByteRange range, int64_t grid_bytes) {
  std::vector<ByteRange> pieces;
  int64_t held_bytes = 0;
  for (int64_t at = range.begin; at < range.end; at = pieces.back().end) {
    const auto size_bytes = take_record<uint64_t>(file, at, "a piece's size");
    check_within(file, at, size_bytes, "a piece of Blosc data");
    pieces.push_back({at, at + static_cast<int64_t>(size_bytes)});
    held_bytes += take_record<std::array<uint32_t, 4>>(file, at, "a piece's header")[1];
  }
  if (held_bytes != grid_bytes)
    refuse("its header gives a grid {} bytes, and its Blosc data holds {}; write the file again",
           format_count(grid_bytes), format_count(held_bytes));
  return pieces;
}

ByteReader blosc_reader(const std::filesystem::path& path, std::vector<ByteRange> pieces) {
  std::ranges::reverse(pieces);
  return [file = std::make_shared<InputFile>(path), pieces, plain = std::vector<std::byte>(),
          taken = std::size_t{0}](std::span<std::byte> to) mutable {
    while (!to.empty()) {
      if (taken == plain.size()) {
        std::vector<std::byte> packed(pieces.empty() ? 0 : pieces.back().size());
        std::size_t size_bytes = 0;
        if (!pieces.empty()) {
          file->read(pieces.back().begin, packed);
          pieces.pop_back();
        }
        plain.resize(blosc_cbuffer_validate(packed.data(), packed.size(), &size_bytes) == 0
                         ? size_bytes
                         : 0);
        if (plain.empty() ||
            std::cmp_not_equal(blosc_decompress_ctx(packed.data(), plain.data(), plain.size(), 1),
                               plain.size()))
          refuse("its Blosc data is damaged; write the file again");
        taken = 0;
      }
      const std::size_t count = std::min(to.size(), plain.size() - taken);
      std::memcpy(to.data(), &plain[std::exchange(taken, taken + count)], count);
      to = to.subspan(count);
    }
  };
}

void add_nanovdb_grid(ArrayFile& listed, const std::filesystem::path& path, const InputFile& file,
                      const std::string& name, const GridRecord& record, Codec codec,
                      int64_t offset_bytes) {
  check_within(file, offset_bytes, record.stored_bytes, fmt::format("the grid '{}'", name));
  const ByteRange range{offset_bytes, offset_bytes + static_cast<int64_t>(record.stored_bytes)};
  const uint64_t most_bytes = record.stored_bytes * (codec == Codec::none ? 1 : most_deflate_ratio);
  if (record.grid_bytes < vdb::headers_bytes || record.grid_bytes > most_bytes) {
    refuse(
        "its header gives the grid '{}' {} bytes, which the {} in the file cannot hold; write it "
        "again",
        name, record.grid_bytes, format_count(range.size()));
  }
  if (!vdb::kind_of(record.value_type) || record.grid_class == 4 || record.grid_class == 5)
    return add_stored_grid(
        listed, name, nullptr,
        record.value_type < vdb::value_kinds.size()
            ? "points, which gridscope does not show"
            : fmt::format("NanoVDB's type {}, which gridscope does not know", record.value_type));
  ByteSource source{static_cast<int64_t>(record.grid_bytes)};
  if (codec == Codec::none) {
    source.open = [path, offset_bytes] { return file_reader(path, offset_bytes); };
    source.offset_in_file = offset_bytes;
  } else if (codec == Codec::zip) {
    source.open = [path, range] {
      return std::bind_front(&Inflater::read, std::make_shared<Inflater>(path, range));
    };
  } else {
    source.open = [path, pieces = blosc_pieces(file, range, source.size_bytes)] {
      return blosc_reader(path, pieces);
    };
  }
  add_stored_grid(listed, name, std::make_shared<ByteSource>(std::move(source)));
}

// Returns where the next starts.
int64_t add_segment(ArrayFile& listed, const std::filesystem::path& path, const InputFile& file,
                    int64_t start) {
  int64_t at = start;
  const auto header = take_record<SegmentHeader>(file, at, "a header");
  const std::string_view magic(header.magic.data(), header.magic.size());
  if (!magic.starts_with("NanoVDB"))
    refuse("byte {} should start with the letters NanoVDB; it is damaged, or of another kind",
           format_count(start));
  // A bare buffer has a checksum where a file has its version.
  if (vdb::GridHeader bare{}; file.size_bytes() - start >= vdb::headers_bytes) {
    file.read(start, std::as_writable_bytes(std::span(&bare, 1)));
    if (bare.is_known() && (magic.back() == '1' || header.version >> 21 != vdb::major_version)) {
      add_nanovdb_grid(listed, path, file, {bare.name.begin(), std::ranges::find(bare.name, '\0')},
                       {bare.size_bytes, bare.size_bytes, {}, bare.value_type, bare.grid_class},
                       Codec::none, start);
      return start + static_cast<int64_t>(bare.size_bytes);
    }
  }
  if (header.version >> 21 != vdb::major_version || header.codec > Codec::blosc) {
    refuse(
        "it has version {} and codec {}, and gridscope reads version {} with codecs 0 to 2; "
        "convert it with nanovdb_convert",
        header.version >> 21, static_cast<int>(header.codec), vdb::major_version);
  }
  std::vector<std::pair<GridRecord, std::string>> grids;
  for (int i = 0; i < header.grid_count; ++i) {
    const auto record = take_record<GridRecord>(file, at, "a grid's record");
    check_within(file, at, record.name_bytes, "a grid's name");
    std::string name(std::min(record.name_bytes, 256U), '\0');
    file.read(std::exchange(at, at + record.name_bytes), std::as_writable_bytes(std::span(name)));
    grids.emplace_back(record, name.substr(0, name.find('\0')));
  }
  for (const auto& [record, name] : grids) {
    add_nanovdb_grid(listed, path, file, name, record, header.codec, at);
    at += static_cast<int64_t>(record.stored_bytes);
  }
  return at;
}

}  // namespace

ArrayFile describe_nanovdb(const std::filesystem::path& path) {
  const InputFile file(path);
  ArrayFile listed;
  for (int64_t at = 0; at < file.size_bytes();) at = add_segment(listed, path, file, at);
  return listed;
}

}  // namespace gridscope
