#include "gpu/texture/effective.hpp"

#include <map>

#include "gpu/core/error.hpp"
#include "gpu/core/text.hpp"
#include "gpu/texture/texel.hpp"

namespace gridscope {
namespace {

// How advice names the settings: as flags of commands, or as CUDA does.
struct Terms {
  const char* use_array;
  const char* use_mipmapped;
  const char* add_normalized;
  const char* add_border;
  const char* min_lod;
  const char* max_lod;
  const char* set_max_lod;
};
constexpr Terms flag_terms{"use --resource array or pitch2d",
                           "use --resource mipmapped",
                           "add --normalized-coords",
                           "add --address border",
                           "--min-lod",
                           "--max-lod",
                           "set maxMipmapLevelClamp with --max-lod"};
constexpr Terms cuda_terms{"use cudaResourceTypeArray or cudaResourceTypePitch2D",
                           "use cudaResourceTypeMipmappedArray",
                           "set normalizedCoords",
                           "set addressMode to cudaAddressModeBorder",
                           "minMipmapLevelClamp",
                           "maxMipmapLevelClamp",
                           "set it to"};

bool repeats(Address mode) { return mode == Address::wrap || mode == Address::mirror; }

// The level's settings are fixed-point numbers with 8 fraction bits.
float held_lod(float lod, float lowest) {
  return std::trunc(std::clamp(lod, lowest, lod_limit) * 256) / 256 + 0.0F;
}

void settle_levels(Sampler& sampler, const TextureDescription& texture) {
  const auto last = static_cast<float>(texture.levels - 1);
  sampler.lod_bias = last > 0 ? held_lod(sampler.lod_bias, -lod_limit) : 0;
  sampler.min_lod = std::min(held_lod(sampler.min_lod, 0), last);
  sampler.max_lod = std::clamp(held_lod(sampler.max_lod, 0), sampler.min_lod, last);
  sampler.trilinear_optimization = false;
  if (texture.resource != Resource::mipmapped) sampler.mip_filter = Filter::point;
}

std::array<float, 4> held_border(const TextureDescription& texture) {
  std::array<float, 4> border{};
  for (int lane = 0; lane < texture.format.lanes; ++lane) {
    const uint32_t bits = border_bits(texture, lane);
    border[lane] = std::bit_cast<float>(unfiltered_word(texture, bits));
  }
  return border;
}

// A 1D array is a 2D one with a single row, so its second address mode counts when it filters.
std::span<const Address> modes_in_use(const TextureDescription& texture) {
  const bool reads_second_row = texture.rank == 1 && texture.sampler.filter == Filter::linear;
  return std::span(texture.sampler.address).first(reads_second_row ? 2 : texture.rank);
}

void add_linear_settings(const Sampler& asked, const Terms& terms,
                         std::vector<InertSetting>& inert) {
  const std::string why = "a linear resource is read by integer index, with tex1Dfetch";
  const std::string fix = terms.use_array;
  inert.push_back({"filter", fmt::format("{}, and never filtered; {}", why, fix),
                   asked.filter != Filter::point});
  inert.push_back({"address", fmt::format("{}, and gives 0 out of range; {}", why, fix),
                   asked.address[0] != Address::clamp});
  inert.push_back({"border", fmt::format("{}, and gives 0 out of range; {}", why, fix),
                   std::bit_cast<FetchWords>(asked.border) != FetchWords{}});
  inert.push_back({"normalized-coords", fmt::format("{}; {}", why, fix), asked.normalized_coords});
}

void add_coordinate_settings(const TextureDescription& texture, const Terms& terms,
                             std::vector<InertSetting>& inert) {
  const Sampler& asked = texture.sampler;
  const auto axes = std::span(asked.address).first(texture.rank);
  if (const auto mode = std::ranges::find_if(axes, repeats);
      mode != axes.end() && !asked.normalized_coords) {
    inert.push_back({"address",
                     fmt::format("{} needs normalised coordinates and acts as clamp without them; "
                                 "{} and divide by the size, {}",
                                 name_of(*mode), terms.add_normalized,
                                 format_extent(texture.size, texture.rank)),
                     true});
  }
  if (std::ranges::count(modes_in_use(texture), Address::border) == 0) {
    inert.push_back({"border", fmt::format("no axis is in border mode; {}", terms.add_border),
                     std::bit_cast<FetchWords>(asked.border) != FetchWords{}});
  }
  if (texture.levels > 1 && !asked.normalized_coords) {
    inert.push_back(
        {"normalized-coords",
         fmt::format(
             "a texture with several levels takes coordinates from 0 to 1 even with this off; {}",
             terms.add_normalized),
         true});
  }
}

void add_level_settings(const TextureDescription& texture, const Terms& terms,
                        std::vector<InertSetting>& inert) {
  const Sampler& asked = texture.sampler;
  inert.push_back(
      {"trilinear-optimization",
       "the optimisation does not touch fetches that name their level, as tex2DLod does",
       !asked.trilinear_optimization});
  if (texture.levels == 1) {
    const std::string why =
        fmt::format("the texture has one level; {} with several", terms.use_mipmapped);
    inert.push_back({"mip-filter", why, asked.mip_filter != Filter::point});
    inert.push_back({"lod-bias", why, asked.lod_bias != 0});
    inert.push_back({"min-lod", why, asked.min_lod > 0});
    inert.push_back({"max-lod", why, asked.max_lod > 0 && asked.max_lod != lod_limit});
    return;
  }
  if (asked.min_lod > std::max(asked.max_lod, 0.0F)) {
    inert.push_back({"max-lod",
                     fmt::format("{} is below {} {}, which wins; raise it to {} or more",
                                 asked.max_lod, terms.min_lod, asked.min_lod, asked.min_lod),
                     true});
  } else if (asked.max_lod <= 0) {
    inert.push_back(
        {"lod",
         fmt::format("{} is {}, so every fetch reads level 0 of {}; {} {}", terms.max_lod,
                     asked.max_lod, texture.levels, terms.set_max_lod, texture.levels - 1),
         true});
  }
  if (std::abs(asked.lod_bias) > lod_limit) {
    inert.push_back({"lod-bias",
                     fmt::format("{} acts as {}: keep it within ±{}", asked.lod_bias,
                                 std::copysign(lod_limit, asked.lod_bias), lod_limit),
                     true});
  }
}

std::vector<InertSetting> inert_in(const Terms& terms, const TextureDescription& description) {
  std::vector<InertSetting> inert;
  if (description.resource == Resource::linear) {
    add_linear_settings(description.sampler, terms, inert);
  } else {
    add_coordinate_settings(description, terms, inert);
  }
  add_level_settings(description, terms, inert);
  return inert;
}

}  // namespace

Sampler effective_sampler(const TextureDescription& description) {
  Sampler sampler = description.sampler;
  settle_levels(sampler, description);
  if (description.resource == Resource::linear) {
    sampler.filter = Filter::point;
    sampler.address.fill(Address::border);
    sampler.border = {};
    sampler.normalized_coords = false;
    return sampler;
  }
  for (Address& mode : sampler.address) {
    if (repeats(mode) && !sampler.normalized_coords) mode = Address::clamp;
  }
  sampler.normalized_coords |= description.levels > 1;
  sampler.border = held_border(description);
  return sampler;
}

std::vector<InertSetting> inert_settings(const TextureDescription& description) {
  return inert_in(flag_terms, description);
}

std::vector<InertSetting> inert_fields(const TextureDescription& description) {
  static const std::map<std::string, const char*> fields{
      {"address", "addressMode"},
      {"filter", "filterMode"},
      {"border", "borderColor"},
      {"normalized-coords", "normalizedCoords"},
      {"trilinear-optimization", "disableTrilinearOptimization"},
      {"mip-filter", "mipmapFilterMode"},
      {"lod-bias", "mipmapLevelBias"},
      {"min-lod", "minMipmapLevelClamp"},
      {"max-lod", "maxMipmapLevelClamp"},
      {"lod", "its levels"}};
  // Wrapping is the address mode 0, so it does not show that anyone wanted it.
  TextureDescription meant = description;
  Sampler& asked = meant.sampler;
  const bool is_zeroed = !asked.normalized_coords && asked.filter == Filter::point &&
                         asked.mip_filter == Filter::point && asked.max_lod == 0 &&
                         asked.min_lod == 0 && asked.lod_bias == 0 &&
                         asked.address[0] == Address::wrap;
  if (!asked.normalized_coords) std::ranges::replace(asked.address, Address::wrap, Address::clamp);
  std::vector<InertSetting> inert = inert_in(cuda_terms, meant);
  for (InertSetting& setting : inert) {
    setting.requested = setting.requested && !(is_zeroed && meant.levels > 1);
    setting.flag = fields.at(setting.flag);
  }
  return inert;
}

}  // namespace gridscope
