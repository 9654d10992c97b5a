// Commands that make textures, change their samplers, and repack arrays for them.
#include "app/commands/textures/texture_commands.hpp"

#include "app/commands/core/array_making.hpp"
#include "app/commands/textures/sampler_flags.hpp"
#include "app/workspace/textures/textures.hpp"
#include "gpu/array/elements.hpp"
#include "gpu/texture/binding.hpp"
#include "gpu/texture/effective.hpp"
#include "gpu/texture/pattern.hpp"

namespace gridscope {
namespace {

// Scripts whose keys become identifiers find each setting with underscores too.
Json with_underscores(const Json& settings) {
  Json both = settings;
  for (const auto& [flag, value] : settings.items()) {
    std::string key = flag;
    std::ranges::replace(key, '-', '_');
    both[key] = value;
  }
  return both;
}

Json describe(const Texture& texture) {
  const TextureDescription& description = texture.description;
  Json effective = with_underscores(sampler_to_json(effective_sampler(description), description));
  effective["resource"] = description.resource;
  Json ignored = Json::array();
  for (const InertSetting& setting : inert_settings(description)) {
    if (setting.requested)
      ignored.push_back({{"setting", setting.flag}, {"reason", setting.reason}});
  }
  return {{"name", texture.name},
          {"resource", description.resource},
          {"format", description.format.type().name()},
          {"size", Index(description.size.begin(), description.size.begin() + description.rank)},
          {"levels", description.levels},
          {"bound", {{"offset", description.offset_bytes}, {"bytes", description.span().size()}}},
          {"requested", sampler_to_json(description.sampler, description)},
          {"effective", std::move(effective)},
          {"ignored", std::move(ignored)}};
}

Access read_of(const Array& array) {
  if (const std::optional<Footprint> rows = as_rows(array.layout)) {
    return {array.allocation, *rows, AccessMode::read};
  }
  const ByteRange span = array.layout.span();
  return {array.allocation, {span.begin, span.size()}, AccessMode::read, Certainty::unknown};
}

// Gives the texture an allocation of its own, with every level in it.
void copy_levels(Engine& engine, Texture& texture, const Words& sources,
                 const std::vector<ArrayView>& levels) {
  const TextureDescription& description = texture.description;
  const int64_t size_bytes = description.span().size();
  Array& elements = texture.elements;
  elements.allocation = engine.add_allocation(texture.name, engine.device().allocate(size_bytes));
  elements.layout = Layout::dense(elements.type.size_bytes(), elements.layout.shape());
  Event event{.kind = EventKind::copy,
              .name = "texels of " + texture.name,
              .detail = fmt::format("{} bytes from {}", format_count(size_bytes),
                                    fmt::join(sources, ", "))};
  for (const std::string& source : sources) {
    event.accesses.push_back(read_of(engine.workspace.arrays.at(source)));
  }
  event.accesses.push_back({elements.allocation, {.width_bytes = size_bytes}});
  std::byte* to = engine.view(elements).allocation;
  texture.made_at = engine.record(std::move(event),
                                  [&] { copy_texels(engine.device(), levels, description, to); });
}

// Binding now makes a refusal by the card part of this command.
Json put_texture(Engine& engine, const Texture& texture) {
  if (texture.made_at <= engine.workspace.cursor) bind_texture(engine, texture);
  engine.workspace.edit<Textures>().all.put(texture);
  return describe(texture);
}

Json make_texture(Engine& engine, const Arguments& arguments) {
  constexpr int most_levels = 64;
  Texture texture{.name = arguments.text("NAME")};
  check_new_name(engine.workspace, texture.name);
  const Words sources = arguments.list("--of");
  if (sources.empty()) refuse("--of names no array; `list` shows what there is");
  const auto resource = arguments.choice<Resource>("--resource");
  std::vector<ArrayView> levels;
  for (const std::string& source : sources) levels.push_back(engine.view(source));
  texture.elements = engine.workspace.arrays.at(sources[0]);
  if (resource == Resource::linear) {
    texture.elements = as_pixels(texture.elements);
    levels[0] = engine.view(texture.elements);
  }
  texture.made_at = engine.workspace.allocation_of(texture.elements).made_by->id;

  // The format comes first, since it says how the border is to be read.
  const auto describe_with = [&](const Sampler& sampler) {
    return describe_texture(levels, resource, sampler,
                            static_cast<int>(arguments.integer_in("--levels", 0, most_levels, 0)),
                            engine.device().info().limits);
  };
  const Sampler initial{.normalized_coords = arguments.has("--normalized-coords")};
  texture.description = describe_with(sampler_from(arguments, describe_with(initial)));
  texture.probe = texture.middle();
  if (texture.description.copies()) copy_levels(engine, texture, sources, levels);
  return put_texture(engine, texture);
}

Json change_sampler(Engine& engine, const Arguments& arguments) {
  Texture texture = engine.workspace.get<Textures>().all.at(arguments.text("NAME"));
  if (arguments.has("--as")) {
    texture.name = arguments.text("--as");
    check_new_name(engine.workspace, texture.name);
  }
  const TexturePlane before = texture.plane();
  Sampler sampler = sampler_from(arguments, texture.description);
  sampler.normalized_coords = arguments.on_off("--normalized-coords", sampler.normalized_coords);
  const std::array level{shape_of(texture.elements)};
  texture.description = describe_texture(level, texture.description.resource, sampler,
                                         texture.description.levels, engine.device().info().limits);
  for (int axis = 0; axis < 3; ++axis) {
    texture.probe.at[axis] =
        texture.probe.at[axis] * before.units[axis] / texture.plane().units[axis];
  }
  return put_texture(engine, texture);
}

Json repack_array(Engine& engine, const Arguments& arguments) {
  const Array source = engine.workspace.arrays.at(arguments.text("--of"));
  const ArrayView from = engine.view(source);
  const TexelGrid grid = TexelGrid::of(from);
  const TexelFormat nearest = nearest_format(grid.type);
  Array array{.name = arguments.text("NEW"),
              .type = Type::parse(arguments.text("--type", nearest.type().name()))};
  if (!TexelFormat::of(array.type) || array.type.lane_count() < grid.type.lane_count()) {
    refuse("--type {} is no texel format with room for {} lanes; {} is the nearest",
           array.type.name(), grid.type.lane_count(), nearest.type().name());
  }
  array.layout = Layout::dense(array.type.size_bytes(), grid.layout.shape());
  array = allocate_array(engine, array, array.layout.rank == 2 ? "auto" : "");
  const ArrayView to = engine.view(array);
  int64_t changed = 0;
  if (array.layout.count() > 0) {
    const Footprint rows = rows_of(array, engine.workspace.allocation_of(array));
    engine.record({.name = fmt::format("repack {} as {}", source.name, array.name),
                   .detail = fmt::format("{} to {}", grid.type.name(), array.type.name()),
                   .accesses = {read_of(source), {array.allocation, rows}}},
                  [&] { changed = repack(engine.device(), from, to); });
  }
  Json reply = describe_array(engine.workspace, array);
  reply["changed"] = changed;
  return reply;
}

Json make_pattern(Engine& engine, const Arguments& arguments) {
  Array array{.name = arguments.text("NAME"),
              .type = Type::parse(arguments.text("--type", "float"))};
  const auto pattern = arguments.choice<TestPattern>("--kind", TestPattern::rings);
  const std::optional<TexelFormat> format = TexelFormat::of(array.type);
  if (!format || array.type.scalar() == Scalar::boolean) {
    refuse(
        "--type {} is no texel format; use 1, 2 or 4 lanes of half, float or an integer of up "
        "to 32 bits",
        array.type.name());
  }
  constexpr int64_t longest_side = 1 << 30;
  const Index shape = arguments.integers("--shape");
  const auto is_side = [](int64_t side) { return side >= 1 && side <= longest_side; };
  if (shape.empty() || shape.size() > 3 || !std::ranges::all_of(shape, is_side)) {
    refuse("--shape is '{}', and must be 1 to 3 sides of 1 to {}", fmt::join(shape, ","),
           longest_side);
  }
  array.layout = Layout::dense(array.type.size_bytes(), shape);
  array = allocate_array(engine, array, shape.size() == 2 ? "auto" : "");
  std::byte* allocation = engine.view(array).allocation;
  const Footprint rows = rows_of(array, engine.workspace.allocation_of(array));
  engine.record({.name = fmt::format("{} into {}", name_of(pattern), array.name),
                 .accesses = {{array.allocation, rows}}},
                [&] { fill_pattern(engine.device(), pattern, *format, array.layout, allocation); });
  return describe_array(engine.workspace, array);
}

}  // namespace

void add_texture_commands(CommandTable& table) {
  table.add({fmt::format("texture NAME --of A,... --resource linear|pitch2d|array|mipmapped "
                         "[--levels N] [--normalized-coords] {}",
                         sampler_flags),
             "Makes a texture. `linear` and `pitch2d` bind A's own memory; the others copy it. "
             "Several arrays are the mip levels; from one, the levels are generated. `--address` "
             "takes a mode for each axis, x first. Defaults: point, clamp, element, all levels. "
             "Replies the `requested` and `effective` settings, and those that are `ignored`.",
             Effect::writes, make_texture});
  table.add({fmt::format("sampler NAME [--as NEW] [--normalized-coords on|off] {}", sampler_flags),
             "Changes the settings given and keeps the rest. With `--as`, makes a second texture "
             "of the same texels instead. Replies as `texture`.",
             Effect::edits, change_sampler});
  table.add(
      {"repack NEW --of NAME [--type T]",
       "Copies an array into a form that any texture can bind: three lanes become four, "
       "64-bit scalars floats, and rows get an aligned pitch. Replies as `info`, and how many "
       "scalars `changed` their value.",
       Effect::writes, repack_array});
  table.add(
      {"pattern NAME --shape S [--kind rings|checker|ramp|noise] [--type T]",
       "Makes an array that holds a test picture, to try samplers on. Floats run from 0 to 1, "
       "integers from 0 to their largest value. Replies as `info`.",
       Effect::writes, make_pattern});
}

}  // namespace gridscope
