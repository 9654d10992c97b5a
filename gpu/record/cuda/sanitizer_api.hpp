// The Compute Sanitizer API. Its library may not be redistributed, so it is found at run time.
#pragma once

#include <sanitizer.h>

#include <atomic>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "gpu/record/messages.hpp"

namespace gridscope::record {

// But for take_codes and kind_of_store, its functions may be called while the driver holds its own
// locks.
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

  struct Kernel {
    uint32_t traits = 0;
    uint32_t code = 0;      // 0 without line information
    uint32_t launches = 0;  // before this one, if it has that
  };
  // For a launch. Nothing if its module could not be patched.
  std::optional<Kernel> find_kernel(CUmodule module, const std::string& name);
  // Bits of store_kind, for that instruction of the kernel.
  uint32_t kind_of_store(CUmodule module, const std::string& name, uint32_t site) const;
  bool has_lines() const { return has_lines_; }  // in any module so far
  // Those that have been given their numbers since the last call, in order.
  std::vector<Code> take_codes();
  bool set_launch_data(const Sanitizer_LaunchData& launch, bool in_graph, uint64_t data) const;

 private:
  struct Patched {
    ModuleTraits traits;
    std::shared_ptr<const ModuleLines> lines;
    std::map<std::string, Kernel> launched;  // of those with lines
  };
  struct Unlocated {
    CUmodule module;
    std::shared_ptr<const ModuleLines> lines;
    std::string name;
  };

  Code code_of(CUmodule module, const ModuleLines& lines, const std::string& kernel) const;
  template <class Function>
  Function* find(const char* name) const;

  void* library_ = nullptr;
  uint32_t level_ = 0;
  bool is_behind_driver_ = false;
  decltype(&sanitizerSetLaunchCallbackData) set_launch_data_ = nullptr;
  std::recursive_mutex patching_;
  std::set<CUcontext> contexts_with_hooks_;
  mutable std::mutex listing_;
  std::map<CUmodule, Patched> patched_;
  std::atomic<bool> has_lines_ = false;
  uint32_t code_count_ = 0;
  std::vector<Unlocated> unlocated_;
};

}  // namespace gridscope::record
