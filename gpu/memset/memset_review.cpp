#include "gpu/memset/memset_review.hpp"

#include "gpu/core/error.hpp"
#include "gpu/core/text.hpp"
#include "gpu/memset/memset_value.hpp"

namespace gridscope {
namespace {

// The arguments that fill exactly the array, in elements of the given size where they divide a row.
std::string exact_fill(const Target& target, int64_t element_bytes) {
  const Rows rows = target.rows();
  if (rows.width_bytes % element_bytes != 0) element_bytes = 1;
  std::string row =
      fmt::format("width {} at element size {}", rows.width_bytes / element_bytes, element_bytes);
  if (rows.count == 1) return row;
  return fmt::format("{}, height {} and pitch {}", row, rows.count, rows.pitch_bytes);
}

Finding finding(const char* kind, Severity severity, const Target& target, int64_t byte,
                std::string message) {
  return {kind, severity, std::move(message), target.name, byte};
}

std::optional<Finding> value_too_wide(const Memset& memset, const Target& target) {
  if (!memset.is_too_wide()) return std::nullopt;
  const uint32_t low = memset.masked_value();
  const std::string effect =
      memset.call == MemsetCall::node
          ? fmt::format(
                "A card does not mask it: the high bits leak into some bytes. The CPU back "
                "end writes 0x{:X}, so hardware may differ",
                low)
          : fmt::format("{} keeps only 0x{:X}", name_of(memset.call), low);
  return finding(
      "value-too-wide", Severity::warning, target, memset.offset_bytes,
      fmt::format("The value 0x{:X} ({}) does not fit a {}-byte element. {}. Give 0x{:X}, "
                  "or use element size {}.",
                  memset.value, memset.value, memset.element_bytes, effect, low,
                  memset.value > UINT16_MAX ? 4 : 2));
}

// The first scalar, wider than the memset's element, that its first row fills whole. Strided
// memsets that build a wide value a part at a time fill none.
std::optional<Scalar> wider_scalar_filled(const Memset& memset, const Target& target) {
  const Footprint footprint = memset.footprint();
  const ByteRange row =
      footprint.size_bytes() == footprint.span().size() ? footprint.span() : footprint.row(0);
  const ElementLocator locator(target.array.layout);
  // The row may start inside an element or in padding, so its last byte is tried too.
  const int64_t size_bytes = target.array.type.size_bytes();
  const int64_t first = std::max(row.begin, target.array.layout.span().begin);
  for (const int64_t byte : {first, first + size_bytes, row.end - 1}) {
    const ElementLocator::Hit hit = locator.locate(byte);
    if (hit.flat < 0) continue;
    for (const Lane lane : target.array.type.lanes()) {
      const int64_t begin = byte - hit.byte_in_element + lane.offset_bytes;
      const int size = size_of(lane.scalar);
      if (size > memset.element_bytes && begin >= row.begin && begin + size <= row.end) {
        return lane.scalar;
      }
    }
  }
  return std::nullopt;
}

std::optional<Finding> byte_pattern(const Memset& memset, const Target& target) {
  const uint64_t word = filled_value(memset, Scalar::u32).bits;
  if (word == 0 || word == UINT32_MAX) return std::nullopt;
  const auto scalar = wider_scalar_filled(memset, target);
  if (!scalar) return std::nullopt;
  const int size = size_of(*scalar);
  const Number filled = filled_value(memset, *scalar);
  const std::string fix =
      size == 8 ? "Set the low and high words with two memsets of width 1 and pitch 8"
                : fmt::format("Use element size {} and the whole value{}", size,
                              *scalar == Scalar::f32 ? ", such as 1.0f (0x3F800000)" : "");
  return finding(
      "byte-pattern", Severity::warning, target, memset.offset_bytes,
      fmt::format("The {}-byte pattern 0x{:X} is repeated through each {}-byte {} of {}, "
                  "which becomes 0x{:0{}X} = {}. {}.",
                  memset.element_bytes, memset.masked_value(), size, name_of(*scalar), target.name,
                  filled.bits, 2 * size, filled.text(), fix));
}

// The width is a count of the array's elements or scalars, but the memset's elements are narrower.
std::optional<Finding> partial_fill(const Memset& memset, const Target& target) {
  const Type& type = target.array.type;
  const Rows rows = target.rows();
  const Footprint footprint = memset.footprint();
  const int64_t from_start = memset.offset_bytes - target.array.layout.span().begin;
  if (rows.width_bytes == 0 || from_start < 0 || from_start % rows.pitch_bytes != 0) return {};

  // A column of whole scalars is a fair thing to set, whatever its width.
  if (memset.element_bytes >= (type.is_struct() ? 2 : size_of(type.scalar()))) return {};

  const bool flat = footprint.size_bytes() == footprint.span().size();
  const bool by_row = memset.height == 1 || memset.pitch_bytes == rows.pitch_bytes;
  const int64_t scalars = type.is_struct() ? 1 : type.lane_count();
  for (const int64_t per_element : {int64_t{1}, scalars}) {
    const int64_t unit_bytes = type.size_bytes() / per_element;
    const int64_t in_row = rows.elements * per_element;
    const int64_t in_array = in_row * rows.count;
    const bool row_count = by_row && memset.width == in_row;
    // Exactly one row is a fair thing to set too, even where its bytes equal that count.
    const bool array_count = flat && footprint.size_bytes() != rows.width_bytes &&
                             from_start == 0 && memset.width * memset.height == in_array;
    const int64_t count = row_count ? in_row : in_array;
    if ((!row_count && !array_count) || count == 1 || unit_bytes <= memset.element_bytes) continue;
    return finding(
        "partial-fill", Severity::warning, target,
        memset.offset_bytes + count * memset.element_bytes,
        fmt::format("{} {} holds {} values of {} bytes, but a width of {} at element size {} sets "
                    "only {} of their {} bytes. To fill {}, use {}.",
                    row_count && rows.count > 1 ? "A row of" : "The array", target.name, count,
                    unit_bytes, count, memset.element_bytes, count * memset.element_bytes,
                    count * unit_bytes, target.name, exact_fill(target, memset.element_bytes)));
  }
  return std::nullopt;
}

std::optional<Finding> overrun(const Footprint& write, const Target& target,
                               const std::string& fix) {
  const ByteRange extent = target.extent();
  const Tally outside = uncovered_bytes(write, std::array{footprint_of(extent)});
  if (outside.bytes == 0) return std::nullopt;
  return finding("overrun", Severity::error, target, outside.first_byte,
                 fmt::format("{} bytes are written {} {}, which ends at byte {} of its allocation: "
                             "the write covers bytes {} to {}. {}.",
                             outside.bytes, outside.first_byte < extent.begin ? "outside" : "past",
                             target.name, extent.end, write.span().begin, write.span().end, fix));
}

std::optional<Finding> writes_padding(const Footprint& write, const Target& target,
                                      const std::string& fix) {
  const ByteRange extent = target.extent();
  const bool clears_allocation = extent.size() == target.array.allocation_bytes &&
                                 surely_contains(write, footprint_of(target.array.layout.span()));
  if (clears_allocation) return std::nullopt;
  std::vector<Footprint> not_padding = footprints_of(target.array.layout);
  not_padding.push_back({0, extent.begin});
  not_padding.push_back({extent.end, target.array.allocation_bytes - extent.end});
  const Tally padding = uncovered_bytes(write, not_padding);
  if (padding.bytes == 0) return std::nullopt;
  const Rows rows = target.rows();
  return finding("writes-padding", Severity::warning, target, padding.first_byte,
                 fmt::format("{} of the {} bytes written are padding of {}, from byte {} on: its "
                             "rows hold {} bytes and start {} apart. {}.",
                             padding.bytes, write.size_bytes(), target.name, padding.first_byte,
                             rows.width_bytes, rows.pitch_bytes, fix));
}

std::vector<Finding> those_raised(std::initializer_list<std::optional<Finding>> checks) {
  std::vector<Finding> findings;
  for (const std::optional<Finding>& check : checks) {
    if (check) findings.push_back(*check);
  }
  return findings;
}

}  // namespace

std::vector<Finding> review_memset(const Memset& memset, const Target& target) {
  const Footprint write = memset.footprint();
  if (write.size_bytes() == 0) return {};
  const std::string fix =
      fmt::format("To fill {}, use {}", target.name, exact_fill(target, memset.element_bytes));
  return those_raised(
      {overrun(write, target, memset.element_bytes > 1 ? "The width counts elements. " + fix : fix),
       value_too_wide(memset, target), byte_pattern(memset, target), partial_fill(memset, target),
       writes_padding(write, target, fix)});
}

std::vector<Finding> review_write(const Footprint& write, const Target& target) {
  const Rows rows = target.rows();
  const std::string fix =
      fmt::format("Write at most {} rows of {} bytes", rows.count, rows.width_bytes);
  return those_raised({overrun(write, target, fix), writes_padding(write, target, fix)});
}

}  // namespace gridscope
