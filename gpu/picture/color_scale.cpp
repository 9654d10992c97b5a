#include "gpu/picture/color_scale.hpp"

namespace gridscope {
namespace {

using Stops = std::array<uint32_t, ColorScale::stop_count>;

// In the order of Colormap. The first three are even samples of matplotlib's maps (CC0). Ice
// never gets dark, so that thin lines show. The labels are grey for a negative one, and then hues.
constexpr std::array<Stops, names_of(Colormap{}).size()> stops_of_maps{{
    {0x440154, 0x472D7B, 0x3B528B, 0x2C728E, 0x21918C, 0x28AE80, 0x5EC962, 0xADDC30, 0xFDE725},
    {0x000004, 0x1D1147, 0x51127C, 0x832681, 0xB73779, 0xE75263, 0xFC8961, 0xFEC488, 0xFCFDBF},
    {0x00224E, 0x1A386F, 0x434E6C, 0x61656F, 0x7D7C78, 0x9B9476, 0xBCAE6C, 0xDEC958, 0xFEE838},
    {0x000000, 0x202020, 0x404040, 0x606060, 0x808080, 0x9F9F9F, 0xBFBFBF, 0xDFDFDF, 0xFFFFFF},
    {0x1B4F9C, 0x3F7FBF, 0x7DB0D6, 0xBFD9E8, 0xF2F0EB, 0xF5D3A6, 0xE8A35C, 0xC76E28, 0x8F3F0A},
    {0x5446C8, 0x4A5FDC, 0x3C7AE8, 0x2F93EA, 0x28ABE6, 0x2EC2DE, 0x48D6D4, 0x72E8CC, 0xA6F7CE},
    {0x3A3F4B, 0x0072B2, 0x56B4E9, 0x009E73, 0xF0E442, 0xE69F00, 0xD55E00, 0xCC79A7, 0x7B5EA7},
}};

}  // namespace

ColorScale::ColorScale(Colormap map, double low, double high, bool logarithmic,
                       const Palette& palette)
    : low_(low),
      high_(high),
      start_(logarithmic ? std::log2(low) : low / 2),
      width_((logarithmic ? std::log2(high) : high / 2) - start_),
      logarithmic_(logarithmic),
      has_labels_(map == Colormap::labels),
      nan_(palette.nan),
      plus_infinity_(palette.plus_infinity),
      minus_infinity_(palette.minus_infinity) {
  std::ranges::transform(stops_of_maps.at(static_cast<std::size_t>(map)), stops_.begin(), rgb);
}

}  // namespace gridscope
