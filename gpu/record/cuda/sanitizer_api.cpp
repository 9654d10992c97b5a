#include "gpu/record/cuda/sanitizer_api.hpp"

#include <dlfcn.h>

#include <algorithm>
#include <array>
#include <stdexcept>
#include <utility>

#include "gpu/record/api_table.hpp"
#include "gpu/record/cuda/images.hpp"
#include "gpu/record/library_level.hpp"

#define FIND(name) find<decltype(name)>(#name)

namespace gridscope::record {

template <class Function>
Function* SanitizerApi::find(const char* name) const {
  void* function = dlsym(library_, name);
  if (function == nullptr) throw std::runtime_error(std::string("the Sanitizer API lacks ") + name);
  return reinterpret_cast<Function*>(function);
}

std::string SanitizerApi::subscribe(const std::vector<std::string>& libraries,
                                    Sanitizer_CallbackFunc callback) {
  int driver = 0;
  cuDriverGetVersion(&driver);
  if (driver < 12050)
    return "recording needs a driver for CUDA 12.5 or later, which is 555 or newer";
  if (libraries.empty()) return "no Sanitizer library was named";
  // A library of CUDA 13 needs a driver of CUDA 13.
  auto chosen = std::ranges::find_if(libraries, [&](const std::string& line) {
    return driver >= 13000 || std::strtoul(line.c_str(), nullptr, 10) <= level::cuda_12_9;
  });
  if (chosen == libraries.end()) chosen = libraries.begin();
  // Another tool's copy would refuse us, where a second copy would fight it for the driver.
  library_ = dlopen("libsanitizer-public.so", RTLD_LAZY | RTLD_NOLOAD);
  if (library_ == nullptr)
    library_ = dlopen(chosen->substr(chosen->find(' ') + 1).c_str(), RTLD_LAZY);
  if (library_ == nullptr) return std::string("the Sanitizer API did not load: ") + dlerror();
  set_launch_data_ = FIND(sanitizerSetLaunchCallbackData);
  Sanitizer_SubscriberHandle subscriber = nullptr;
  const SanitizerResult result = FIND(sanitizerSubscribe)(&subscriber, callback, nullptr);
  if (result == SANITIZER_ERROR_MAX_LIMIT_REACHED) {
    return "another tool holds the Sanitizer API; run the program without compute-sanitizer, "
           "cuda-gdb or a profiler";
  }
  if (result != SANITIZER_SUCCESS) {
    return "the Sanitizer API failed to start, with error " + std::to_string(result) +
           "; another tool may hold it, or it may not suit this driver";
  }
  auto* state_of = FIND(sanitizerGetCallbackState);
  uint32_t is_on = 0;
  for (level_ = 1;
       state_of(&is_on, subscriber, SANITIZER_CB_DOMAIN_DRIVER_API, level_) == SANITIZER_SUCCESS;)
    ++level_;
  is_behind_driver_ = level_ < level::for_driver(driver);
  FIND(sanitizerEnableDomain)(1, subscriber, SANITIZER_CB_DOMAIN_DRIVER_API);
  // An older library refuses those that it lacks.
  for (const ReadCallback& one : read_callbacks)
    FIND(sanitizerEnableCallback)(1, subscriber, static_cast<Sanitizer_CallbackDomain>(one.domain),
                                  one.id);
  return "";
}

uint32_t SanitizerApi::unseen_among(uint32_t traits) const {
  traits &=
      ~(trait::fences | trait::addresses | trait::atomics | trait::barrier_objects | trait::frees);
  if (level_ >= level::cuda_13_3) traits &= ~trait::strong_accesses;
  if (level_ >= level::cuda_13_4) traits &= ~trait::tensor_loads;
  if (level_ >= level::cuda_13_4 && (traits & trait::unoptimised) == 0)
    traits &= ~trait::dropped_exchanges;
  if (level_ >= level::cuda_13_5) traits &= ~trait::zero_fills;
  return traits;
}

void SanitizerApi::patch(const Sanitizer_ResourceModuleData& loaded) {
  constexpr int tensor_load = 43;  // SANITIZER_INSTRUCTION_TMA_LOAD
  constexpr std::array<std::pair<int, const char*>, 9> hooks{
      {{SANITIZER_INSTRUCTION_GLOBAL_MEMORY_ACCESS, "gridscope_access"},
       {SANITIZER_INSTRUCTION_MEMCPY_ASYNC, "gridscope_async_copy"},
       {SANITIZER_INSTRUCTION_BULK_COPY_GLOBAL_TO_SHARED, "gridscope_bulk_load"},
       {SANITIZER_INSTRUCTION_BULK_COPY_SHARED_TO_GLOBAL, "gridscope_bulk_store"},
       {SANITIZER_INSTRUCTION_BULK_REDUCTION_SHARED_TO_GLOBAL, "gridscope_bulk_reduce"},
       {SANITIZER_INSTRUCTION_BARRIER_RELEASE, "gridscope_barrier_passed"},
       {SANITIZER_INSTRUCTION_CUDA_BARRIER, "gridscope_other_barrier"},
       {SANITIZER_INSTRUCTION_CLUSTER_BARRIER_WAIT, "gridscope_other_barrier"},
       {tensor_load, "gridscope_tensor_load"}}};
  const std::scoped_lock lock(patching_);
  if (contexts_with_hooks_.insert(loaded.context).second)
    FIND(sanitizerAddPatches)(hooks_image(), loaded.context);
  bool done = true;
  for (const auto& [instruction, hook] : hooks) {
    if (instruction == tensor_load && level_ < level::cuda_13_4) continue;
    done =
        done && FIND(sanitizerPatchInstructions)(static_cast<Sanitizer_InstructionId>(instruction),
                                                 loaded.module, hook) == SANITIZER_SUCCESS;
  }
  const Cubin cubin({loaded.pCubin, loaded.pCubin != nullptr ? loaded.cubinSize : 0});
  Patched patched{ModuleTraits(cubin), std::make_shared<const ModuleLines>(cubin)};
  if (!patched.lines->functions.empty()) has_lines_ = true;
  done = done && FIND(sanitizerPatchModule)(loaded.module) == SANITIZER_SUCCESS;
  const std::scoped_lock list_lock(listing_);
  patched_.erase(loaded.module);  // its address may be that of one that was unloaded
  if (done) patched_.emplace(loaded.module, std::move(patched));
}

void SanitizerApi::forget(CUcontext context) {
  const std::scoped_lock lock(patching_);
  contexts_with_hooks_.erase(context);
}

// With -rdc or -G, what a kernel calls lies apart from it.
Code SanitizerApi::code_of(CUmodule module, const ModuleLines& lines,
                           const std::string& kernel) const {
  auto* locate = FIND(sanitizerGetFunctionPcAndSize);
  Code code;
  for (const auto& [name, function] : lines.functions) {
    uint64_t pc = 0;
    uint64_t size_bytes = 0;
    if ((name == kernel || !lines.kernels.contains(name)) &&
        locate(module, name.c_str(), &pc, &size_bytes) == SANITIZER_SUCCESS)
      code.functions.push_back({pc, size_bytes, function.files, function.rows});
  }
  return code;
}

std::optional<SanitizerApi::Kernel> SanitizerApi::find_kernel(CUmodule module,
                                                              const std::string& name) {
  const std::scoped_lock lock(listing_);
  const auto found = patched_.find(module);
  if (found == patched_.end()) return std::nullopt;
  auto& [traits, lines, launched] = found->second;
  if (!lines->functions.contains(name)) return Kernel{traits.of(name)};
  const auto [entry, is_new] = launched.try_emplace(name, Kernel{traits.of(name), code_count_ + 1});
  ++(is_new ? code_count_ : entry->second.launches);
  if (is_new) unlocated_.push_back({module, lines, name});
  return entry->second;
}

uint32_t SanitizerApi::kind_of_store(CUmodule module, const std::string& name,
                                     uint32_t site) const {
  std::vector<KnownStore> stores;
  if (const std::scoped_lock lock(listing_); patched_.contains(module))
    std::ranges::copy(patched_.at(module).traits.stores_of(name), std::back_inserter(stores));
  uint64_t pc = 0;
  uint64_t size_bytes = 0;
  if (stores.empty() || FIND(sanitizerGetFunctionPcAndSize)(module, name.c_str(), &pc,
                                                            &size_bytes) != SANITIZER_SUCCESS)
    return 0;
  const auto found = std::ranges::find(stores, site, [&](const KnownStore& one) -> uint32_t {
    return site_of(pc + one.offset_bytes);
  });
  return found != stores.end() ? found->kind : 0;
}

// To locate a function may load it, which never ends inside the launch of a graph.
std::vector<Code> SanitizerApi::take_codes() {
  std::unique_lock lock(listing_);
  std::vector<Unlocated> kernels = std::exchange(unlocated_, {});
  lock.unlock();
  std::vector<Code> codes;
  codes.reserve(kernels.size());
  for (const auto& [module, lines, name] : kernels) codes.push_back(code_of(module, *lines, name));
  return codes;
}

bool SanitizerApi::set_launch_data(const Sanitizer_LaunchData& launch, bool in_graph,
                                   uint64_t data) const {
  return set_launch_data_(launch.hLaunch, launch.function,
                          in_graph ? launch.hApiStream : launch.hStream,
                          reinterpret_cast<const void*>(data)) == SANITIZER_SUCCESS;  // NOLINT
}

}  // namespace gridscope::record
