// Commands that make, move and remove the simulation's colliders.
#include <glm/geometric.hpp>

#include "app/commands/simulation/simulation_commands.hpp"
#include "app/files/array_file.hpp"
#include "app/files/mesh_file.hpp"
#include "gpu/mpm/mesh_fill.hpp"

namespace gridscope {
namespace {

constexpr const char* contact_flags =
    "[--boundary stick|slip|friction] [--friction MU] [--velocity X,Y,Z]";
constexpr double usual_friction = 0.5;

// --friction alone chooses that boundary. `collider.position` is where it is now, and is turned
// into where it would have been at time 0.
void read_contact(Collider& collider, const Arguments& arguments, const Moment& moment) {
  collider.boundary = arguments.choice<Boundary>(
      "--boundary", arguments.has("--friction") ? Boundary::friction : collider.boundary);
  collider.friction = arguments.finite("--friction", collider.friction);
  collider.velocity = vector_of(arguments, "--velocity", moment.scene->dim, collider.velocity);
  collider.position -= collider.velocity * moment.clock().time;
}

std::string unused_name(const Scene& scene, const std::string& stem) {
  std::string name = stem;
  for (int number = 2; position_of(scene.colliders, name) < scene.colliders.size(); ++number) {
    name = fmt::format("{}-{}", stem, number);
  }
  return name;
}

void add_to(Scene& scene, Collider collider, const Arguments& arguments, const Moment& moment) {
  if (collider.name.empty()) {
    collider.name = arguments.text("--name", unused_name(scene, name_of(collider.shape)));
  }
  check_part_name(collider.name);
  if (position_of(scene.colliders, collider.name) < scene.colliders.size()) {
    refuse("there is a collider '{}' already; `sim collider set` changes it", collider.name);
  }
  collider.friction = usual_friction;
  read_contact(collider, arguments, moment);
  scene.colliders.push_back(std::move(collider));
}

// The command that adds the collider which `make` reads.
auto adding(Collider (*make)(Engine&, const Arguments&, int dim)) {
  return [make](Engine& engine, const Arguments& arguments) {
    const Moment& moment = moment_of(engine.workspace);
    Scene scene = *moment.scene;
    add_to(scene, make(engine, arguments, scene.dim), arguments, moment);
    apply_scene(engine, scene, arguments);
    return collider_reply(scene.colliders.back(), moment_of(engine.workspace));
  };
}

glm::dvec3 normal_of(const Arguments& arguments, int dim) {
  const glm::dvec3 given = vector_of(arguments, "--normal", dim);
  const double largest = std::max({std::abs(given.x), std::abs(given.y), std::abs(given.z)});
  if (largest == 0) refuse("--normal is zero; give the direction out of the collider, such as up");
  return glm::normalize(given / largest);
}

Collider plane(Engine&, const Arguments& arguments, int dim) {
  return {.position = vector_of(arguments, "--point", dim), .normal = normal_of(arguments, dim)};
}

Collider box_collider(Engine&, const Arguments& arguments, int dim) {
  const auto [min, max] = corners_of(arguments, dim);
  return {.shape = ColliderShape::box, .position = (min + max) / 2.0, .size = max - min};
}

Collider sphere_collider(Engine&, const Arguments& arguments, int dim) {
  return {.shape = ColliderShape::sphere,
          .position = vector_of(arguments, "--center", dim),
          .radius = arguments.finite("--radius")};
}

// The first channel of an image; the lowest sample lies at min.y and the highest at max.y.
Collider heights(Engine&, const Arguments& arguments, int dim) {
  const auto [min, max] = corners_of(arguments, dim);
  const HostArray samples = read_host_array(arguments.path("PATH"), int64_t{1} << 28);
  const Layout& layout = samples.layout;
  const bool has_shape = dim == 2
                             ? layout.rank == 1 || (layout.rank == 2 && layout.extents[0] == 1)
                             : layout.rank == 2 || (layout.rank == 3 && layout.extents[2] <= 4);
  if (!has_shape || layout.count() == 0 || samples.type.lane_count() != 1) {
    refuse("'{}' is {} [{}]; the heights of a {}D scene are numbers of shape {}",
           arguments.text("PATH"), samples.type.name(), fmt::join(layout.shape(), ", "), dim,
           dim == 2 ? "[X]" : "[Z, X], or an image");
  }
  HeightField field{.columns = static_cast<int>(layout.extents[layout.rank == 1 ? 0 : 1]),
                    .rows = dim == 2 ? 1 : static_cast<int>(layout.extents[0])};
  for (int64_t i = 0; i < layout.count(); i += layout.rank == 3 ? layout.extents[2] : 1) {
    field.heights.push_back(static_cast<float>(samples.value(i)));
    if (!std::isfinite(field.heights.back())) refuse("height {} is {}", i, field.heights.back());
  }
  const auto [lowest, highest] = std::ranges::minmax(field.heights);
  const double scale = highest > lowest ? (max.y - min.y) / (double{highest} - lowest) : 0;
  for (float& height : field.heights)
    height = static_cast<float>((double{height} - lowest) * scale);
  return {.shape = ColliderShape::height_field,
          .position = min,
          .size = max - min,
          .height_field = std::make_shared<const HeightField>(std::move(field))};
}

Collider mesh(Engine& engine, const Arguments& arguments, int dim) {
  if (dim == 2) refuse("a mesh collider is for 3D; in 2D use `sim collider polyline`");
  TriangleMesh read = read_mesh(arguments.path("PATH"));
  const auto [min, max] = place(read.vertices, arguments, dim);
  const glm::vec3 middle = (min + max) / 2.0;
  for (glm::vec3& vertex : read.vertices) vertex -= middle;
  TriangleMesh welded = weld(read);
  const MeshSurvey shape = survey(welded);
  if (shape.open_edges == 0 && shape.volume < 0) {
    for (glm::ivec3& triangle : welded.triangles) std::swap(triangle.y, triangle.z);
  }
  if (shape.open_edges > 0 || !shape.oriented) {
    engine.workspace.raise(
        {.kind = "open-mesh",
         .message = fmt::format(
             "the mesh '{}' {}, so all that is behind its nearest triangle counts as solid",
             arguments.path("PATH").filename().string(),
             shape.oriented ? fmt::format("is open: {} edges border holes", shape.open_edges)
                            : "has triangles that wind against their neighbours"),
         .subject = simulation_name});
  }
  return {.shape = ColliderShape::mesh,
          .position = middle,
          .mesh = std::make_shared<const TriangleMesh>(std::move(welded))};
}

Collider polyline(Engine&, const Arguments& arguments, int dim) {
  if (dim == 3) refuse("a polyline collider is for 2D; in 3D use `sim collider mesh`");
  const std::vector<double> values = arguments.reals("--points");
  if (values.size() < 4 || values.size() % 2 != 0) {
    refuse("--points has {} numbers, and needs X,Y of two points or more", values.size());
  }
  const glm::dvec3 first(values[0], values[1], 0);
  std::vector<glm::dvec3> points;
  for (std::size_t i = 0; i < values.size(); i += 2) {
    points.push_back(glm::dvec3(values[i], values[i + 1], 0) - first);
  }
  return {.shape = ColliderShape::mesh,
          .position = first,
          .mesh = std::make_shared<const TriangleMesh>(extrude_polyline(points))};
}

Json walls(Engine& engine, const Arguments& arguments) {
  const Moment& moment = moment_of(engine.workspace);
  Scene scene = *moment.scene;
  const auto [min, max] = corners_of(arguments, scene.dim);
  constexpr std::array sides{"left", "right", "floor", "ceiling", "back", "front"};
  Words names;
  for (int side = 0; side < 2 * scene.dim; ++side) {
    if (side == 3 && !arguments.has("--ceiling")) continue;
    Collider wall{.name = unused_name(scene, sides.at(side)),
                  .boundary = Boundary::slip,
                  .position = (min + max) / 2.0,
                  .normal = {}};
    wall.position[side / 2] = (side % 2 == 0 ? min : max)[side / 2];
    wall.normal[side / 2] = side % 2 == 0 ? 1 : -1;
    names.push_back(wall.name);
    add_to(scene, std::move(wall), arguments, moment);
  }
  apply_scene(engine, scene, arguments);
  return {{"colliders", names}};
}

Json set_collider(Engine& engine, const Arguments& arguments) {
  const Moment& moment = moment_of(engine.workspace);
  Scene scene = *moment.scene;
  Collider& collider =
      scene.colliders[require_name(scene.colliders, arguments.text("NAME"), "collider")];
  for (const auto& [flag, shape] :
       {std::pair("--normal", ColliderShape::plane), std::pair("--size", ColliderShape::box),
        std::pair("--radius", ColliderShape::sphere)}) {
    if (!arguments.has(flag) || collider.shape == shape) continue;
    refuse("{} is for a {}, and '{}' is a {}", flag, name_of(shape), collider.name,
           name_of(collider.shape));
  }
  collider.position =
      vector_of(arguments, "--position", scene.dim, collider.position_at(moment.clock().time));
  if (arguments.has("--normal")) collider.normal = normal_of(arguments, scene.dim);
  collider.size = vector_of(arguments, "--size", scene.dim, collider.size);
  collider.radius = arguments.finite("--radius", collider.radius);
  read_contact(collider, arguments, moment);
  apply_scene(engine, scene, arguments);
  return collider_reply(collider, moment_of(engine.workspace));
}

Json remove_collider(Engine& engine, const Arguments& arguments) {
  Scene scene = *moment_of(engine.workspace).scene;
  scene.colliders.erase(scene.colliders.begin() +
                        require_name(scene.colliders, arguments.text("NAME"), "collider"));
  apply_scene(engine, scene, arguments);
  return nullptr;
}

}  // namespace

Json collider_reply(const Collider& collider, const Moment& moment) {
  const int dim = moment.scene->dim;
  Json reply{{"name", collider.name},
             {"shape", collider.shape},
             {"boundary", collider.boundary},
             {"position", vector_reply(collider.position_at(moment.clock().time), dim)},
             {"velocity", vector_reply(collider.velocity, dim)}};
  if (collider.boundary == Boundary::friction) reply["friction"] = collider.friction;
  if (collider.shape == ColliderShape::plane) reply["normal"] = vector_reply(collider.normal, dim);
  if (collider.shape == ColliderShape::box) reply["size"] = vector_reply(collider.size, dim);
  if (collider.shape == ColliderShape::sphere) reply["radius"] = collider.radius;
  return reply;
}

void add_collider_commands(CommandTable& table) {
  const auto add = [&](const char* usage, const char* summary, auto make) {
    table.add({fmt::format("{} {} [--name NAME]", usage, contact_flags), summary, Effect::writes,
               adding(make)});
  };
  add("sim plane --point X,Y,Z --normal X,Y,Z",
      "Adds a half-space collider; the normal points out of it. The boundary is `stick` unless "
      "given, and the friction 0.5. Replies the collider, with its `name`.",
      plane);
  table.add({fmt::format("sim walls --min X,Y,Z --max X,Y,Z [--ceiling] {}", contact_flags),
             "Adds planes that hold matter inside a box, open at the top unless told, and `slip` "
             "unless told. Replies their names as `colliders`.",
             Effect::writes, walls});
  add("sim collider box --min X,Y,Z --max X,Y,Z", "Adds a solid box, as `sim plane` does.",
      box_collider);
  add("sim collider sphere --center X,Y,Z --radius R", "Adds a solid sphere.", sphere_collider);
  add("sim collider heights PATH --min X,Y,Z --max X,Y,Z",
      "Adds ground from an .npy or an image of heights, stretched to fill the box. Rows run along "
      "z. Past its edges it is level.",
      heights);
  add("sim collider mesh PATH [--fit SIZE] [--center X,Y,Z]", "Adds a PLY, OBJ or STL mesh, in 3D.",
      mesh);
  add("sim collider polyline --points X,Y,...",
      "Adds a polyline, in 2D. The solid is on its right: below a line from left to right, and "
      "inside a clockwise loop.",
      polyline);
  table.add({fmt::format("sim collider set NAME [--position X,Y,Z] [--normal X,Y,Z] [--size X,Y,Z] "
                         "[--radius R] {}",
                         contact_flags),
             "Moves or changes a collider, also in mid-run. Every node is then projected again.",
             Effect::writes, set_collider});
  table.add({"sim collider remove NAME", "Removes a collider.", Effect::writes, remove_collider});
}

}  // namespace gridscope
