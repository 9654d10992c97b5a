// A volume's histogram, with its level or its curve of opacity to drag.
#pragma once

#include "app/ui/widgets/widgets.hpp"
#include "gpu/world/volume_painter.hpp"

namespace gridscope {

class TransferEditor {
 public:
  // Returns the flag that a drag or a click has changed, for `display`.
  std::optional<std::string> draw(const VolumeLook& look);

 private:
  std::optional<std::string> edit_curve(const Surface& surface, const Area& area,
                                        const VolumeLook& look);

  OpacityCurve curve_;  // the look's, or a newer one during a drag
  int dragged_ = -1;
};

}  // namespace gridscope
