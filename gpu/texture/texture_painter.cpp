#include "gpu/texture/texture_painter.hpp"

#include <numbers>

#include "gpu/device/for_each.hpp"

namespace gridscope {

void paint_texture(Device& device, const PaintTextureKernel& kernel) {
  for_each(device, kernel.picture.count(), kernel);
}

double estimate_largest_error(const BoundTexture& texture, const TexturePlane& plane,
                              const SamplePoint& probe, int lane) {
  constexpr int count = 4096;
  std::vector<SamplePoint> points(count);
  for (int i = 0; i < count; ++i) {
    // Irrational steps never fall into line with the texels or with the weights' 256 steps.
    const double across = std::fmod(i * std::numbers::phi, 1);
    const double down = std::fmod(i * std::numbers::sqrt2, 1);
    points[i] = plane.point_at(across * static_cast<double>(plane.columns),
                               down * static_cast<double>(plane.rows), probe);
  }
  double largest = 0;
  for (const Sample& sample : texture.sample(points)) {
    const double error = std::abs(texture.unit().value_of(sample.value[lane]) - sample.ideal[lane]);
    if (std::isfinite(error)) largest = std::max(largest, error);
  }
  return largest;
}

}  // namespace gridscope
