#include "app/capture/texture_json.hpp"

#include "app/capture/workspace_json.hpp"
#include "app/workspace/textures/textures.hpp"
#include "gpu/texture/binding.hpp"

namespace gridscope {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(Sampler, filter, address, normalized_coords, read,
                                                mip_filter, lod_bias, min_lod, max_lod,
                                                trilinear_optimization)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(TextureDisplay, pictures, lane, level, page, axis,
                                                span)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(AccessBenchmark, device, from_hardware, side,
                                                gigabytes_per_second)

namespace {

// The border and the probe may be NaN or infinite, which JSON lacks, so they are saved as bits.
using ProbeBits = std::array<uint64_t, 4>;

// The description is worked out again, so a damaged file meets the same checks as a command.
Texture texture_from_json(const Json& json, const Workspace& workspace) {
  Texture texture{.name = json.at("name"),
                  .elements = array_from_json(json.at("elements"), workspace),
                  .made_at = json.at("made_at"),
                  .probe = std::bit_cast<SamplePoint>(json.at("probe_bits").get<ProbeBits>())};
  Sampler sampler = json.at("sampler");
  sampler.border = std::bit_cast<std::array<float, 4>>(json.at("border_bits").get<FetchWords>());
  const std::array level{shape_of(texture.elements)};
  texture.description =
      describe_texture(level, json.at("resource"), sampler, json.at("levels"), {});
  if (texture.made_at < 1 || texture.made_at > workspace.present()) {
    refuse("texture '{}' is made by event {}, and there are {}", texture.name, texture.made_at,
           workspace.present());
  }
  const Allocation& allocation = workspace.allocation_of(texture.elements);
  const bool is_lent = !allocation.owner.empty();
  if (texture.description.copies() &&
      (is_lent || texture.description.span().end != allocation.size_bytes)) {
    refuse("texture '{}' needs {} bytes of its own, and its allocation has {}", texture.name,
           texture.description.span().end, allocation.size_bytes);
  }
  return texture;
}

}  // namespace

Json textures_to_json(const Workspace& workspace) {
  const Textures& state = workspace.get<Textures>();
  if (state.all.empty() && state.benchmark.side == 0 && state.display == TextureDisplay{}) {
    return nullptr;
  }
  Json textures = Json::array();
  for (const Texture& texture : state.all) {
    const TextureDescription& description = texture.description;
    textures.push_back({{"name", texture.name},
                        {"elements", array_to_json(texture.elements)},
                        {"resource", description.resource},
                        {"levels", description.levels},
                        {"sampler", description.sampler},
                        {"border_bits", std::bit_cast<FetchWords>(description.sampler.border)},
                        {"made_at", texture.made_at},
                        {"probe_bits", std::bit_cast<ProbeBits>(texture.probe)}});
  }
  Json saved{{"textures", std::move(textures)},
             {"display", state.display},
             {"benchmark", state.benchmark}};
  if (state.display.range) saved["range"] = *state.display.range;
  return saved;
}

void load_textures(const Json& json, Workspace& workspace,
                   void (*check_name)(const Workspace&, const std::string&)) {
  for (const Json& saved : json.at("textures")) {
    const Texture texture = texture_from_json(saved, workspace);
    check_name(workspace, texture.name);
    workspace.edit<Textures>().all.put(texture);
  }
  Textures& state = workspace.edit<Textures>();
  state.benchmark = json.at("benchmark");
  TextureDisplay& display = state.display = json.at("display");
  if (json.contains("range")) display.range = json["range"].get<std::array<double, 2>>();
  display.lane = std::clamp(display.lane, -1, 3);
  display.span = std::clamp(display.span, TextureDisplay::least_span, TextureDisplay::most_span);
}

}  // namespace gridscope
