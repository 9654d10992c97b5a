// The Compute Sanitizer API. Its library may not be redistributed, so it is found at run time.
#pragma once

#include <sanitizer.h>

#include <map>
#include <mutex>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "gpu/record/kernel_traits.hpp"

namespace gridscope::record {

// Its functions may be called while the driver holds its own locks.
class SanitizerApi {
 public:
  // `libraries` is as variable::sanitizer has them. Returns what went wrong, or nothing.
  std::string subscribe(const std::vector<std::string>& libraries, Sanitizer_CallbackFunc callback);
  uint32_t level() const { return level_; }
  // The driver has calls that this library does not report at all.
  bool is_behind_driver() const { return is_behind_driver_; }
  // Those of a kernel's traits that its hooks do not report.
  uint32_t unseen_among(uint32_t traits) const;

  void patch(const Sanitizer_ResourceModuleData& loaded);
  void forget(CUcontext context);
  // Nothing if its module could not be patched.
  std::optional<uint32_t> traits_of(CUmodule module, const std::string& kernel);
  bool set_launch_data(const Sanitizer_LaunchData& launch, bool in_graph, uint64_t data) const;

 private:
  template <class Function>
  Function* find(const char* name) const;

  void* library_ = nullptr;
  uint32_t level_ = 0;
  bool is_behind_driver_ = false;
  decltype(&sanitizerSetLaunchCallbackData) set_launch_data_ = nullptr;
  std::recursive_mutex patching_;
  std::set<CUcontext> contexts_with_hooks_;
  std::mutex listing_;
  std::map<CUmodule, ModuleTraits> patched_;
};

}  // namespace gridscope::record
