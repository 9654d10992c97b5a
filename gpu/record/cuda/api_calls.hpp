// Reads the parameters of the driver's calls. The runtime makes those calls too.
#pragma once

#include <sanitizer.h>
// This needs types from the one above.
#include <generated_cuda_meta.h>

#include <optional>
#include <string_view>

#include "gpu/record/messages.hpp"

namespace gridscope::record {

class ApiCall {
 public:
  explicit ApiCall(const Sanitizer_CallbackData& data);

  // Without the suffixes for versions and for per-thread streams.
  std::string_view name() const { return name_; }
  bool is(std::string_view name) const { return name_ == name; }
  bool is_any(std::initializer_list<std::string_view> names) const;
  bool starts(std::string_view start) const { return name_.starts_with(start); }

  bool has_parameters() const { return parameters_ != nullptr; }
  template <class Parameters>
  const Parameters& as() const {
    return *static_cast<const Parameters*>(parameters_);
  }
  // The default stream by its explicit handle.
  CUstream resolved(CUstream stream) const;

  bool starts_work() const;
  bool frees_memory() const;
  uint64_t bytes_to_allocate() const;

 private:
  std::string_view name_;
  const void* parameters_;
  bool per_thread_;
};

// One side of a copy. In a CUDA array, the box's address and pitches are still to be worked out.
struct Side {
  Box box;
  CUarray array = nullptr;
  std::array<uint64_t, 3> origin{};  // in the array: bytes, rows and slices
};

struct Work {
  Operation operation;
  Side from;
  Side to;
  CUstream stream = nullptr;
  bool blocks_host = false;  // unless both sides are on the device
  // Of a kernel.
  void** parameters = nullptr;
  void** extra = nullptr;
};

// Nothing for work whose parameters this does not know.
std::optional<Work> read_work(const ApiCall& call);
Work work_of(const CUDA_MEMCPY3D& copy);
Work work_of(const Sanitizer_MemcpyData& copy);  // it does not say how far apart slices are
Work work_of(const Sanitizer_MemsetData& memset);
std::vector<std::string> read_arguments(CUfunction kernel, void** parameters, void** extra);

struct Wait {
  Ordering::Kind kind;
  CUstream stream = nullptr;
  CUevent event = nullptr;
};
std::optional<Wait> read_wait(const ApiCall& call);

bool is_capturing(CUstream stream);
Stream describe(CUstream stream, CUcontext context);

}  // namespace gridscope::record
