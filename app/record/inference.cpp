#include "app/record/inference.hpp"

#include <bit>

#include "app/analysis/cpp_types.hpp"
#include "gpu/core/error.hpp"

namespace gridscope::record {
namespace {

// The type that a parameter points to; empty if it is no pointer.
std::string pointee_of(std::string type) {
  for (const std::string_view word : {" const", " volatile", " restrict"}) {
    for (std::size_t at = 0; (at = type.find(word)) != type.npos;) type.erase(at, word.size());
  }
  if (type.ends_with('*')) return type.substr(0, type.size() - 1);
  // Thrust's iterators and functors wrap a pointer that comes first in them.
  constexpr std::string_view wrapper = "::device_ptr<";
  const std::size_t at = type.find(wrapper);
  if (at == type.npos) return "";
  return type.substr(at + wrapper.size(), type.find('>', at) - at - wrapper.size());
}

// Small integers are tiny as floats, and negative ones are NaNs.
bool looks_like(Float kind, const Region& region, const Draft& draft) {
  const Scalar scalar = kind == Float::twice ? Scalar::f64 : Scalar::f32;
  for (const HeldSummary& held : draft.summaries) {
    if (held.region != &region) continue;
    const FloatSummary& values = held.pieces[0].as[static_cast<int>(kind)];
    const double largest =
        std::max(std::abs(bits_to_double(scalar, bits_of_rank(kind, values.most))),
                 std::abs(bits_to_double(scalar, bits_of_rank(kind, ~values.not_least))));
    return values.counts[0] == 0 && values.most != 0 && largest > 1e-12 && largest < 1e20;
  }
  return false;
}

std::optional<InferredType> type_from_widths(const Draft& draft, const Region& region) {
  unsigned widths = 0;
  for (const RegionAccess& one : draft.accesses) {
    if (one.region == &region && one.access.writes()) widths |= one.access.widths_bytes;
  }
  const int narrowest = 1 << std::countr_zero(widths | 64);
  if (narrowest == 1 || narrowest == 64) return {};
  Scalar scalar = narrowest == 2 ? Scalar::i16 : narrowest == 8 ? Scalar::i64 : Scalar::i32;
  if (narrowest >= 8 && looks_like(Float::twice, region, draft)) scalar = Scalar::f64;
  if (narrowest >= 4 && looks_like(Float::single, region, draft)) scalar = Scalar::f32;
  return InferredType{Type::vector(scalar), clue::widths};
}

std::vector<int64_t> sizes_among(const Call::Launch& launch) {
  std::vector<int64_t> sizes;
  for (const Call::Argument& argument : launch.arguments) {
    const std::optional<Type> type = built_in_type(argument.type);
    const auto* bytes = std::as_bytes(std::span(argument.bytes)).data();
    if (!type && argument.type.empty() && argument.size_bytes == 4)
      sizes.push_back(static_cast<int64_t>(load_bits(Scalar::u32, bytes)));
    if (!type || is_float(type->scalar()) || type->size_bytes() != std::ssize(argument.bytes))
      continue;
    for (const Lane& lane : type->lanes())
      sizes.push_back(static_cast<int64_t>(load_bits(lane.scalar, bytes + lane.offset_bytes)));
  }
  std::erase_if(sizes, [](int64_t size) { return size < 2 || size > INT32_MAX; });
  return sizes;
}

// A thread for each element, with less than a block to spare along each axis.
Index shape_of_threads(const Call::Launch& launch, int64_t count, std::span<const int64_t> sizes) {
  const auto candidates = [&](int axis) {
    const int64_t most = launch.grid.at(axis) * launch.block.at(axis);
    Index all;
    std::ranges::copy_if(sizes, std::back_inserter(all), [&](int64_t size) {
      return size <= most && size > most - launch.block.at(axis);
    });
    for (int64_t size = most; size > most - launch.block.at(axis); --size) all.push_back(size);
    return all;
  };
  for (const int64_t width : candidates(0)) {
    if (width < 2 || count % width != 0) continue;
    for (const int64_t height : candidates(1)) {
      if (height < 2 || count / width % height != 0) continue;
      const int64_t depth = count / width / height;
      if (std::ranges::count(candidates(2), depth) == 0) continue;
      return depth == 1 ? Index{height, width} : Index{depth, height, width};
    }
  }
  return {};
}

// Sizes among the arguments. Programs mostly give the width first, unless the grid says otherwise.
Index shape_of_arguments(const Call::Launch& launch, int64_t count,
                         std::span<const int64_t> sizes) {
  const int64_t threads_x = launch.grid[0] * launch.block[0];
  const int64_t threads_y = launch.grid[1] * launch.block[1];
  for (std::size_t i = 0; i + 1 < sizes.size(); ++i) {
    const int64_t area = sizes[i] * sizes[i + 1];
    if (area == count) {
      const auto fit = [&](int64_t width, int64_t height) {
        return (width % launch.grid[0] == 0 ? 1 : 0) + (height % launch.grid[1] == 0 ? 1 : 0) +
               ((width >= height) == (threads_x >= threads_y) && threads_y > 1 ? 1 : 0);
      };
      const bool is_turned = fit(sizes[i + 1], sizes[i]) > fit(sizes[i], sizes[i + 1]);
      return is_turned ? Index{sizes[i], sizes[i + 1]} : Index{sizes[i + 1], sizes[i]};
    }
    if (i + 2 < sizes.size() && count % area == 0 && count / area == sizes[i + 2])
      return {sizes[i + 2], sizes[i + 1], sizes[i]};
  }
  for (const int64_t size : sizes) {
    if (size * size == count) return {size, size};
    if (count % size == 0 && count / size == size * size) return {size, size, size};
  }
  return {};
}

}  // namespace

std::optional<InferredType> infer_type(const Draft& draft, const Call& call, const Region& region,
                                       Callers& callers) {
  for (const Pointer& pointer : draft.pointers) {
    if (pointer.region != &region || pointer.at_bytes != 0) continue;
    const std::string name = pointee_of(call.launch->arguments.at(pointer.argument).type);
    if (name.empty() || name == "void") continue;
    std::optional<Type> type =
        name.ends_with('*') ? Type::vector(Scalar::u64) : built_in_type(name);
    if (!type) type = callers.struct_named(name, draft.operation.stack);
    if (type && type->size_bytes() <= region.bytes.end &&
        pointer.offset_bytes % type->align_bytes() == 0)
      return InferredType{*type, type->size_bytes() == 1 ? clue::byte_pointer : clue::signature};
  }
  return type_from_widths(draft, region);
}

Index infer_shape(const Draft& draft, const Call& call, const Region& region,
                  int64_t element_bytes) {
  const int64_t size_bytes = region.bytes.end;
  if (size_bytes % element_bytes != 0) return {};
  const Operation& operation = draft.operation;
  for (const Box& box : {operation.from, operation.to}) {
    const auto pitch = static_cast<int64_t>(box.pitch_bytes);
    const auto slice = static_cast<int64_t>(box.slice_pitch_bytes);
    if (box.address - region.made.address >= region.made.size_bytes || box.rows < 2 ||
        pitch <= element_bytes || pitch % element_bytes != 0 || size_bytes % pitch != 0)
      continue;
    if (box.slices > 1 && slice != 0 && slice % pitch == 0 && size_bytes % slice == 0)
      return {size_bytes / slice, slice / pitch, pitch / element_bytes};
    return {size_bytes / pitch, pitch / element_bytes};
  }
  if (!call.launch || region.made.pitch_bytes != 0) return {};
  const std::vector<int64_t> sizes = sizes_among(*call.launch);
  const Index shape = shape_of_threads(*call.launch, size_bytes / element_bytes, sizes);
  return shape.empty() ? shape_of_arguments(*call.launch, size_bytes / element_bytes, sizes)
                       : shape;
}

}  // namespace gridscope::record
