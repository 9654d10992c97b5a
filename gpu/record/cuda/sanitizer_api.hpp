// The Compute Sanitizer API. Its library may not be redistributed, so it is found at run time.
#pragma once

#include <sanitizer.h>

#include <mutex>
#include <set>
#include <string>

namespace gridscope::record {

// Its functions may be called while the driver holds its own locks.
class SanitizerApi {
 public:
  // Returns what went wrong, or nothing.
  std::string subscribe(const char* library_path, Sanitizer_CallbackFunc callback, void* data);

  bool patch(CUcontext context, CUmodule module);
  void forget(CUcontext context);
  bool is_patched(CUmodule module);
  bool set_launch_data(const Sanitizer_LaunchData& launch, bool in_graph, uint64_t data) const;

 private:
  template <class Function>
  Function* find(const char* name) const;

  void* library_ = nullptr;
  decltype(&sanitizerSetLaunchCallbackData) set_launch_data_ = nullptr;
  std::recursive_mutex patching_;
  std::set<CUcontext> contexts_with_hooks_;
  std::mutex listing_;
  std::set<CUmodule> patched_;
};

}  // namespace gridscope::record
