#include "gpu/record/cuda/api_calls.hpp"

#include <algorithm>
#include <bit>

namespace gridscope::record {

ApiCall::ApiCall(const Sanitizer_CallbackData& data, Role role)
    : role_(role), name_(data.functionName), parameters_(data.functionParams) {
  per_thread_ = name_.ends_with("_ptsz") || name_.ends_with("_ptds");
  is_first_version_ = name_.find("_v") == std::string_view::npos;
  name_ = name_.substr(0, name_.find('_'));
}

bool ApiCall::is_any(std::initializer_list<std::string_view> names) const {
  return std::ranges::find(names, name_) != names.end();
}

CUstream ApiCall::resolved(CUstream stream) const {
  if (stream != nullptr) return stream;
  return per_thread_ ? CU_STREAM_PER_THREAD : CU_STREAM_LEGACY;  // NOLINT
}

uint64_t ApiCall::bytes_to_allocate() const {
  if (is_any({"cuMemAlloc", "cuMemAllocAsync", "cuMemAllocFromPoolAsync", "cuMemCreate"})) {
    return as<cuMemAlloc_v2_params>().bytesize;  // second in each
  }
  if (!is("cuMemAllocPitch")) return 0;
  const auto& p = as<cuMemAllocPitch_v2_params>();
  return p.WidthInBytes * p.Height;
}

bool is_capturing(CUstream stream) {
  CUstreamCaptureStatus status = CU_STREAM_CAPTURE_STATUS_NONE;
  const CUresult result = cuStreamIsCapturing(stream, &status);
  return result != CUDA_SUCCESS || status != CU_STREAM_CAPTURE_STATUS_NONE;
}

Stream whole_context(CUcontext context, CUgreenCtx green) {
  return {.context = std::bit_cast<uint64_t>(context),
          .green_context = std::bit_cast<uint64_t>(green)};
}

CUcontext context_of(const Stream& stream) { return std::bit_cast<CUcontext>(stream.context); }

Stream describe(CUstream stream) {
  CUcontext context = nullptr;
  CUgreenCtx green = nullptr;
  cuStreamGetCtx_v2(stream, &context, &green);
  Stream described = whole_context(context, green);
  if (stream == nullptr || stream == CU_STREAM_LEGACY) return described;  // NOLINT
  unsigned long long id = 0;
  unsigned flags = 0;
  cuStreamGetId(stream, &id);
  cuStreamGetFlags(stream, &flags);
  described.id = id + 1;
  described.kind =
      (flags & CU_STREAM_NON_BLOCKING) != 0 ? StreamKind::non_blocking : StreamKind::blocking;
  return described;
}

}  // namespace gridscope::record
