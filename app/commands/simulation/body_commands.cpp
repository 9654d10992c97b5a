// Commands that add particles to the simulation, and write them to files.
#include <glm/geometric.hpp>

#include <numbers>

#include "app/commands/simulation/simulation_commands.hpp"
#include "app/files/array_file.hpp"
#include "app/files/array_writer.hpp"
#include "app/files/mesh_file.hpp"
#include "gpu/mpm/mesh_fill.hpp"

namespace gridscope {
namespace {

constexpr const char* body_flags = "[--per-axis N] [--velocity X,Y,Z] [--spin X,Y,Z]";

class BodyMaker {
 public:
  BodyMaker(Engine& engine, const Arguments& arguments)
      : engine_(engine), scene_(moment_of(engine.workspace).scene) {
    body.material =
        static_cast<int>(require_name(scene_->materials, arguments.text("--material"), "material"));
    spacing_ =
        scene_->cell_width / static_cast<double>(arguments.integer_in("--per-axis", 1, 16, 2));
    body.particle_volume = std::pow(spacing_, dim());
    body.velocity = vector_of(arguments, "--velocity", dim(), glm::dvec3(0));
    body.spin = dim() == 2 ? glm::dvec3(0, 0, arguments.finite("--spin", 0))
                           : vector_of(arguments, "--spin", 3, glm::dvec3(0));
  }

  int dim() const { return scene_->dim; }

  // Refuses at once a body that fills this share of the box and would not fit.
  Lattice lattice(Corners box, double share) const {
    if (dim() == 2) box.min.z = box.max.z = 0;
    const Lattice lattice{dim(), box.min, box.max, spacing_};
    simulation_of(engine_).check_room_for(lattice.point_count() * share);
    if (lattice.point_count() > max_particles) {
      refuse(
          "the box around the body has {:.4g} lattice points, and the limit is {}; use a larger "
          "cell or a smaller body",
          lattice.point_count(), format_count(max_particles));
    }
    return lattice;
  }

  Json add(const std::string& name) {
    const int64_t count = std::ssize(body.positions);
    if (count == 0) {
      refuse(
          "the body holds no particle, since they are {:g} m apart; make it larger, or use a "
          "smaller cell or a higher --per-axis",
          spacing_);
    }
    add_body(engine_, body, name);
    const double volume = static_cast<double>(count) * body.particle_volume;
    return {{"particles", count},
            {"volume", volume},
            {"mass", volume * scene_->materials[body.material].density},
            {"total_particles", moment_of(engine_.workspace).statistics.particles}};
  }

  Body body;

 private:
  Engine& engine_;
  std::shared_ptr<const Scene> scene_;
  double spacing_;
};

Json box(Engine& engine, const Arguments& arguments) {
  BodyMaker maker(engine, arguments);
  maker.body.positions = maker.lattice(corners_of(arguments, maker.dim()), 1).points();
  return maker.add("sim box");
}

Json sphere(Engine& engine, const Arguments& arguments) {
  BodyMaker maker(engine, arguments);
  const glm::dvec3 center = vector_of(arguments, "--center", maker.dim());
  const double radius = positive(arguments, "--radius");
  const Lattice lattice =
      maker.lattice({center - radius, center + radius}, std::numbers::pi / (2 * maker.dim()));
  maker.body.positions = lattice.points_where(
      [&](glm::ivec3 at) { return glm::distance(lattice.point(at), center) <= radius; });
  return maker.add("sim sphere");
}

void read_point_list(const std::filesystem::path& path, int dim, Body& body) {
  const HostArray list = read_host_array(path);
  const int64_t columns = list.layout.extents[1];
  if (list.layout.rank != 2 || list.type.lane_count() != 1 || list.layout.count() == 0 ||
      (columns != dim && columns != 2 * dim)) {
    refuse(
        "'{}' is {} [{}]; a {}D point list is numbers of shape [N, {}], or [N, {}] with "
        "velocities",
        path.string(), list.type.name(), fmt::join(list.layout.shape(), ", "), dim, dim, 2 * dim);
  }
  for (int64_t first = 0; first < list.layout.count(); first += dim) {
    const glm::vec3 vector(list.value(first), list.value(first + 1),
                           dim == 2 ? 0 : list.value(first + 2));
    if (!std::isfinite(vector.x + vector.y + vector.z)) {
      refuse("row {} of '{}' is not finite as a float: {}", first / columns, path.string(),
             json_text(vector_reply(vector, dim)));
    }
    (first % columns == 0 ? body.positions : body.velocities).push_back(vector);
  }
}

Json add_mesh(Engine& engine, BodyMaker& maker, TriangleMesh mesh, const Arguments& arguments) {
  const Corners box = place(mesh.vertices, arguments, maker.dim());
  mesh = weld(mesh);
  const MeshSurvey shape = survey(mesh);
  const bool is_open = maker.dim() == 3 && shape.open_edges > 0;
  const bool has_volume = maker.dim() == 3 && !is_open && shape.oriented;
  const glm::dvec3 size = box.max - box.min;
  const double volume = std::abs(shape.volume);
  const double share = has_volume ? volume / (size.x * size.y * size.z + 1e-300) : 0.1;
  maker.body.positions = points_inside(mesh, maker.lattice(box, std::min(share, 1.0)));

  const std::string file = arguments.path("PATH").filename().string();
  const bool is_flat = size.x == 0 || size.y == 0 || (maker.dim() == 3 && size.z == 0);
  if (!is_open && (is_flat || mesh.triangles.empty())) {
    refuse("the triangles of '{}' are flat or degenerate, and enclose nothing", file);
  }
  std::string warning;
  if (is_open) {
    warning = fmt::format("the mesh '{}' is open: {} edges border holes", file,
                          format_count(shape.open_edges));
    if (maker.body.positions.empty()) refuse("{}, and it encloses no particle; close it", warning);
    warning += ", so its inside is a guess; close it for a true volume";
  }
  Json reply = maker.add("sim body");
  if (const double filled = reply["volume"]; has_volume && std::abs(filled / volume - 1) > 0.05) {
    warning = fmt::format(
        "the particles of '{}' fill {:.4g} m³ and its triangles enclose {:.4g} m³; for thin parts "
        "use a smaller cell, a higher --per-axis or a larger --fit",
        file, filled, volume);
  }
  reply.update({{"triangles", mesh.triangles.size()}, {"closed", shape.open_edges == 0}});
  if (has_volume) reply["mesh_volume"] = volume;
  if (!warning.empty()) {
    reply["warning"] = warning;
    engine.workspace.raise({.kind = is_open ? "open-mesh" : "coarse-body",
                            .message = warning,
                            .subject = simulation_name,
                            .event = engine.workspace.cursor});
  }
  return reply;
}

Json body_from_file(Engine& engine, const Arguments& arguments) {
  BodyMaker maker(engine, arguments);
  Body& body = maker.body;
  const std::filesystem::path path = arguments.path("PATH");
  if (lower_case(path.extension().string()) == ".npy") {
    read_point_list(path, maker.dim(), body);
  } else if (TriangleMesh mesh = read_mesh(path); mesh.triangles.empty()) {
    body.positions = std::move(mesh.vertices);
  } else {
    return add_mesh(engine, maker, std::move(mesh), arguments);
  }
  place(body.positions, arguments, maker.dim());
  for (glm::vec3& position : body.positions) position.z = maker.dim() == 2 ? 0 : position.z;
  return maker.add("sim body");
}

// In the order of their ids, a piece at a time so that the host never holds whole particles.
std::vector<PlyPoint> download_points(Engine& engine) {
  constexpr int32_t piece = 1 << 18;
  const ParticleView all = simulation_of(engine).particles();
  std::vector<PlyPoint> points(all.count);
  for (int32_t first = 0; first < all.count; first += piece) {
    engine.progress().report("Reading particles", static_cast<double>(first) / all.count);
    const int32_t count = std::min(piece, all.count - first);
    std::vector<ParticleGroup> groups =
        engine.device().download_vector(&all.group(first), divide_up(count, particle_group_size));
    const ParticleView part{.groups = groups.data(), .count = count};
    for (int32_t i = 0; i < count; ++i) {
      points.at(part.id(i)) = {part.position(i), part.velocity(i), part.tag(i).material,
                               part.tag(i).failed};
    }
  }
  return points;
}

Json export_particles(Engine& engine, const Arguments& arguments) {
  const Moment& moment = moment_of(engine.workspace);
  const std::filesystem::path path = output_path(engine, arguments, "PATH");
  const std::string extension = lower_case(path.extension().string());
  if (extension != ".npy" && extension != ".ply") {
    refuse("particles go to .npy or .ply, so end '{}' in one of them", path.filename().string());
  }
  const std::vector<PlyPoint> points = download_points(engine);
  if (extension == ".ply") {
    write_ply(path, points);
  } else {
    const int dim = moment.scene->dim;
    const int columns = arguments.has("--velocities") ? 2 * dim : dim;
    std::vector<float> values;
    values.reserve(points.size() * columns);
    for (const PlyPoint& point : points) {
      for (int i = 0; i < columns; ++i) {
        values.push_back(i < dim ? point.position[i] : point.velocity[i - dim]);
      }
    }
    write_npy(path, Type::vector(Scalar::f32), {std::ssize(points), columns},
              std::as_bytes(std::span(values)));
  }
  return {
      {"path", path.string()}, {"particles", points.size()}, {"failed", moment.statistics.failed}};
}

}  // namespace

void add_body_commands(CommandTable& table) {
  table.add({fmt::format("sim box --material M --min X,Y,Z --max X,Y,Z {}", body_flags),
             "Fills a box with a lattice of spacing H / per-axis (2 unless given), from half a "
             "spacing inside `min`. `--spin` is in rad/s, one number in 2D. Replies the "
             "`particles` added, with their `volume` and `mass`.",
             Effect::writes, box});
  table.add({fmt::format("sim sphere --material M --center X,Y,Z --radius R {}", body_flags),
             "Fills a sphere, or a disc in 2D. Replies as `sim box`.", Effect::writes, sphere});
  table.add(
      {fmt::format("sim body PATH --material M [--fit SIZE] [--center X,Y,Z] {}", body_flags),
       "Fills a PLY, OBJ or STL mesh, or takes a point cloud or an .npy point list as it is. "
       "`--fit` scales its longest side. Replies as `sim box`, and whether a mesh is `closed`.",
       Effect::writes, body_from_file});
  table.add({"sim export PATH [--velocities]",
             "Writes the particles in the order of their ids: an .npy of positions, with "
             "velocities if asked, or a PLY with velocities and materials.",
             Effect::reads, export_particles});
}

}  // namespace gridscope
