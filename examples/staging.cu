// Loads into shared memory that stop short of what they name: at a source size, or a tensor's edge.
#include <cuda.h>
#include <cuda_pipeline.h>

#include <cuda/ptx>

#include "cases.cuh"

// Each thread takes four elements, and zeros for those from `length` on.
__global__ void stage(int* out, const int* in, int length) {
  alignas(16) __shared__ int staged[count];
  const int first = 4 * threadIdx.x;
  asm volatile("cp.async.cg.shared.global [%0], [%1], 16, %2;" ::"r"(
                   static_cast<unsigned>(__cvta_generic_to_shared(staged + first))),
               "l"(in + first), "r"(max(min(length - first, 4), 0) * 4)
               : "memory");
  __pipeline_commit();
  __pipeline_wait_prior(0);
  for (int i = first; i < first + 4; ++i) out[i] = staged[i];
}

void zero_fill(bool fixed) {
  constexpr int length = count - 7;
  stage<<<1, count / 4>>>(unwritten_ints(), zeros(length), fixed ? length : count);
}

// A box of 16 columns and 4 rows, whose last 4 columns and last row are outside the tensor.
__global__ void load_corner(const __grid_constant__ CUtensorMap map, int* out) {
  namespace ptx = cuda::ptx;
  alignas(128) __shared__ int staged[64];
  __shared__ uint64_t arrived;
  const int32_t corner[] = {20, 5};
  ptx::mbarrier_init(&arrived, 1);
  ptx::fence_proxy_async();
  ptx::mbarrier_arrive_expect_tx(ptx::sem_release, ptx::scope_cta, ptx::space_shared, &arrived,
                                 sizeof staged);
  ptx::cp_async_bulk_tensor(ptx::space_cluster, ptx::space_global, staged, &map, corner, &arrived);
  while (!ptx::mbarrier_try_wait_parity(&arrived, 0)) {
  }
  *out = staged[0];
}

void tensor_map(bool fixed) {
  int* tensor = unwritten_ints();
  fill<<<1, fixed ? count : count - 32>>>(tensor, 1);
  const cuuint64_t sizes[] = {32, 8};
  const cuuint64_t pitch_bytes = 32 * sizeof(int);
  const cuuint32_t box[] = {16, 4};
  const cuuint32_t steps[] = {1, 1};
  CUtensorMap map{};
  DRIVER(cuTensorMapEncodeTiled(&map, CU_TENSOR_MAP_DATA_TYPE_INT32, 2, tensor, sizes, &pitch_bytes,
                                box, steps, CU_TENSOR_MAP_INTERLEAVE_NONE,
                                CU_TENSOR_MAP_SWIZZLE_NONE, CU_TENSOR_MAP_L2_PROMOTION_NONE,
                                CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE));
  load_corner<<<1, 1>>>(map, unwritten_ints(1));
}

int main(int argc, char** argv) {
  int major = 0;
  CHECK(cudaDeviceGetAttribute(&major, cudaDevAttrComputeCapabilityMajor, 0));
  if (major == 9)
    return run_cases(argc, argv, {{"zero-fill", zero_fill}, {"tensor-map", tensor_map}});
  std::puts("this needs compute capability 9.0");
  return 4;
}
