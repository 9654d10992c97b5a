// Textures as a subject: how they are listed, freed, saved and loaded.
#include "app/capture/workspace_json.hpp"
#include "app/commands/textures/texture_commands.hpp"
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

const Catalog<Texture>& textures_of(const Workspace& workspace) {
  return workspace.get<Textures>().all;
}

std::string brief_of(const Workspace& workspace, const std::string& name) {
  const TextureDescription& texture = textures_of(workspace).at(name).description;
  return fmt::format("{} · {}", name_of(texture.resource),
                     format_extent(texture.size, texture.rank));
}

void remove(Engine& engine, const std::string& name) {
  Catalog<Texture>& textures = engine.workspace.edit<Textures>().all;
  const Texture texture = textures.at(name);
  textures.erase(name);
  const auto shares_copy = [&](const Texture& other) {
    return other.elements.allocation == texture.elements.allocation;
  };
  if (texture.description.copies() && std::ranges::none_of(textures, shares_copy)) {
    engine.free_allocation(texture.elements.allocation);
  }
}

void check_unused(const Workspace& workspace, const std::string& array) {
  for (const Texture& texture : textures_of(workspace)) {
    if (texture.description.copies() || texture.elements.name != array) continue;
    refuse("texture '{}' is bound to the memory of '{}'; `free {}` first", texture.name, array,
           quote(texture.name));
  }
}

// The border and the probe may be NaN or infinite, which JSON lacks, so they are saved as bits.
using ProbeBits = std::array<uint64_t, 4>;

Json save(Engine& engine, CaptureWriter&) {
  const Textures& state = engine.workspace.get<Textures>();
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

// The description is worked out again, so a damaged file meets the same checks as a command.
Texture texture_from_json(const Json& json, const Workspace& workspace) {
  Texture texture{.name = json.at("name"),
                  .elements = array_from_json(json.at("elements"), workspace),
                  .made_at = json.at("made_at"),
                  .probe = std::bit_cast<SamplePoint>(json.at("probe_bits").get<ProbeBits>())};
  check_new_name(workspace, texture.name);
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
  const bool is_lent = !allocation.lender.empty();
  if (texture.description.copies() &&
      (is_lent || texture.description.span().end != allocation.size_bytes)) {
    refuse("texture '{}' needs {} bytes of its own, and its allocation has {}", texture.name,
           texture.description.span().end, allocation.size_bytes);
  }
  return texture;
}

void load(Workspace& workspace, const Json& json, CaptureReader&) {
  for (const Json& saved : json.at("textures")) {
    const Texture texture = texture_from_json(saved, workspace);
    workspace.edit<Textures>().all.push_back(texture);
  }
  Textures& state = workspace.edit<Textures>();
  state.benchmark = json.at("benchmark");
  TextureDisplay& display = state.display = json.at("display");
  if (json.contains("range")) display.range = json["range"].get<std::array<double, 2>>();
  display.lane = std::clamp(display.lane, -1, 3);
  display.span = std::clamp(display.span, TextureDisplay::least_span, TextureDisplay::most_span);
}

}  // namespace

Subject texture_subject() {
  return {
      .key = "textures",
      .title = "Textures",
      .names = [](const Workspace& workspace) { return textures_of(workspace).names(); },
      .has = [](const Workspace& workspace,
                const std::string& name) { return textures_of(workspace).find(name) != nullptr; },
      .describe = brief_of,
      .views = [](const Workspace&, const std::string&) { return Words{"texture"}; },
      .findings = texture_findings,
      .remove = remove,
      .check_unused = check_unused,
      .follow = release_stale_textures,
      .save = save,
      .load = load};
}

}  // namespace gridscope
