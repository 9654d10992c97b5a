// Reads what a launch, a copy or a memset is to do from the parameters of its call.
#pragma once

#include "gpu/record/cuda/api_calls.hpp"

namespace gridscope::record {

// One side of a copy. In a CUDA array, the box's address and pitches are still to be worked out.
struct Side {
  Box box;
  CUarray array = nullptr;
  std::array<uint64_t, 3> origin{};  // in the array: bytes, rows and slices
  CUcontext context = nullptr;       // where the call names one
};

struct Work {
  Operation operation;
  Side from;
  Side to;
  CUstream stream = nullptr;
  bool is_async = true;
  bool has_read_source = false;  // by the time that the call returns
  // Of a kernel.
  CUmodule module = nullptr;
  void** parameters = nullptr;
  void** extra = nullptr;
};

// A batch of copies has many. None, for work whose parameters this does not know.
std::vector<Work> read_work(const ApiCall& call);
Work work_of(const CUDA_MEMCPY3D& copy);
Work work_of(const Sanitizer_MemcpyData& copy);  // it does not say how far apart slices are
Work work_of(const Sanitizer_MemsetData& memset);
std::vector<std::string> read_arguments(CUfunction kernel, void** parameters, void** extra);

}  // namespace gridscope::record
