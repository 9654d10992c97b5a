// An array as it lies in a file: described and checked, but not yet read.
#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "gpu/core/layout.hpp"
#include "gpu/core/type.hpp"

namespace gridscope {

// Fills its argument with the next bytes of a source, or refuses.
using ByteReader = std::function<void(std::span<std::byte>)>;

// Bytes that are read from first to last, already decompressed and little-endian.
struct ByteSource {
  int64_t size_bytes = 0;
  int64_t unit_bytes = 1;  // each read takes a whole number of these: a record, an image's row
  std::function<ByteReader()> open;       // call it once
  std::optional<int64_t> offset_in_file;  // set if the file holds these very bytes in one run
};

struct StoredArray {
  std::string member;  // empty where the file is one array
  Type type;
  Layout layout;  // within `source`
  // The fields of a structured array share one source, as they share their records.
  std::shared_ptr<const ByteSource> source;
  bool is_image = false;
  std::vector<std::string> channels;  // of an image: "R", "G", "B"

  bool is_untyped = false;  // the file gives only an element's size, so `type` is bytes
  bool is_grid = false;     // the bytes are a NanoVDB buffer

  bool has_channels() const { return channels.size() > 1; }
};

struct SkippedMember {
  std::string member;
  std::string reason;
};

struct ArrayFile {
  bool has_members = false;
  bool is_raw = false;  // the user said what it holds, and all of the file is the source
  std::vector<StoredArray> arrays;
  std::vector<SkippedMember> skipped;
  std::vector<std::string> notes;  // where the values shown are not the file's own bytes
};

// Reads a file from `offset_bytes` on.
ByteReader file_reader(const std::filesystem::path& path, int64_t offset_bytes);

// For formats that have to be read in full before their shape is known.
std::shared_ptr<const ByteSource> source_of(std::vector<std::byte> bytes);

// The same bytes, with each scalar of `scalar_bytes` reversed.
ByteReader swapping_byte_order(ByteReader read, int64_t scalar_bytes);

// Two FP4 (E2M1) values in each byte, the low one first, as one E4M3 each, which holds them
// exactly.
std::shared_ptr<const ByteSource> widened_from_fp4(const ByteSource& packed);
inline constexpr const char* fp4_note = "FP4 is widened to float8_e4m3fn, a byte for each value";

// Reverses the bytes of each scalar of `scalar_bytes` in `bytes`.
void swap_byte_order(std::span<std::byte> bytes, int64_t scalar_bytes);

// [height, width, channels], or [height, width] with one channel. Reads take whole rows.
StoredArray stored_image(Scalar scalar, int64_t height, int64_t width,
                         std::vector<std::string> channels, std::function<ByteReader()> open);

// Adds the grid under its name, which gets a number where it is taken or empty. Without a source it
// is skipped, for that reason.
void add_stored_grid(ArrayFile& file, const std::string& name,
                     std::shared_ptr<const ByteSource> source, const std::string& reason = "");

// "Y", "Y A", "R G B" or "R G B A".
std::vector<std::string> usual_channels(int count);

// No deflate stream expands further, so a header that claims more is lying.
inline constexpr int64_t most_deflate_ratio = 1032;

}  // namespace gridscope
