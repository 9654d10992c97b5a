#include "gpu/texture/element_fetch.hpp"

#include <numeric>

#include "gpu/core/error.hpp"
#include "gpu/texture/texture.hpp"

namespace gridscope {
namespace {

TextureDescription window_for(const ArrayView& array, int64_t offset_bytes,
                              const TexelFormat& format, const DeviceLimits& limits) {
  const auto align_down = [&](int64_t bytes) {
    return bytes / limits.texture_base_align_bytes * limits.texture_base_align_bytes;
  };
  const ByteRange span = array.layout.span();
  const int64_t most_bytes = most_linear_texels(format, limits) * format.size_bytes();
  int64_t begin = align_down(span.begin);
  if (offset_bytes + array.type.size_bytes() > begin + most_bytes) begin = align_down(offset_bytes);
  return {.resource = Resource::linear,
          .format = format,
          .size = {std::min(span.end - begin, most_bytes) / format.size_bytes(), 1, 1},
          .offset_bytes = begin};
}

std::vector<Number> reassemble(const ElementFetch& fetch, const Type& type) {
  const Scalar scalar = fetch.window.format.scalar;
  std::vector<std::byte> bytes(type.size_bytes());
  for (std::size_t i = 0; i < fetch.words.size(); ++i) {
    Number{scalar, stored_bits(scalar, fetch.words[i])}.store(bytes.data() + i * size_of(scalar));
  }
  return type.decode(bytes.data());
}

}  // namespace

TexelFormat part_format(const Type& type, const Layout& layout, int64_t base_bytes) {
  constexpr int64_t widest_bytes = 16;
  int64_t step_bytes = std::gcd(widest_bytes, type.size_bytes());
  step_bytes = std::gcd(step_bytes, layout.offset_bytes - base_bytes);
  for (int axis = 0; axis < layout.rank; ++axis) {
    if (layout.extents[axis] > 1) step_bytes = std::gcd(step_bytes, layout.strides_bytes[axis]);
  }
  const auto step = static_cast<int>(step_bytes);
  const std::optional<TexelFormat> lane = TexelFormat::of(Type::vector(type.scalar()));
  if (lane && !type.is_struct() && lane->size_bytes() <= step) {
    return {lane->scalar, std::min(step / lane->size_bytes(), 4)};
  }
  if (step >= 4) return {Scalar::i32, step / 4};
  return {step == 2 ? Scalar::u16 : Scalar::u8, 1};
}

ElementFetch fetch_element(Device& device, const ArrayView& array, int64_t offset_bytes,
                           ReadMode read, const DeviceLimits& limits) {
  const TexelFormat format = part_format(array.type, array.layout);
  if (read == ReadMode::normalized && format.scalar != array.type.scalar()) {
    refuse("--read normalized needs each {} at a multiple of its size; `repack` the array",
           array.type.name());
  }
  ElementFetch fetch{offset_bytes, window_for(array, offset_bytes, format, limits)};
  fetch.window.sampler.read = read;
  const ByteRange bound = fetch.window.span();
  fetch.is_windowed =
      bound.begin > array.layout.span().begin || bound.end < array.layout.span().end;
  fetch.first_texel = (offset_bytes - bound.begin) / format.size_bytes();

  std::vector<SamplePoint> parts(array.type.size_bytes() / format.size_bytes());
  for (int64_t i = 0; i < std::ssize(parts); ++i) {
    parts[i].at[0] = static_cast<double>(fetch.first_texel + i);
  }
  for (const Sample& part : BoundTexture(device, fetch.window, array.allocation).sample(parts)) {
    fetch.words.insert(fetch.words.end(), part.value.begin(), part.value.begin() + format.lanes);
  }
  if (read == ReadMode::element) {
    fetch.value = reassemble(fetch, array.type);
  } else {
    for (const uint32_t word : fetch.words) fetch.value.push_back({Scalar::f32, word});
  }
  return fetch;
}

std::string flat_index_slowest_first(const Layout& layout, std::span<const int64_t> index) {
  if (layout.rank < 2) return std::to_string(layout.flat_of(index));
  std::string text = std::to_string(index[0]);
  for (int axis = 1; axis < layout.rank; ++axis) {
    if (axis > 1) text = fmt::format("({})", text);
    text += fmt::format("·{} + {}", layout.extents[axis], index[axis]);
  }
  return fmt::format("{} = {}", text, layout.flat_of(index));
}

std::string flat_index_fastest_first(const Layout& layout, std::span<const int64_t> index) {
  if (layout.rank < 2) return std::to_string(layout.flat_of(index));
  std::string text = std::to_string(index[0]);
  for (int axis = 1; axis < layout.rank; ++axis) {
    if (axis > 1) text = fmt::format("({})", text);
    text = fmt::format("{} + {}·{}", index[axis], layout.extents[axis], text);
  }
  return fmt::format("{} = {}", text, layout.flat_of(index));
}

}  // namespace gridscope
