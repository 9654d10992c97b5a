#include "gpu/texture/pattern.hpp"

namespace gridscope {

void fill_pattern(Device& device, TestPattern pattern, const TexelFormat& format,
                  const Layout& layout, std::byte* allocation) {
  for_each(device, layout.count(), PatternKernel{pattern, format, layout, allocation});
}

}  // namespace gridscope
