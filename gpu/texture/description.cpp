#include "gpu/texture/description.hpp"

#include <fmt/ranges.h>

#include <cmath>

#include "gpu/core/error.hpp"
#include "gpu/core/text.hpp"

namespace gridscope {
namespace {

constexpr std::array dimension_names{"width", "height", "depth"};

bool is_texel_scalar(Scalar scalar) {
  return size_of(scalar) <= 4 && scalar != Scalar::bf16 && scalar != Scalar::boolean &&
         !is_float8(scalar);
}

void check_format(const TextureDescription& texture) {
  const auto [scalar, lanes] = texture.format;
  if (!is_texel_scalar(scalar) || (lanes != 1 && lanes != 2 && lanes != 4)) {
    refuse(
        "no texel has {} lanes of {}: formats are 1, 2 or 4 lanes of half, float or integers "
        "of up to 32 bits",
        lanes, name_of(scalar));
  }
  const bool normalisable = !is_float(scalar) && size_of(scalar) <= 2;
  if (texture.sampler.read == ReadMode::normalized && !normalisable) {
    refuse("--read normalized takes 8- and 16-bit integers only, not {}; use --read element",
           name_of(scalar));
  }
  if (texture.sampler.filter == Filter::linear && !texture.returns_floats()) {
    refuse(
        "linear filtering needs float results, but these {}-bit {} texels are read as integers; {}",
        8 * size_of(scalar), name_of(scalar),
        normalisable ? "add --read normalized, or use --filter point"
                     : "use --filter point, or convert them with `repack --type float`");
  }
}

void check_base(int64_t offset_bytes, int64_t align_bytes) {
  if (offset_bytes >= 0 && offset_bytes % align_bytes == 0) return;
  const int64_t below = std::max<int64_t>(offset_bytes, 0) / align_bytes * align_bytes;
  refuse(
      "the first texel is at byte {} of its allocation, but a texture's base must be a multiple of "
      "{} bytes: the nearest valid offsets are {} and {}; or copy it, with --resource array or "
      "`repack`",
      offset_bytes, align_bytes, below, below + align_bytes);
}

void check_pitch(int64_t pitch_bytes, const DeviceLimits& limits) {
  const int64_t align_bytes = limits.texture_pitch_align_bytes;
  const int64_t most_bytes = limits.texture_2d_pitched[2];
  if (pitch_bytes < 0 || pitch_bytes > most_bytes) {
    refuse("a pitch of {} bytes is outside the range of pitch2d, 0 to {}; use --resource array",
           pitch_bytes, most_bytes);
  }
  if (pitch_bytes % align_bytes != 0) {
    refuse(
        "a pitch of {} bytes is not a multiple of {}: the next valid pitch is {}; give the array "
        "that --pitch, `repack` it, or use --resource array",
        pitch_bytes, align_bytes, round_up(pitch_bytes, align_bytes));
  }
}

bool fits(const Extent& size, const Extent& most) {
  return std::ranges::equal(size, most, std::less_equal{});
}

Extent largest_size(const TextureDescription& texture, const DeviceLimits& limits) {
  if (texture.resource == Resource::linear) {
    return {most_linear_texels(texture.format, limits), 1, 1};
  }
  if (texture.resource == Resource::pitch2d) {
    return {limits.texture_2d_pitched[0], limits.texture_2d_pitched[1], 1};
  }
  if (texture.rank == 3) {
    return fits(texture.size, limits.texture_3d_deep) ? limits.texture_3d_deep : limits.texture_3d;
  }
  const bool mipmapped = texture.resource == Resource::mipmapped;
  if (texture.rank == 1) return {mipmapped ? limits.texture_1d_mipmapped : limits.texture_1d, 1, 1};
  const auto& plane = mipmapped ? limits.texture_2d_mipmapped : limits.texture_2d;
  return {plane[0], plane[1], 1};
}

void check_size(const TextureDescription& texture, const DeviceLimits& limits) {
  const int lowest_rank = texture.resource == Resource::pitch2d ? 2 : 1;
  const int highest_rank = texture.copies() ? 3 : lowest_rank;
  if (texture.rank < lowest_rank || texture.rank > highest_rank) {
    refuse(
        "the {} resource cannot have {} axes; bind a `view` with {}, or use --resource linear, "
        "which takes any number",
        name_of(texture.resource), texture.rank,
        std::clamp(texture.rank, lowest_rank, highest_rank));
  }
  const Extent most = largest_size(texture, limits);
  for (int axis = 0; axis < 3; ++axis) {
    if (texture.size[axis] >= 1 && texture.size[axis] <= most[axis]) continue;
    refuse("a {}D {} resource has a {} of 1 to {} texels, not {}; bind a `view` of that size",
           texture.rank, name_of(texture.resource), dimension_names[axis], most[axis],
           texture.size[axis]);
  }
}

void check_levels(const TextureDescription& texture) {
  const int most = texture.resource == Resource::mipmapped ? full_level_count(texture.size) : 1;
  if (texture.levels < 1 || texture.levels > most) {
    refuse("the {} resource of {} texels has 1 to {} levels, not {}", name_of(texture.resource),
           format_extent(texture.size, texture.rank), most, texture.levels);
  }
  const Sampler& sampler = texture.sampler;
  if (std::isnan(sampler.lod_bias) || std::isnan(sampler.min_lod) || std::isnan(sampler.max_lod)) {
    refuse("--lod-bias, --min-lod and --max-lod must be numbers of levels, not nan");
  }
}

}  // namespace

std::optional<TexelFormat> TexelFormat::of(const Type& type) {
  const Scalar scalar = type.scalar() == Scalar::boolean ? Scalar::u8 : type.scalar();
  const TexelFormat format{scalar, type.lane_count()};
  const bool lanes_exist = format.lanes == 1 || format.lanes == 2 || format.lanes == 4;
  if (type.is_struct() || !is_texel_scalar(scalar) || !lanes_exist) return std::nullopt;
  return format;
}

ByteRange TextureDescription::span() const {
  if (resource == Resource::pitch2d) return layout_of_level(0).span();
  return {offset_bytes, offset_of_level(levels)};
}

Layout TextureDescription::layout_of_level(int level) const {
  const Extent extent = size_of_level(level);
  const int64_t pitch = row_pitch_bytes(level);
  const std::array shape{extent[2], extent[1], extent[0]};
  const std::array<int64_t, 3> strides{pitch * extent[1], pitch, format.size_bytes()};
  return Layout::strided(format.size_bytes(), std::span(shape).last(rank),
                         std::span(strides).last(rank), offset_of_level(level));
}

std::vector<Number> TextureDescription::decode(const FetchWords& words) const {
  std::vector<Number> lanes(format.lanes);
  for (int lane = 0; lane < format.lanes; ++lane) lanes[lane] = {result_scalar(), words[lane]};
  return lanes;
}

std::string format_extent(const Extent& size, int rank) {
  return fmt::format("{}", fmt::join(std::span(size).first(rank), " × "));
}

int full_level_count(const Extent& size) {
  return static_cast<int>(std::bit_width(static_cast<uint64_t>(std::ranges::max(size))));
}

int64_t most_linear_texels(const TexelFormat& format, const DeviceLimits& limits) {
  return std::min(limits.texture_linear_texels, limits.texture_linear_bytes / format.size_bytes());
}

void check_description(const TextureDescription& description, const DeviceLimits& limits) {
  check_format(description);
  check_size(description, limits);
  check_levels(description);
  if (!description.copies()) check_base(description.offset_bytes, limits.texture_base_align_bytes);
  if (description.resource == Resource::pitch2d) check_pitch(description.pitch_bytes, limits);
}

}  // namespace gridscope
