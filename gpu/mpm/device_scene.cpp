#include "gpu/mpm/device_scene.hpp"

#include "gpu/mpm/physics/collider_view.hpp"

namespace gridscope {

const DeviceScene::Geometry& DeviceScene::geometry_of(Device& device, const Collider& collider,
                                                      const DeviceScene& earlier) {
  std::shared_ptr<const void> source;
  if (collider.shape == ColliderShape::mesh) source = collider.mesh;
  if (collider.shape == ColliderShape::height_field) source = collider.height_field;
  std::shared_ptr<const Geometry>& shared = geometry_[source];
  if (const auto found = earlier.geometry_.find(source); found != earlier.geometry_.end()) {
    shared = found->second;
  }
  if (shared) return *shared;

  Geometry made;
  if (collider.shape == ColliderShape::mesh) {
    const MeshTree tree(*collider.mesh);
    made.mesh_nodes = device.upload_vector(tree.nodes);
    made.triangles = device.upload_vector(tree.triangles);
  } else if (collider.shape == ColliderShape::height_field) {
    made.heights = device.upload_vector(collider.height_field->heights);
  }
  shared = std::make_shared<const Geometry>(std::move(made));
  return *shared;
}

DeviceScene::DeviceScene(Device& device, const Scene& scene, const DeviceScene& earlier)
    : view_{.cell_width = scene.cell_width,
            .cells_per_metre = static_cast<float>(1 / scene.cell_width),
            .gravity = scene.gravity,
            .falling_speed =
                static_cast<float>(std::sqrt(glm::length(scene.gravity) * scene.cell_width)),
            .fixed_dt = scene.dt,
            .longest_dt = scene.frame_seconds,
            .law_count = static_cast<int32_t>(scene.materials.size()),
            .collider_count = static_cast<int32_t>(scene.colliders.size()),
            .skip_reset_grid = scene.skip_reset_grid,
            .skip_copy_grid_projection_data = scene.skip_copy_grid_projection_data} {
  std::vector<MaterialLaw> laws;
  laws.reserve(scene.materials.size());
  for (const Material& material : scene.materials) {
    laws.push_back(law_of(material, scene.dim, scene.cell_width));
  }
  std::vector<ColliderView> colliders;
  for (const Collider& collider : scene.colliders) {
    const Geometry& geometry = geometry_of(device, collider, earlier);
    const HeightField* field = collider.height_field.get();
    colliders.push_back(
        {.shape = collider.shape,
         .boundary = collider.boundary,
         .friction = static_cast<float>(collider.friction),
         .radius = static_cast<float>(collider.radius),
         .position = collider.position,
         .velocity = collider.velocity,
         .normal = collider.normal,
         .size = {collider.size.x, collider.size.y, scene.dim == 2 ? 1e30 : collider.size.z},
         .columns = field != nullptr ? field->columns : 0,
         .rows = field != nullptr ? field->rows : 0,
         .heights = geometry.heights.data<float>(),
         .mesh_nodes = geometry.mesh_nodes.data<MeshNode>(),
         .triangles = geometry.triangles.data<Triangle>()});
    view_.colliders_move |= collider.velocity != glm::dvec3(0);
  }
  laws_ = device.upload_vector(laws);
  colliders_ = device.upload_vector(colliders);
  view_.laws = laws_.data<MaterialLaw>();
  view_.colliders = colliders_.data<ColliderView>();
}

}  // namespace gridscope
