#include "gpu/array/onset.hpp"

#include "gpu/array/elements.hpp"

namespace gridscope {

OnsetWatch::OnsetWatch(Device& device, const ArrayView& first, Symptom symptom, Progress& progress)
    : device_(device), progress_(progress), symptom_(symptom) {
  const Type& type = first.type;
  const auto room_for = [&](int64_t each_bytes) {
    return device.allocate(checked_multiply(first.layout.count(), each_bytes, "the array's size"));
  };
  lanes_ = device.upload_vector(std::vector(type.lanes().begin(), type.lanes().end()));
  states_ = room_for(type.lane_count());
  device.fill(states_.data(), static_cast<uint8_t>(OnsetKernel::State::unknown),
              states_.size_bytes());
  if (symptom == Symptom::changed) values_ = room_for(type.size_bytes());
  next(first);
}

Found OnsetWatch::next(const ArrayView& version) {
  const int64_t count = version.layout.count();
  const OnsetKernel kernel{.allocation = version.allocation,
                           .layout = merge_axes(version.layout),
                           .gaps = version.gaps,
                           .lanes = lanes_.data<Lane>(),
                           .lane_count = version.type.lane_count(),
                           .symptom = symptom_,
                           .states = states_.data<OnsetKernel::State>(),
                           .values = values_.data()};
  return Course::through(count).outcome(
      reduce(device_, divide_up(count, items_per_task), kernel, progress_,
             {need_of_tasks(version.pager.get(), kernel.layout)}));
}

}  // namespace gridscope
