#include "app/record/declarations.hpp"

#include "gpu/texture/binding.hpp"

namespace gridscope::record {
namespace {

// CUDA's values, since its headers are not here.
constexpr uint32_t read_as_integer = 0x01;
constexpr uint32_t normalized_coordinates = 0x02;
constexpr uint32_t srgb = 0x10;
constexpr uint32_t no_trilinear_optimization = 0x20;
constexpr std::array resources{Resource::array, Resource::mipmapped, Resource::linear,
                               Resource::pitch2d};

Type type_of(const Texels& texels) {
  static const std::map<uint32_t, Scalar> scalars{
      {0x01, Scalar::u8},  {0x02, Scalar::u16}, {0x03, Scalar::u32}, {0x08, Scalar::i8},
      {0x09, Scalar::i16}, {0x0a, Scalar::i32}, {0x10, Scalar::f16}, {0x20, Scalar::f32}};
  if (!scalars.contains(texels.format) || texels.lanes < 1 || texels.lanes > 4) {
    refuse("its format, {:#x}, is not plain lanes", texels.format);
  }
  return Type::vector(scalars.at(texels.format), static_cast<int>(texels.lanes));
}

Index shape_of(const Texels& texels) {
  Index shape;
  for (const uint64_t extent : texels.size) {
    if (extent != 0) shape.insert(shape.begin(), static_cast<int64_t>(extent));
  }
  return shape;
}

// Fields that do not apply keep their defaults, so that a zeroed description raises no finding.
Sampler sampler_of(const TextureMade& made, Resource resource, const Array& elements) {
  Sampler sampler{.filter = made.filter == 0 ? Filter::point : Filter::linear,
                  .border = made.border,
                  .normalized_coords = (made.flags & normalized_coordinates) != 0};
  if ((made.flags & read_as_integer) == 0 && !is_float(elements.type.scalar()) &&
      size_of(elements.type.scalar()) < 4) {
    sampler.read = ReadMode::normalized;
  }
  for (int axis = 0; axis < 3; ++axis) {
    const auto mode =
        static_cast<Address>(made.address_modes[axis < elements.layout.rank ? axis : 0] % 4);
    if (resource != Resource::linear || mode != Address::wrap) sampler.address[axis] = mode;
  }
  if (resource != Resource::mipmapped) return sampler;
  sampler.mip_filter = made.mip_filter == 0 ? Filter::point : Filter::linear;
  sampler.lod_bias = made.lod_bias;
  sampler.min_lod = std::min(made.min_lod, lod_limit);
  sampler.max_lod = std::min(made.max_lod, lod_limit);
  sampler.trilinear_optimization = (made.flags & no_trilinear_optimization) == 0;
  return sampler;
}

}  // namespace

Array array_of(const Region& region) {
  const Allocated& made = region.made;
  Array array{.name = region.name, .allocation = region.allocation};
  const int64_t size_bytes = region.whole().width_bytes;
  if (made.kind == MemoryKind::array) {
    array.type = type_of(made.texels);
    array.layout = Layout::dense(array.type.size_bytes(), shape_of(made.texels));
  } else if (const auto pitch = static_cast<int64_t>(made.pitch_bytes); pitch != 0) {
    const Index shape{size_bytes / pitch, static_cast<int64_t>(made.row_bytes)};
    array.layout = Layout::pitched(1, shape, pitch);
  } else {
    array.layout = Layout::dense(1, Index{size_bytes});
  }
  check_fits(array, size_bytes);
  return array;
}

Array array_of(const Region& region, const Shown& shown) {
  Array array{.name = shown.name, .allocation = region.allocation, .type = Type::parse(shown.type)};
  const int64_t element_bytes = array.type.size_bytes();
  if (shown.element_bytes != 0 && shown.element_bytes != element_bytes) {
    refuse("{} has {} bytes, and the program's element has {}", shown.type, element_bytes,
           shown.element_bytes);
  }
  if (!shown.strides_bytes.empty() && shown.strides_bytes.size() != shown.shape.size()) {
    refuse("it needs as many strides as its shape has axes");
  }
  const Index strides = shown.strides_bytes.empty()
                            ? Layout::dense(element_bytes, shown.shape).strides()
                            : shown.strides_bytes;
  array.layout = Layout::strided(element_bytes, shown.shape, strides,
                                 static_cast<int64_t>(shown.address - region.made.address));
  // Python's shapes are the library's own, so they are right.
  if (shown.lasting == 0 && array.layout.span().end > region.whole().width_bytes) {
    refuse(
        "it goes on past its allocation of {}, as tensors do in PyTorch's expandable segments; "
        "record with --no-pool",
        format_bytes(region.whole().width_bytes));
  }
  check_fits(array, region.whole().width_bytes);
  return array;
}

Texture texture_of(const Region& region, const TextureMade& made) {
  if (made.resource >= resources.size() || made.has_view != 0 || (made.flags & srgb) != 0 ||
      region.made.texels.layered != 0) {
    refuse("layered, cube-map and sRGB textures and resource views are not modelled");
  }
  const Resource resource = resources.at(made.resource);
  Array elements = array_of(region);
  if (region.made.kind != MemoryKind::array) {
    const int64_t texel_bytes = type_of(made.texels).size_bytes();
    Shown view{.name = region.name, .type = type_of(made.texels).name(), .address = made.address};
    if (resource == Resource::linear) {
      view.shape = {static_cast<int64_t>(made.size_bytes) / texel_bytes};
    } else {
      view.shape = shape_of(made.texels);
      view.strides_bytes = {static_cast<int64_t>(made.pitch_bytes), texel_bytes};
    }
    elements = array_of(region, view);
  }
  const std::array levels{gridscope::shape_of(elements)};
  Texture texture{.elements = elements};
  texture.description =
      describe_texture(levels, resource, sampler_of(made, resource, elements),
                       std::max(static_cast<int>(region.made.texels.levels), 1), {});
  texture.probe = texture.middle();
  return texture;
}

}  // namespace gridscope::record
