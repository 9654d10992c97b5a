#include "app/trace/recording.hpp"

namespace gridscope {

bool Recording::is_unnamed(std::string_view array) const {
  const std::string_view stem = array.substr(0, array.find_last_not_of("0123456789") + 1);
  return !program.empty() && stem != array &&
         (stem == device_stem || stem == host_stem || stem == symbol_stem);
}

const Naming* Recording::naming_near(const std::string& array, EventId event) const {
  const int64_t later =
      count_while(namings.size(), [&](int64_t i) { return namings[i].after <= event; });
  for (int64_t i = later - 1; i >= 0; --i) {
    if (namings[i].array == array) return &namings[i];
  }
  for (int64_t i = later; i < namings.size(); ++i) {
    if (namings[i].array == array) return &namings[i];
  }
  return nullptr;
}

const ThreadWrite* Recording::thread_write(EventId event, AllocationId allocation,
                                           int64_t offset_bytes) const {
  int64_t position =
      count_while(thread_writes.size(), [&](int64_t i) { return thread_writes[i].event < event; });
  for (; position < thread_writes.size() && thread_writes[position].event == event; ++position) {
    const ThreadWrite& write = thread_writes[position];
    if (write.allocation == allocation && offset_bytes >= write.offset_bytes &&
        offset_bytes - write.offset_bytes < write.size_bytes) {
      return &write;
    }
  }
  return nullptr;
}

}  // namespace gridscope
