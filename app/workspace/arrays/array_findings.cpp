#include "app/workspace/arrays/array_findings.hpp"

#include "app/workspace/arrays/array_state.hpp"
#include "gpu/array/elements.hpp"
#include "gpu/core/byte_set.hpp"

namespace gridscope {
namespace {

// The rows of data in the array's allocation, if padding lies between them.
std::optional<Footprint> padded_rows(const Workspace& workspace, const Array& array) {
  const Allocation& allocation = workspace.allocation_of(array);
  if (allocation.row_bytes > 0 && allocation.row_bytes < allocation.pitch_bytes) {
    return Footprint{0, allocation.row_bytes, allocation.size_bytes / allocation.pitch_bytes,
                     allocation.pitch_bytes};
  }
  if (allocation.made_by->name == array.name) return {};
  // A dump has the rows that the array which opened it says it has.
  const Array* opener = workspace.arrays.find(allocation.made_by->name);
  if (opener == nullptr || opener->allocation != allocation.id) return {};
  const Origin* origin = workspace.get<ArrayState>().origins.find(opener->name);
  const auto rows = origin != nullptr && origin->raw ? as_rows(opener->layout) : std::nullopt;
  const bool padded = rows && rows->rows > 1 && rows->width_bytes > opener->layout.element_bytes;
  return padded ? rows : std::nullopt;
}

// Of the bytes that a layout reads, how many there are and which are padding.
std::pair<int64_t, Tally> bytes_read_by(const Layout& layout, const Footprint& rows) {
  const Footprint padding{rows.offset_bytes + rows.width_bytes, rows.pitch_bytes - rows.width_bytes,
                          rows.rows, rows.pitch_bytes};
  std::vector<Footprint> pieces;
  try {
    pieces = footprints_of(layout);
  } catch (const Error& error) {
    if (error.kind() != ErrorKind::input) throw;
    // Millions of scattered pieces: too many to judge, and no cause to hide other findings.
    return {};
  }
  int64_t all_bytes = 0;
  Tally read;
  for (const Footprint& piece : pieces) {
    const Tally own = shared_bytes(piece, padding);
    if (read.bytes == 0) read.first_byte = own.first_byte;
    read.bytes += own.bytes;
    all_bytes += piece.size_bytes();
  }
  return {all_bytes, read};
}

std::optional<Finding> reads_padding(const Workspace& workspace, const Array& array) {
  const std::optional<Footprint> rows = padded_rows(workspace, array);
  if (!rows) return {};
  const auto [all_bytes, padding] = bytes_read_by(array.layout, *rows);
  if (padding.bytes == 0) return {};
  const Scalar scalar = array.type.scalar();
  const int64_t unit_bytes = array.type.is_struct() ? 1 : size_of(scalar);
  return Finding{
      .kind = "reads-padding",
      .message = fmt::format(
          "'{0}' reads padding: only {1} of {2} {3}s are data. The rows of '{4}' hold {5} bytes at "
          "a pitch of {6}; use {6} as the stride between rows, and stay inside each row.",
          array.name, format_count((all_bytes - padding.bytes) / unit_bytes),
          format_count(all_bytes / unit_bytes), unit_bytes == 1 ? "byte" : name_of(scalar),
          workspace.allocation_of(array).made_by->name, rows->width_bytes, rows->pitch_bytes),
      .subject = array.name,
      .offset_bytes = padding.first_byte};
}

std::optional<Finding> misaligned(const Workspace& workspace, const Array& array) {
  const Layout& layout = array.layout;
  const int64_t align = array.type.align_bytes();
  std::string cause;
  int64_t first_bytes = layout.offset_bytes;
  if (layout.offset_bytes % align != 0) {
    cause = fmt::format("starts at byte {}; the next aligned offset is {}", layout.offset_bytes,
                        round_up(layout.offset_bytes, align));
  }
  for (int axis = layout.rank - 1; axis >= 0 && cause.empty(); --axis) {
    const int64_t stride = layout.strides_bytes[axis];
    if (layout.extents[axis] == 1 || stride % align == 0) continue;
    cause = fmt::format("steps by {} bytes along axis {}; the next aligned stride is {}", stride,
                        axis, round_up(std::abs(stride), align) * (stride < 0 ? -1 : 1));
    first_bytes += stride;
  }
  if (cause.empty()) return {};
  // NumPy packs the fields of a record, which is no mistake of the user's.
  const Origin* origin = workspace.get<ArrayState>().origins.find(array.name);
  if (origin != nullptr && !origin->raw && origin->layout == layout && origin->type == array.type)
    return {};
  return Finding{.kind = "misaligned",
                 .severity = Severity::error,
                 .message = fmt::format(
                     "'{}' is misaligned, so a kernel that read it would fault: a {} must "
                     "lie at a multiple of {} bytes, and it {}.",
                     array.name, array.type.is_struct() ? "struct of this type" : array.type.name(),
                     align, cause),
                 .subject = array.name,
                 .offset_bytes = first_bytes};
}

}  // namespace

std::vector<Finding> layout_findings(const Workspace& workspace, const Array& array) {
  std::vector<Finding> findings;
  if (array.layout.count() == 0) return findings;
  for (const auto rule : {misaligned, reads_padding}) {
    if (auto finding = rule(workspace, array)) findings.push_back(std::move(*finding));
  }
  return findings;
}

}  // namespace gridscope
