#include "app/commands/textures/sampler_flags.hpp"

namespace gridscope {
namespace {

// The last value of a short list stands for the rest.
Words filled_list(const Arguments& arguments, std::string_view flag, std::size_t size) {
  Words values = arguments.list(flag);
  if (values.empty() || values.size() > size) {
    refuse("{} takes 1 to {} values, not {}", flag, size, values.size());
  }
  values.resize(size, values.back());
  return values;
}

float lod_from(const Arguments& arguments, std::string_view flag, float fallback) {
  constexpr double largest = 1e30;
  return static_cast<float>(std::clamp(arguments.real(flag, fallback), -largest, largest));
}

// Integers that are read as such have their border given as integers, and passed on as bits.
std::array<float, 4> border_from(const Arguments& arguments, const TextureDescription& texture) {
  const Scalar scalar = texture.returns_floats() ? Scalar::f32 : texture.format.scalar;
  const Words values = filled_list(arguments, "--border", 4);
  std::array<float, 4> border{};
  for (int lane = 0; lane < texture.format.lanes; ++lane) {
    const uint64_t bits = Number::parse(scalar, values[lane]).bits;
    const uint64_t word = is_signed_integer(scalar) ? sign_extend(bits, size_of(scalar)) : bits;
    border[lane] = std::bit_cast<float>(static_cast<uint32_t>(word));
  }
  return border;
}

std::string address_text(const Sampler& sampler, int rank) {
  Words modes;
  for (int axis = 0; axis < std::max(rank, 2); ++axis)
    modes.emplace_back(name_of(sampler.address[axis]));
  if (std::ranges::count(modes, modes[0]) == std::ssize(modes)) return modes[0];
  return fmt::to_string(fmt::join(modes, ","));
}

}  // namespace

Sampler sampler_from(const Arguments& arguments, const TextureDescription& description) {
  TextureDescription changed = description;
  Sampler& sampler = changed.sampler;
  sampler.filter = arguments.choice<Filter>("--filter", sampler.filter);
  sampler.read = arguments.choice<ReadMode>("--read", sampler.read);
  sampler.mip_filter = arguments.choice<Filter>("--mip-filter", sampler.mip_filter);
  sampler.lod_bias = lod_from(arguments, "--lod-bias", sampler.lod_bias);
  sampler.min_lod = lod_from(arguments, "--min-lod", sampler.min_lod);
  sampler.max_lod = lod_from(arguments, "--max-lod", sampler.max_lod);
  sampler.trilinear_optimization =
      arguments.on_off("--trilinear-optimization", sampler.trilinear_optimization);
  if (arguments.has("--address")) {
    std::ranges::transform(filled_list(arguments, "--address", 3), sampler.address.begin(),
                           [](const auto& mode) { return parse_enum<Address>(mode, "--address"); });
  }
  // The old border's bits would mean something else in the other read mode.
  if (sampler.read != description.sampler.read) sampler.border = {};
  if (arguments.has("--border")) sampler.border = border_from(arguments, changed);
  return sampler;
}

Json sampler_to_json(const Sampler& sampler, const TextureDescription& description) {
  return {{"filter", sampler.filter},
          {"address", address_text(sampler, description.rank)},
          {"border", description.decode(std::bit_cast<FetchWords>(sampler.border))},
          {"normalized-coords", sampler.normalized_coords},
          {"read", sampler.read},
          {"mip-filter", sampler.mip_filter},
          {"lod-bias", sampler.lod_bias},
          {"min-lod", sampler.min_lod},
          {"max-lod", sampler.max_lod},
          {"trilinear-optimization", sampler.trilinear_optimization}};
}

}  // namespace gridscope
