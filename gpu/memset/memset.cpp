#include "gpu/memset/memset.hpp"

#include "gpu/core/error.hpp"
#include "gpu/core/text.hpp"

namespace gridscope {
namespace {

using enum MemsetField;

// Exact for any fields that a user can type.
__extension__ using Wide = __int128;

int64_t nearest_multiple(int64_t value, int64_t of) {
  return value - value % of + (value % of > of / 2 ? of : 0);
}

std::optional<Violation> check_counts(const Memset& memset) {
  const CallForm form = form_of(memset.call);
  const int64_t size = memset.element_bytes;
  if (form.element_bytes != 0 && size != form.element_bytes) {
    return Violation{element_size,
                     fmt::format("{} always writes {}-byte elements, not {}-byte ones",
                                 name_of(memset.call), form.element_bytes, size),
                     form.element_bytes};
  }
  if (size != 1 && size != 2 && size != 4) {
    return Violation{element_size,
                     fmt::format("the element size must be 1, 2 or 4 bytes, not {}", size),
                     size < 1 ? 1 : 4};
  }
  // Stream calls take an empty extent and do nothing; nodes do not take one.
  const int64_t least = memset.call == MemsetCall::node ? 1 : 0;
  int dimension = 0;
  for (const auto& [field, count] :
       {std::pair{width, memset.width}, {height, memset.height}, {depth, memset.depth}}) {
    if (++dimension > form.dimensions && count != 1) {
      return Violation{field, fmt::format("{} has no {}", name_of(memset.call), name_of(field)), 1};
    }
    if (count < least) {
      return Violation{
          field, fmt::format("the {} must be at least {}, not {}", name_of(field), least, count),
          1};
    }
  }
  return std::nullopt;
}

std::optional<Violation> check_spacing(const Memset& memset, int64_t allocation_bytes) {
  const int64_t size = memset.element_bytes;
  if (memset.offset_bytes < 0 || memset.offset_bytes > allocation_bytes - size) {
    return Violation{
        offset,
        fmt::format("overrun: a {}-byte element at byte {} is outside the allocation of {} bytes",
                    size, memset.offset_bytes, allocation_bytes),
        allocation_bytes < size
            ? std::nullopt
            : std::optional(std::clamp<int64_t>(memset.offset_bytes, 0,
                                                (allocation_bytes / size - 1) * size))};
  }
  if (memset.offset_bytes % size != 0) {
    return Violation{offset,
                     fmt::format("misaligned: the address must be a multiple of the element size, "
                                 "and byte {} is not a multiple of {}",
                                 memset.offset_bytes, size),
                     nearest_multiple(memset.offset_bytes, size)};
  }
  if (memset.call == MemsetCall::volume && memset.slice_rows < memset.height) {
    return Violation{slice_rows,
                     fmt::format("a slice must hold the height, and {} rows are fewer than {}",
                                 memset.slice_rows, memset.height),
                     memset.height};
  }
  if (memset.pitch_bytes < 0) {
    const Wide least = memset.height == 1 && memset.depth == 1 ? 0 : Wide{memset.width} * size;
    return Violation{pitch,
                     fmt::format("the pitch cannot be negative, and is {}", memset.pitch_bytes),
                     static_cast<int64_t>(std::min<Wide>(least, allocation_bytes))};
  }
  if (memset.height == 1 && memset.depth == 1) return std::nullopt;  // the pitch is ignored
  const Wide row_bytes = Wide{memset.width} * size;
  if (memset.pitch_bytes < row_bytes && row_bytes <= allocation_bytes) {
    return Violation{pitch,
                     fmt::format("the pitch must be at least width × element size, and {} is less "
                                 "than {} × {} = {} bytes (the width counts elements)",
                                 memset.pitch_bytes, memset.width, size, row_bytes),
                     static_cast<int64_t>(row_bytes)};
  }
  if (memset.pitch_bytes % size != 0 && row_bytes <= allocation_bytes) {
    return Violation{pitch,
                     fmt::format("misaligned: the pitch must be a multiple of the element size, "
                                 "and {} is not a multiple of {}",
                                 memset.pitch_bytes, size),
                     nearest_multiple(memset.pitch_bytes, size)};
  }
  return std::nullopt;
}

// Grows the footprint one dimension at a time, and blames the first that does not fit.
std::optional<Violation> check_bounds(const Memset& memset, int64_t allocation_bytes) {
  struct Dimension {
    MemsetField field;
    int64_t count;
    Wide step_bytes;
    const char* steps;
  };
  const Wide slice_bytes = std::min<Wide>(Wide{memset.pitch_bytes} * memset.slice_rows, INT64_MAX);
  Wide end = memset.offset_bytes + memset.element_bytes;
  for (const Dimension& along : {Dimension{width, memset.width, memset.element_bytes, "elements"},
                                 {height, memset.height, memset.pitch_bytes, "rows"},
                                 {depth, memset.depth, slice_bytes, "slices"}}) {
    const Wide grown = end + (along.count - 1) * along.step_bytes;
    if (grown > allocation_bytes) {
      return Violation{
          along.field,
          fmt::format(
              "overrun: {} {} of {} bytes from byte {} end at byte {}, which is {} past "
              "the allocation's {} bytes{}",
              along.count, along.steps, along.step_bytes, memset.offset_bytes, grown,
              grown - allocation_bytes, allocation_bytes,
              along.field == width && along.step_bytes > 1 ? " (the width counts elements)" : ""),
          static_cast<int64_t>((allocation_bytes - end) / along.step_bytes + 1)};
    }
    end = grown;
  }
  return std::nullopt;
}

}  // namespace

CallForm form_of(MemsetCall call) {
  constexpr std::array<CallForm, names_of(MemsetCall{}).size()> forms{{
      {0, 2, "The width counts elements, the height rows, the pitch bytes."},
      {1, 1, "The width counts bytes. Only the value's lowest byte is used."},
      {1, 2, "Width and pitch count bytes, the height rows. Only the value's lowest byte is used."},
      {1, 3, "Width and pitch count bytes, height and slice rows count rows, the depth slices."},
      {2, 1, "The width counts 16-bit elements."},
      {4, 1, "The width counts 32-bit elements."},
      {2, 2, "The width counts 16-bit elements, the height rows, the pitch bytes."},
      {4, 2, "The width counts 32-bit elements, the height rows, the pitch bytes."},
  }};
  return forms.at(static_cast<std::size_t>(call));
}

Footprint Memset::footprint() const {
  if (width == 0 || height == 0 || depth == 0) return {.offset_bytes = offset_bytes};
  return {offset_bytes, width * element_bytes,
          height,       height > 1 ? pitch_bytes : 0,
          depth,        depth > 1 ? pitch_bytes * slice_rows : 0};
}

uint32_t Memset::masked_value() const { return value & ~uint32_t{0} >> (32 - 8 * element_bytes); }

int64_t& field_of(Memset& memset, MemsetField field) {
  const std::array fields{&memset.offset_bytes, &memset.element_bytes, &memset.width,
                          &memset.height,       &memset.pitch_bytes,   &memset.depth,
                          &memset.slice_rows};
  return *fields.at(static_cast<std::size_t>(field));
}

std::vector<MemsetField> fields_of(MemsetCall call) {
  const CallForm form = form_of(call);
  std::vector fields{element_size, offset, width, height, pitch, depth, slice_rows};
  fields.resize(1 + 2 * form.dimensions);
  if (form.element_bytes != 0) fields.erase(fields.begin());
  return fields;
}

const char* unit_of(MemsetField field, MemsetCall call) {
  if (field == width && form_of(call).element_bytes != 1) return "elements";
  if (field == height || field == slice_rows) return "rows";
  return field == depth ? "slices" : "bytes";
}

Memset converted(Memset memset, MemsetCall call, int64_t element_bytes) {
  const CallForm form = form_of(call);
  const int64_t size = form.element_bytes != 0 ? form.element_bytes : element_bytes;
  const Wide row_bytes = Wide{memset.width} * memset.element_bytes;
  memset.width = static_cast<int64_t>(std::clamp<Wide>(row_bytes / size, 1, INT64_MAX));
  memset.element_bytes = size;
  memset.call = call;
  if (form.dimensions < 2) memset.height = 1;
  if (form.dimensions < 3) memset.depth = 1;
  memset.slice_rows = form.dimensions < 3 ? 0 : std::max(memset.slice_rows, memset.height);
  return memset;
}

std::string Violation::message(int64_t origin_bytes) const {
  if (!nearest) return rule;
  return fmt::format("{}; the nearest valid --{} is {}", rule, name_of(field),
                     *nearest - (field == offset ? origin_bytes : 0));
}

std::optional<Violation> violation_of(const Memset& memset, int64_t allocation_bytes) {
  if (auto violation = check_counts(memset)) return violation;
  if (memset.width == 0 || memset.height == 0 || memset.depth == 0) return std::nullopt;
  if (auto violation = check_spacing(memset, allocation_bytes)) return violation;
  return check_bounds(memset, allocation_bytes);
}

void run_memset(Device& device, std::byte* allocation, const Memset& memset) {
  if constexpr (with_cuda) {
    if (device.is_cuda()) return on_cuda::run_memset(device, allocation, memset);
  }
  on_cpu::run_memset(allocation, memset);
}

}  // namespace gridscope
