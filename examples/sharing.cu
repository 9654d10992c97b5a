// Memory and streams that go beyond one context or process, and copies that come in batches.
#include <cuda.h>
#include <sys/socket.h>
#include <unistd.h>

#include "cases.cuh"

// On the second GPU if there is one. The current context stays as it is.
CUcontext other_context() {
  int devices = 0;
  CUcontext context = nullptr;
  CHECK(cudaGetDeviceCount(&devices));
  DRIVER(cuCtxCreate_v4(&context, nullptr, 0, 1 % devices));
  DRIVER(cuCtxPopCurrent(nullptr));
  return context;
}

template <class Work>
void in_context(CUcontext context, const Work& work) {
  DRIVER(cuCtxPushCurrent(context));
  work();
  DRIVER(cuCtxPopCurrent(nullptr));
}

// A copy may go on a stream of a context that is not current.
void foreign_stream(bool fixed) {
  int* values = zeros();
  int* copied = zeros();
  cudaStream_t stream = new_stream();
  fill<<<1, count, 0, fixed ? stream : new_stream()>>>(values, 1);
  in_context(other_context(), [&] {
    CHECK(cudaMemcpyAsync(copied, values, size_bytes, cudaMemcpyDeviceToDevice, stream));
  });
  twice<<<1, count, 0, stream>>>(copied, copied);
}

// The blocking copy is ordered with all the work of both contexts, and the other with its stream.
void peer_copy(bool fixed) {
  CUcontext own = nullptr;
  DRIVER(cuCtxGetCurrent(&own));
  CUcontext other = other_context();
  int* values = zeros();
  int* copied = nullptr;
  in_context(other, [&] { copied = zeros(); });
  fill<<<1, count>>>(values, 1);
  in_context(other, [&] {
    const auto to = reinterpret_cast<CUdeviceptr>(copied);
    const auto from = reinterpret_cast<CUdeviceptr>(values);
    DRIVER(fixed ? cuMemcpyPeer(to, other, from, own, size_bytes)
                 : cuMemcpyPeerAsync(to, other, from, own, size_bytes, new_stream()));
  });
  if (fixed) fill<<<1, count>>>(values, 2);
}

// A wait for the whole of a green context is no wait for its neighbours.
void green_context(bool fixed) {
  CUdevResource all{};
  CUdevResource parts[2]{};
  unsigned part_count = 2;
  DRIVER(cuDeviceGetDevResource(0, &all, CU_DEV_RESOURCE_TYPE_SM));
  DRIVER(cuDevSmResourceSplitByCount(parts, &part_count, &all, nullptr, 0, 8));
  CUgreenCtx greens[2]{};
  CUstream streams[2]{};
  for (int i = 0; i < 2; ++i) {
    CUdevResourceDesc description = nullptr;
    DRIVER(cuDevResourceGenerateDesc(&description, &parts[i], 1));
    DRIVER(cuGreenCtxCreate(&greens[i], description, 0, CU_GREEN_CTX_DEFAULT_STREAM));
    DRIVER(cuGreenCtxStreamCreate(&streams[i], greens[i], CU_STREAM_NON_BLOCKING, 0));
  }
  int* values = zeros();
  int* doubled = zeros();
  cudaEvent_t done = new_event();
  fill<<<1, count, 0, streams[0]>>>(values, 1);
  DRIVER(cuGreenCtxRecordEvent(greens[fixed ? 0 : 1], done));
  DRIVER(cuGreenCtxWaitEvent(greens[1], done));
  twice<<<1, count, 0, streams[1]>>>(doubled, values);
}

// Physical memory keeps its contents from one mapping to the next.
void mapped_again(bool fixed) {
  CUmemAllocationProp kind{CU_MEM_ALLOCATION_TYPE_PINNED};
  kind.location = {CU_MEM_LOCATION_TYPE_DEVICE, 0};
  const CUmemAccessDesc access{kind.location, CU_MEM_ACCESS_FLAGS_PROT_READWRITE};
  size_t page_bytes = 0;
  DRIVER(cuMemGetAllocationGranularity(&page_bytes, &kind, CU_MEM_ALLOC_GRANULARITY_MINIMUM));
  CUmemGenericAllocationHandle memory[2]{};
  CUdeviceptr address = 0;
  for (auto& one : memory) DRIVER(cuMemCreate(&one, page_bytes, &kind, 0));
  DRIVER(cuMemAddressReserve(&address, page_bytes, 0, 0, 0));
  int* values = reinterpret_cast<int*>(address);  // NOLINT(performance-no-int-to-ptr)
  DRIVER(cuMemMap(address, page_bytes, 0, memory[0], 0));
  DRIVER(cuMemSetAccess(address, page_bytes, &access, 1));
  fill<<<1, count>>>(values, 1);
  CHECK(cudaDeviceSynchronize());
  DRIVER(cuMemUnmap(address, page_bytes));
  DRIVER(cuMemMap(address, page_bytes, 0, memory[fixed ? 0 : 1], 0));
  DRIVER(cuMemSetAccess(address, page_bytes, &access, 1));
  gridscope::show("remapped", values, {count});
  last_of(values);
}

void batch(bool fixed) {
  int* values = zeros();
  void* to[] = {unwritten_ints(), unwritten_ints()};
  void* from[] = {values, values};
  size_t sizes[] = {size_bytes, fixed ? size_bytes : size_bytes / 2};
  size_t first = 0;
  size_t failed = 0;
  cudaMemcpyAttributes attributes{cudaMemcpySrcAccessOrderStream};
  CHECK(cudaMemcpyBatchAsync(to, from, sizes, 2, &attributes, &first, 1, &failed, new_stream()));
  CHECK(cudaDeviceSynchronize());
  for (void* one : to) last_of(static_cast<int*>(one));
}

// The copies of one batch run in any order, so the second must not read what the first writes.
void chained_batch(bool fixed) {
  void* to[] = {zeros(), zeros()};
  void* from[] = {zeros(), fixed ? zeros() : to[0]};
  size_t sizes[] = {size_bytes, size_bytes};
  size_t first = 0;
  size_t failed = 0;
  cudaMemcpyAttributes attributes{cudaMemcpySrcAccessOrderStream};
  CHECK(cudaMemcpyBatchAsync(to, from, sizes, 2, &attributes, &first, 1, &failed, new_stream()));
}

// Slices of 2 rows of 64 bytes come from slices of 4 rows of 128.
void volume_batch(bool fixed) {
  int* from = unwritten_ints();
  int* to = unwritten_ints(64);
  fill<<<1, fixed ? count : count / 2>>>(from, 0);
  CHECK(cudaDeviceSynchronize());
  cudaMemcpy3DBatchOp copy{};  // NOLINT(bugprone-invalid-enum-default-initialization)
  copy.src.type = copy.dst.type = cudaMemcpyOperandTypePointer;
  copy.src.op.ptr = {from, 128, 4};
  copy.dst.op.ptr = {to, 0, 0};
  copy.extent = {64, 2, 2};
  copy.srcAccessOrder = cudaMemcpySrcAccessOrderStream;
  size_t failed = 0;
  CHECK(cudaMemcpy3DBatchAsync(1, &copy, &failed, 0, new_stream()));
  gridscope::show("volume", to, {64});
}

constexpr size_t exported_count = 1 << 19;  // a page of its own
constexpr int partner = 100;                // the file of the socket to the other process

void swap_handles(const int* own, int** others) {
  cudaIpcMemHandle_t handle{};
  CHECK(cudaIpcGetMemHandle(&handle, const_cast<int*>(own)));
  if (write(partner, &handle, sizeof handle) < 0 ||
      read(partner, &handle, sizeof handle) != sizeof handle)
    std::exit(0);
  CHECK(cudaIpcOpenMemHandle(reinterpret_cast<void**>(others), handle,
                             cudaIpcMemLazyEnablePeerAccess));
}

// It fills memory of its own and of this program's, and is not recorded.
void be_the_partner() {
  char turn = 0;
  if (read(partner, &turn, 1) != 1) return;
  unsetenv("CUDA_INJECTION64_PATH");
  int* own = unwritten_ints(exported_count);
  int* others = nullptr;
  swap_handles(own, &others);
  fill<<<1, count>>>(own, 100);
  fill<<<1, count>>>(others, 200);
  CHECK(cudaDeviceSynchronize());
  if (write(partner, &turn, 1) == 1 && read(partner, &turn, 1) < 0) std::exit(3);
}

void other_process(bool /*fixed*/) {
  char turn = 0;
  int* exported = unwritten_ints(exported_count);
  int* imported = nullptr;
  if (write(partner, &turn, 1) != 1) std::exit(3);
  swap_handles(exported, &imported);
  if (read(partner, &turn, 1) != 1) std::exit(3);
  gridscope::show("imported", imported, {count});
  gridscope::show("exported", exported, {count});
  std::printf("%d %d\n", last_of(imported), last_of(exported));
  CHECK(cudaIpcCloseMemHandle(imported));
}

int main(int argc, char** argv) {
  int ends[2];
  if (socketpair(AF_UNIX, SOCK_STREAM, 0, ends) != 0) return 3;
  const bool is_partner = fork() == 0;  // before CUDA starts
  dup2(ends[is_partner ? 1 : 0], partner);
  for (const int end : ends) close(end);
  if (is_partner) return be_the_partner(), 0;
  return run_cases(argc, argv,
                   {{"mapped-again", mapped_again},
                    {"batch", batch},
                    {"chained-batch", chained_batch},
                    {"volume-batch", volume_batch},
                    {"green-context", green_context},
                    {"foreign-stream", foreign_stream},
                    {"peer-copy", peer_copy},
                    {"other-process", other_process}});
}
