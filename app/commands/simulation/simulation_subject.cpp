// The simulation as a subject: how it is listed, freed, saved and loaded.
#include <set>

#include "app/commands/simulation/simulation_commands.hpp"
#include "gpu/matter/material_parameters.hpp"

template <class T>
struct nlohmann::adl_serializer<glm::vec<3, T>> {
  static void to_json(gridscope::Json& json, glm::vec<3, T> v) { json = {v.x, v.y, v.z}; }
  static void from_json(const gridscope::Json& json, glm::vec<3, T>& v) {
    v = {json.at(0).get<T>(), json.at(1).get<T>(), json.at(2).get<T>()};
  }
};

namespace gridscope {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(TriangleMesh, vertices, triangles)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(HeightField, columns, rows, heights)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Collider, name, shape, boundary, friction, position, velocity,
                                   normal, size, radius)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Scene, dim, cell_width, gravity, dt, frame_seconds,
                                   memory_limit_bytes, skip_reset_grid,
                                   skip_copy_grid_projection_data, colliders)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(SimulationClock, time, substeps, next_stage, dt, stable_dt,
                                   rebuilds, collider_queries, first_unstable_substep,
                                   first_unstable_bound)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(SubstepBounds, node_speed, wave_speed, clearance_cells)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(SimulationHeader, clock, particle_count, block_capacity,
                                   previous_block_count, next_block_count, previous_holds_velocity,
                                   next_holds_velocity, bounds, measured, needs_rebuild,
                                   projections_stale)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(ParticleStatistics, particles, failed, broken, mass,
                                   center_of_mass, momentum, angular_momentum, kinetic_energy,
                                   potential_energy, elastic_energy, max_speed, max_wave_speed, min,
                                   max)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Moment, event, run, header, statistics, stage_milliseconds,
                                   device_bytes, visited_min, visited_max)

namespace {

// Things that several moments share are saved once, and named by their place in a list.
class SharedItems {
 public:
  Json items = Json::array();

  int64_t number_of(const void* item, const std::function<Json()>& save) {
    if (!numbers_.contains(item)) {
      Json saved = save();
      numbers_[item] = std::ssize(items);
      items.push_back(std::move(saved));
    }
    return numbers_[item];
  }

 private:
  std::map<const void*, int64_t> numbers_;
};

Json save_scene(const Scene& scene, SharedItems& meshes, SharedItems& fields) {
  Json saved = scene;
  saved["materials"] = Json::array();
  for (const Material& material : scene.materials) {
    Json& entry = saved["materials"].emplace_back();
    entry = {{"name", material.name}, {"model", material.model}, {"color", material.color}};
    for (const auto& each : material_parameters) entry[each.name] = material.*each.value;
  }
  for (std::size_t i = 0; i < scene.colliders.size(); ++i) {
    Json& entry = saved["colliders"][i];
    if (const TriangleMesh* mesh = scene.colliders[i].mesh.get()) {
      entry["mesh"] = meshes.number_of(mesh, [&] { return Json(*mesh); });
    }
    if (const HeightField* field = scene.colliders[i].height_field.get()) {
      entry["heights"] = fields.number_of(field, [&] { return Json(*field); });
    }
  }
  return saved;
}

// The present and the cursor's state, then the latest that `seek` reaches, within the host budget.
std::set<const KeptTables*> tables_to_save(Engine& engine) {
  const auto& moments = engine.workspace.get<SimulationState>().moments;
  std::set<const KeptTables*> chosen{moments.back()->kept.get()};
  if (const auto shown = find_moment(engine.workspace)) chosen.insert(shown->kept.get());
  int64_t room = engine.history().budget_bytes();
  for (int64_t i = moments.size() - 2; i >= 0; --i) {
    const Moment& moment = *moments[i];
    if (moment.event == moments[i + 1]->event || !moment.kept->complete()) continue;
    const int64_t bytes = moment.device_bytes / 2;  // the rest is scratch
    if (bytes <= room && chosen.insert(moment.kept.get()).second) room -= bytes;
  }
  return chosen;
}

Json save_tables(Engine& engine, const KeptTables& kept, CaptureWriter& writer) {
  Json numbers = Json::array();
  if (kept.complete()) {
    for (const auto& table : kept.tables)
      numbers.push_back(table ? writer.put_snapshot(*table) : 0);
    return numbers;
  }
  for (const SimulationTable& table : live_tables(engine, kept)) {
    numbers.push_back(table.size_bytes > 0 ? writer.put_device_bytes(table.data, table.size_bytes)
                                           : 0);
  }
  return numbers;
}

Json save(Engine& engine, CaptureWriter& writer) {
  if (!has_simulation(engine.workspace)) return nullptr;
  const std::set<const KeptTables*> chosen = tables_to_save(engine);
  SharedItems scenes;
  SharedItems meshes;
  SharedItems fields;
  SharedItems tables;
  Json moments = Json::array();
  for (const auto& moment : engine.workspace.get<SimulationState>().moments) {
    Json& saved = moments.emplace_back(*moment);
    saved["scene"] = scenes.number_of(moment->scene.get(),
                                      [&] { return save_scene(*moment->scene, meshes, fields); });
    saved["tables"] = tables.number_of(moment->kept.get(), [&] {
      return chosen.contains(moment->kept.get()) ? save_tables(engine, *moment->kept, writer)
                                                 : Json::array();
    });
    for (const Finding& finding : moment->findings) {
      saved["findings"].push_back(Json::array({finding.kind, finding.severity, finding.message}));
    }
  }
  return {{"moments", std::move(moments)},
          {"scenes", std::move(scenes.items)},
          {"meshes", std::move(meshes.items)},
          {"height_fields", std::move(fields.items)},
          {"tables", std::move(tables.items)}};
}

template <class T>
std::vector<std::shared_ptr<const T>> load_shared(const Json& list) {
  std::vector<std::shared_ptr<const T>> items;
  for (const Json& item : list) items.push_back(std::make_shared<const T>(item.get<T>()));
  return items;
}

std::vector<std::shared_ptr<const Scene>> load_scenes(const Json& saved) {
  const auto meshes = load_shared<TriangleMesh>(saved.at("meshes"));
  const auto fields = load_shared<HeightField>(saved.at("height_fields"));
  std::vector<std::shared_ptr<const Scene>> scenes;
  for (const Json& json : saved.at("scenes")) {
    Scene scene = json;
    for (const Json& entry : json.at("materials")) {
      Material material{
          .name = entry.at("name"), .model = entry.at("model"), .color = entry.value("color", -1)};
      for (const auto& each : material_parameters) material.*each.value = entry.at(each.name);
      scene.materials.push_back(std::move(material));
    }
    for (std::size_t i = 0; i < scene.colliders.size(); ++i) {
      const Json& entry = json.at("colliders").at(i);
      Collider& collider = scene.colliders[i];
      if (entry.contains("mesh")) collider.mesh = meshes.at(entry["mesh"]);
      if (entry.contains("heights")) collider.height_field = fields.at(entry["heights"]);
    }
    validate(scene);
    scenes.push_back(std::make_shared<const Scene>(std::move(scene)));
  }
  return scenes;
}

// A simulation that has blown up has sums that are not finite, and those are saved as words.
void read_non_finite(Json& json) {
  if (json.is_structured()) {
    for (Json& part : json) read_non_finite(part);
  } else if (json == "nan" || json == "inf" || json == "-inf") {
    json = parse_real(json.get<std::string>(), "a saved number");
  }
}

void load(Workspace& workspace, const Json& saved, CaptureReader& reader) {
  const auto scenes = load_scenes(saved);
  std::vector<std::shared_ptr<KeptTables>> tables;
  for (const Json& numbers : saved.at("tables")) {
    KeptTables& kept = *tables.emplace_back(std::make_shared<KeptTables>());
    for (const int64_t number : numbers) {
      kept.tables.push_back(number == 0 ? nullptr : reader.snapshot(number));
    }
  }
  auto& moments = workspace.edit<SimulationState>().moments;
  for (Json json : saved.at("moments")) {
    read_non_finite(json);
    Moment moment = json;
    if (moment.run < 1 || moment.run > moment.event || moment.event > workspace.present() ||
        (!moments.empty() && moment.event < moments.back()->event) || moment.clock().substeps < 0 ||
        moment.clock().substeps > int64_t{1} << 56) {
      refuse("a state of the simulation is out of order, at event {}", moment.event);
    }
    moment.scene = scenes.at(json.at("scene"));
    moment.kept = tables.at(json.at("tables"));
    for (const Json& finding : json["findings"]) {
      moment.findings.push_back({finding.at(0), finding.at(1), finding.at(2), simulation_name});
    }
    moments.push_back(std::make_shared<const Moment>(std::move(moment)));
  }
}

void remove(Engine& engine, const std::string&) {
  Workspace& workspace = engine.workspace;
  std::set<AllocationId> lent;
  for (const Array& array : Arrays(workspace.arrays)) {
    if (workspace.allocation_of(array).owner != simulation_name) continue;
    for (const Subject& subject : all_subjects()) {
      if (subject.check_unused) subject.check_unused(workspace, array.name);
    }
    lent.insert(array.allocation);
    workspace.arrays.erase(array.name);
  }
  for (const AllocationId id : lent) engine.free_allocation(id);
  workspace.edit<SimulationState>() = {};
  workspace.playing = false;
}

std::string describe(const Workspace& workspace, const std::string&) {
  const auto moment = find_moment(workspace);
  if (!moment) return "not started yet";
  return fmt::format("{}D · {} particles", moment->scene->dim,
                     format_count(moment->statistics.particles));
}

}  // namespace

Subject simulation_subject() {
  return {.key = "simulation",
          .title = "Simulation",
          .names =
              [](const Workspace& workspace) {
                return has_simulation(workspace) ? Words{simulation_name} : Words{};
              },
          .describe = describe,
          .views = [](const Workspace&,
                      const std::string&) { return Words{"grid", "grid-compare", "grid-memory"}; },
          .findings =
              [](const Workspace& workspace) {
                const auto moment = find_moment(workspace);
                return moment ? moment->findings : std::vector<Finding>{};
              },
          .remove = remove,
          .follow = follow_simulation,
          .save = save,
          .load = load};
}

}  // namespace gridscope
