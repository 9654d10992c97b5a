// Hopper's bulk copies, which move 1 KiB between global and shared memory with one instruction.
#include <cuda/ptx>

#include "example.cuh"

constexpr int count = 256;

__global__ void count_up(int* out) { out[threadIdx.x] = threadIdx.x; }

// Copies `in` to the second quarter of `out`, and then adds it there once more.
__global__ void twice(int* out, const int* in) {
  namespace ptx = cuda::ptx;
  constexpr unsigned size_bytes = count * sizeof(int);
  alignas(16) __shared__ int staged[count];
  __shared__ uint64_t arrived;
  ptx::mbarrier_init(&arrived, 1);
  ptx::fence_proxy_async();
  ptx::mbarrier_arrive_expect_tx(ptx::sem_release, ptx::scope_cta, ptx::space_shared, &arrived,
                                 size_bytes);
  ptx::cp_async_bulk(ptx::space_cluster, ptx::space_global, staged, in, size_bytes, &arrived);
  while (!ptx::mbarrier_try_wait_parity(&arrived, 0)) {
  }
  ptx::cp_async_bulk(ptx::space_global, ptx::space_shared, out + count, staged, size_bytes);
  ptx::cp_async_bulk_commit_group();
  ptx::cp_async_bulk_wait_group(ptx::n32_t<0>());
  ptx::cp_reduce_async_bulk(ptx::space_global, ptx::space_shared, ptx::op_add, out + count, staged,
                            size_bytes);
  ptx::cp_async_bulk_commit_group();
  ptx::cp_async_bulk_wait_group(ptx::n32_t<0>());
}

int main() {
  int major = 0;
  CHECK(cudaDeviceGetAttribute(&major, cudaDevAttrComputeCapabilityMajor, 0));
  if (major < 9) {
    std::puts("this needs compute capability 9.0");
    return 4;
  }
  int* in = nullptr;
  int* out = nullptr;
  CHECK(cudaMalloc(&in, count * sizeof(int)));
  CHECK(cudaMalloc(&out, 4 * count * sizeof(int)));
  gridscope::show("in", in, {count});
  gridscope::show("out", out, {4, count});
  count_up<<<1, count>>>(in);
  twice<<<1, 1>>>(out, in);
  CHECK(cudaDeviceSynchronize());
}
