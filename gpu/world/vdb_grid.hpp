// The index of a NanoVDB buffer on the device: its leaves as blocks, and what is wrong with it.
#pragma once

#include "gpu/array/array_view.hpp"
#include "gpu/core/finding.hpp"
#include "gpu/device/device.hpp"
#include "gpu/world/grid_source.hpp"

namespace gridscope {

class VdbGrid {
 public:
  // Reads the nodes above the leaves. Refuses what is no buffer of a known kind, or is cut short.
  VdbGrid(Device& device, const ArrayView& buffer, const std::string& name);

  // For the same bytes, wherever they are now.
  GridSource source(const ArrayView& buffer) const;
  const Bounds& bounds() const { return bounds_; }  // never empty
  const std::vector<Finding>& findings() const { return findings_; }

 private:
  struct Channel {
    std::string name;
    vdb::ValueKind kind;
    int64_t offset_bytes = 0;
    int64_t count = 0;
  };
  class Walker;

  std::string name_;
  BlockGrid grid_;
  FieldBytes values_;
  std::vector<Channel> channels_;
  std::shared_ptr<VdbFacts> facts_ = std::make_shared<VdbFacts>();
  Bounds bounds_;
  std::vector<Finding> findings_;
  Buffer table_, keys_, slots_;
};

}  // namespace gridscope
