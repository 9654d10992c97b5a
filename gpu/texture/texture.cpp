#include "gpu/texture/texture.hpp"

#include "gpu/device/for_each.hpp"
#include "gpu/texture/effective.hpp"

namespace gridscope {

BoundTexture::BoundTexture(Device& device, const TextureDescription& description,
                           const std::byte* allocation, TextureStorage storage)
    : device_(&device), description_(description), storage_(std::move(storage)) {
  check_description(description, device.info().limits);
  unit_.source = {.texture = description, .allocation = allocation};
  unit_.source.texture.sampler = effective_sampler(description);
  if (description.resource != Resource::linear) {
    for (int lane = 0; lane < description.format.lanes; ++lane) {
      unit_.source.border[lane] = border_bits(description, lane);
    }
  }
  if constexpr (with_cuda) {
    if (!device.is_cuda()) return;
    if (!storage_) storage_ = on_cuda::make_texture_storage(device, description, allocation);
    object_ = on_cuda::make_texture_object(device, description, allocation, storage_);
    unit_.object = *object_;
  }
}

std::vector<Sample> BoundTexture::sample(const std::vector<SamplePoint>& points) const {
  const int64_t count = std::ssize(points);
  if (count == 0) return {};
  const int64_t input_bytes = count * int64_t{sizeof(SamplePoint)};
  std::byte* scratch = device_->scratch(input_bytes + count * int64_t{sizeof(Sample)});
  auto* outputs = reinterpret_cast<Sample*>(scratch + input_bytes);
  device_->upload(scratch, {.width_bytes = input_bytes}, points.data());
  for_each(*device_, count, SampleKernel{unit_, reinterpret_cast<SamplePoint*>(scratch), outputs});
  return device_->download_vector(outputs, count);
}

}  // namespace gridscope
