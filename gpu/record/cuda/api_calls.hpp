// A call of the driver's as a callback gives it, and the streams that calls name. The runtime makes
// those calls too.
#pragma once

#include <sanitizer.h>
// This needs types from the one above.
#include <generated_cuda_meta.h>

#include <string_view>

#include "gpu/record/api_table.hpp"
#include "gpu/record/messages.hpp"

namespace gridscope::record {

class ApiCall {
 public:
  ApiCall(const Sanitizer_CallbackData& data, Role role);

  Role role() const { return role_; }
  // Without the suffixes for versions and for per-thread streams.
  std::string_view name() const { return name_; }
  bool is_first_version() const { return is_first_version_; }
  bool is(std::string_view name) const { return name_ == name; }
  bool is_any(std::initializer_list<std::string_view> names) const;
  bool starts(std::string_view start) const { return name_.starts_with(start); }

  bool has_parameters() const { return parameters_ != nullptr; }
  template <class Parameters>
  const Parameters& as() const {
    return *static_cast<const Parameters*>(parameters_);
  }
  // The driver takes the parameters as a callback at the call's entry leaves them.
  template <class Parameters>
  Parameters& edit() const {
    return *static_cast<Parameters*>(const_cast<void*>(parameters_));
  }
  // The default stream by its explicit handle.
  CUstream resolved(CUstream stream) const;

  uint64_t bytes_to_allocate() const;

 private:
  Role role_;
  std::string_view name_;
  const void* parameters_;
  bool per_thread_;
  bool is_first_version_;
};

bool is_capturing(CUstream stream);
// A stream may belong to another context than the current one. The default streams are its.
Stream describe(CUstream stream);
// Stands for all the streams of a context.
Stream whole_context(CUcontext context, CUgreenCtx green = nullptr);
CUcontext context_of(const Stream& stream);

}  // namespace gridscope::record
