// Commands that fetch from textures, and say how each value came about.
#include <fstream>

#include "app/commands/textures/texture_commands.hpp"
#include "app/files/atomic_file.hpp"
#include "app/workspace/element.hpp"
#include "app/workspace/textures/textures.hpp"
#include "gpu/texture/cuda_source.hpp"
#include "gpu/texture/element_fetch.hpp"

namespace gridscope {
namespace {

enum class SourceForm { program, runtime, driver };
constexpr auto names_of(SourceForm) { return std::array{"program", "runtime", "driver"}; }

const char* source_of(Engine& engine) { return engine.device().is_cuda() ? "hardware" : "model"; }

const Texture& texture_from(const Workspace& workspace, const Arguments& arguments) {
  const std::string& name = arguments.text("NAME");
  if (workspace.arrays.find(name) != nullptr) {
    refuse("'{}' is an array; make a texture of it with `texture NAME --of {} --resource array`",
           name, quote(name));
  }
  return workspace.get<Textures>().all.at(name);
}

// Without --at this is the probe, so that `--lod` alone changes only the level.
SamplePoint point_from(const Arguments& arguments, const Texture& texture) {
  SamplePoint point = arguments.has("--at") ? SamplePoint{} : texture.probe;
  point.lod = arguments.real("--lod", point.lod);
  if (!arguments.has("--at")) return point;
  const std::vector<double> at = arguments.reals("--at");
  const int rank = texture.description.rank;
  if (std::ssize(at) != rank) {
    refuse("--at has {} coordinates, and the {}D texture '{}' takes {}, x first", at.size(), rank,
           texture.name, rank);
  }
  std::ranges::copy(at, point.at.begin());
  return point;
}

// A texture in the other pane is being compared with this one, so its probe goes to the same texel.
void move_probe(Workspace& workspace, const Texture& texture, const SamplePoint& point) {
  Catalog<Texture>& textures = workspace.edit<Textures>().all;
  textures.edit(texture.name).probe = point;
  if (std::ranges::count(workspace.panes, texture.name, &Pane::subject) == 0) return;
  for (const Pane& pane : workspace.panes) {
    if (pane.subject == texture.name || textures.find(pane.subject) == nullptr) continue;
    Texture& other = textures.edit(pane.subject);
    if (other.description.rank != texture.description.rank) continue;
    other.probe.lod = point.lod;
    for (int axis = 0; axis < other.description.rank; ++axis) {
      other.probe.at[axis] = point.at[axis] * texture.plane().units[axis] / other.plane().units[axis];
    }
  }
}

Json describe_tap(const Explanation& fetch, const Tap& tap) {
  const auto axes = std::span(tap.is_border ? tap.place : tap.texel).first(fetch.texture.rank);
  return {{"index", Index(axes.rbegin(), axes.rend())},
          {"weight", static_cast<double>(tap.weight) / fixed_one},
          {"value", fetch.value_of(tap)},
          {"ideal_weight", tap.ideal_weight},
          {"level", tap.level},
          {"border", tap.is_border}};
}

Json describe_steps(const Explanation& fetch) {
  Json levels = Json::array();
  for (const LevelSteps& level : fetch.steps) {
    if (level.weight == 0) continue;
    Json entry{{"level", level.level}, {"weight", static_cast<double>(level.weight) / fixed_one}};
    for (const AxisSteps& axis : std::span(level.axes).first(fetch.texture.rank)) {
      entry["scaled"].push_back(axis.scaled);
      entry["first"].push_back(axis.first());
      entry["fraction"].push_back(static_cast<double>(axis.fraction()) / fixed_one);
    }
    levels.push_back(std::move(entry));
  }
  return levels;
}

Json describe_sample(const Explanation& fetch) {
  const Sample& sample = fetch.sample;
  Json taps = Json::array();
  for (const Tap& tap : fetch.taps) taps.push_back(describe_tap(fetch, tap));
  return {{"value", fetch.texture.decode(sample.value)},
          {"source", fetch.source()},
          {"model", fetch.texture.decode(sample.model)},
          {"ideal", std::vector(sample.ideal.begin(), sample.ideal.begin() + fetch.texture.format.lanes)},
          {"taps", std::move(taps)},
          {"steps", describe_steps(fetch)},
          {"notes", fetch.notes}};
}

Json fetch_flat(Engine& engine, const Array& array, int64_t flat, ReadMode read) {
  const ElementFetch fetch = fetch_element(engine.device(), engine.view(array),
                                           array.layout.offset_of_flat(flat), read,
                                           engine.device().info().limits);
  const Index index = array.layout.index_of_flat(flat);
  return {{"value", fetch.value},
          {"source", source_of(engine)},
          {"flat", flat},
          {"slowest_first", flat_index_slowest_first(array.layout, index)},
          {"fastest_first", flat_index_fastest_first(array.layout, index)},
          {"offset", fetch.offset_bytes},
          {"format", fetch.window.format.type().name()},
          {"texel", fetch.first_texel},
          {"parts", fetch.parts()},
          {"words", fetch.words},
          {"window", {{"offset", fetch.window.offset_bytes}, {"bytes", fetch.window.span().size()}}}};
}

// Nothing is blended, so the model's answer and the ideal one are the element as a load reads it.
Json sample_in_parts(Engine& engine, const Texture& texture, const SamplePoint& point) {
  const Array& array = texture.elements;
  const int64_t flat = texture.element_at(point);
  const std::vector<std::byte> zeros(array.type.size_bytes());
  const Json stored =
      flat < 0 ? array.type.decode(zeros.data()) : read_element(engine, array, flat).lanes;
  Json reply = flat < 0 ? Json{{"value", stored}, {"source", "model"}}
                        : fetch_flat(engine, array, flat, ReadMode::element);
  reply["model"] = reply["ideal"] = stored;
  reply["taps"].push_back(
      {{"index", Index{linear_index(point.at[0])}}, {"weight", 1.0}, {"value", stored}});
  return reply;
}

Json sample(Engine& engine, const Arguments& arguments) {
  const Texture texture = texture_from(engine.workspace, arguments);
  const SamplePoint point = point_from(arguments, texture);
  move_probe(engine.workspace, texture, point);
  if (texture.reads_in_parts()) return sample_in_parts(engine, texture, point);
  return describe_sample(explain(bind_texture(engine, texture), point));
}

int64_t flat_from(const Arguments& arguments, const Array& array) {
  return array.layout.flat_of(arguments.integers("--at"));
}

Json fetch(Engine& engine, const Arguments& arguments) {
  if (const Array* array = engine.workspace.arrays.find(arguments.text("NAME"))) {
    return fetch_flat(engine, *array, flat_from(arguments, *array), ReadMode::element);
  }
  const Texture texture = texture_from(engine.workspace, arguments);
  const TextureDescription& description = texture.description;
  const int64_t flat = flat_from(arguments, texture.elements);
  if (description.resource == Resource::linear) {
    const int64_t index = texture.reads_in_parts() ? flat : texture.texel_of(flat);
    move_probe(engine.workspace, texture, {{static_cast<double>(index)}});
  }
  return fetch_flat(engine, texture.elements, flat, description.sampler.read);
}

Json cuda_source(Engine& engine, const Arguments& arguments) {
  const Texture& texture = texture_from(engine.workspace, arguments);
  const SourceForm form = arguments.choice<SourceForm>("--form", SourceForm::program);
  const std::string text =
      form == SourceForm::program
          ? reproduce_fetch(engine, texture, point_from(arguments, texture))
          : description_source(texture.description,
                               form == SourceForm::driver ? CudaApi::driver : CudaApi::runtime);
  if (!arguments.has("--to")) return {{"text", text}};
  const std::filesystem::path path = arguments.path("--to");
  write_atomically(path, [&](const std::filesystem::path& temporary) {
    if (!(std::ofstream(temporary) << text << std::flush)) {
      refuse("'{}' could not be written; is the disk full?", path.string());
    }
  });
  return {{"path", path.string()}};
}

Json texture_view(Engine& engine, const Arguments& arguments) {
  Textures& textures = engine.workspace.edit<Textures>();
  textures.picture = arguments.choice<TexturePicture>("--picture", textures.picture);
  const bool in_color = lower_case(arguments.text("--lane", "")) == "color";
  textures.lane = in_color ? -1
                  : arguments.has("--lane") ? static_cast<int>(arguments.integer_in("--lane", 0, 3))
                                            : textures.lane;
  return {{"picture", textures.picture},
          {"lane", textures.lane < 0 ? Json("color") : Json(textures.lane)}};
}

}  // namespace

void add_sampling_commands(CommandTable& table) {
  table.add({"sample NAME [--at X,Y,Z] [--lod L]",
             "Fetches once, x first, and puts the window's probe there. Replies the `value` and its "
             "`source` (hardware or model), the `model`'s value, the `ideal` one with unrounded "
             "weights, the `taps` with `index` (slowest axis first), `weight` and `value`, the "
             "`steps` on each level, and `notes`.",
             Effect::views, sample});
  table.add({"fetch NAME --at I,J,...",
             "Reads an element of a texture or an array through a linear texture, in parts where "
             "the hardware lacks the type. Replies the `value`, the `flat` index worked out "
             "`slowest_first` and `fastest_first`, the `words` fetched, and the `window` bound.",
             Effect::views, fetch});
  table.add({"cuda-source NAME [--form program|runtime|driver] [--at X,Y,Z] [--lod L] [--to PATH]",
             "Replies as `text`, or writes to a file, a CUDA program that repeats the last sample "
             "or the one given; or the texture's descriptions in the runtime or the driver API.",
             Effect::reads, cuda_source});
  table.add({"texture-view [--picture value|ideal|error] [--lane 0|1|2|3|color]",
             "Chooses what texture views paint: the fetched value, the ideal one, or their "
             "difference.",
             Effect::views, texture_view});
}

}  // namespace gridscope
