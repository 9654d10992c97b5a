// Owns the device's copy of a scene: material laws, colliders and their geometry.
#pragma once

#include <map>

#include "gpu/device/device.hpp"
#include "gpu/mpm/solver_state.hpp"

namespace gridscope {

class DeviceScene {
 public:
  DeviceScene() = default;
  // For a valid scene. Geometry that `earlier` has is shared, not built again.
  DeviceScene(Device& device, const Scene& scene, const DeviceScene& earlier);

  const SceneView& view() const { return view_; }

 private:
  struct Geometry {
    Buffer heights;
    Buffer mesh_nodes;
    Buffer triangles;
  };
  const Geometry& geometry_of(Device& device, const Collider& collider, const DeviceScene& earlier);

  // By the host's mesh or height field, which the key keeps alive.
  std::map<std::shared_ptr<const void>, std::shared_ptr<const Geometry>> geometry_;
  Buffer laws_;
  Buffer colliders_;
  SceneView view_;
};

}  // namespace gridscope
