#include "gpu/record/cuda/sanitizer_api.hpp"

#include <dlfcn.h>

#include <array>
#include <stdexcept>

#include "gpu/record/cuda/images.hpp"

#define FIND(name) find<decltype(name)>(#name)

namespace gridscope::record {

template <class Function>
Function* SanitizerApi::find(const char* name) const {
  void* function = dlsym(library_, name);
  if (function == nullptr) throw std::runtime_error(std::string("the Sanitizer API lacks ") + name);
  return reinterpret_cast<Function*>(function);
}

std::string SanitizerApi::subscribe(const char* library_path, Sanitizer_CallbackFunc callback,
                                    void* data) {
  // Another tool's copy would refuse us, where a second copy would fight it for the driver.
  library_ = dlopen("libsanitizer-public.so", RTLD_LAZY | RTLD_NOLOAD);
  if (library_ == nullptr) library_ = dlopen(library_path, RTLD_LAZY);
  if (library_ == nullptr) return std::string("the Sanitizer API did not load: ") + dlerror();
  set_launch_data_ = FIND(sanitizerSetLaunchCallbackData);
  Sanitizer_SubscriberHandle subscriber = nullptr;
  const SanitizerResult result = FIND(sanitizerSubscribe)(&subscriber, callback, data);
  if (result == SANITIZER_ERROR_MAX_LIMIT_REACHED) {
    return "another tool holds the Sanitizer API; run the program without compute-sanitizer, "
           "cuda-gdb or a profiler";
  }
  if (result != SANITIZER_SUCCESS) {
    return "the Sanitizer API failed to start, with error " + std::to_string(result) +
           "; another tool may hold it, or it may not suit this driver";
  }
  for (const auto domain :
       {SANITIZER_CB_DOMAIN_DRIVER_API, SANITIZER_CB_DOMAIN_RESOURCE, SANITIZER_CB_DOMAIN_LAUNCH,
        SANITIZER_CB_DOMAIN_MEMCPY, SANITIZER_CB_DOMAIN_BATCH_MEMOP, SANITIZER_CB_DOMAIN_GRAPHS,
        SANITIZER_CB_DOMAIN_SYNCHRONIZE}) {
    FIND(sanitizerEnableDomain)(1, subscriber, domain);
  }
  return "";
}

bool SanitizerApi::patch(CUcontext context, CUmodule module) {
  constexpr std::array<std::pair<Sanitizer_InstructionId, const char*>, 5> hooks{
      {{SANITIZER_INSTRUCTION_GLOBAL_MEMORY_ACCESS, "gridscope_access"},
       {SANITIZER_INSTRUCTION_MEMCPY_ASYNC, "gridscope_async_copy"},
       {SANITIZER_INSTRUCTION_BULK_COPY_GLOBAL_TO_SHARED, "gridscope_bulk_load"},
       {SANITIZER_INSTRUCTION_BULK_COPY_SHARED_TO_GLOBAL, "gridscope_bulk_store"},
       {SANITIZER_INSTRUCTION_BULK_REDUCTION_SHARED_TO_GLOBAL, "gridscope_bulk_reduce"}}};
  const std::scoped_lock lock(patching_);
  if (contexts_with_hooks_.insert(context).second)
    FIND(sanitizerAddPatches)(hooks_image(), context);
  bool done = true;
  for (const auto& [instruction, hook] : hooks) {
    done = done && FIND(sanitizerPatchInstructions)(instruction, module, hook) == SANITIZER_SUCCESS;
  }
  done = done && FIND(sanitizerPatchModule)(module) == SANITIZER_SUCCESS;
  const std::scoped_lock list_lock(listing_);
  patched_.erase(module);  // its address may be that of one that was unloaded
  if (done) patched_.insert(module);
  return done;
}

void SanitizerApi::forget(CUcontext context) {
  const std::scoped_lock lock(patching_);
  contexts_with_hooks_.erase(context);
}

bool SanitizerApi::is_patched(CUmodule module) {
  const std::scoped_lock lock(listing_);
  return patched_.contains(module);
}

bool SanitizerApi::set_launch_data(const Sanitizer_LaunchData& launch, bool in_graph,
                                   uint64_t data) const {
  return set_launch_data_(launch.hLaunch, launch.function,
                          in_graph ? launch.hApiStream : launch.hStream,
                          reinterpret_cast<const void*>(data)) == SANITIZER_SUCCESS;  // NOLINT
}

}  // namespace gridscope::record
