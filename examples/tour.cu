// A correct program that uses most of what the recorder follows. It should give no error.
#include <cuda_pipeline.h>

#include <numeric>
#include <thread>
#include <vector>

#include "example.cuh"

// NOLINTNEXTLINE(cppcoreguidelines-avoid-non-const-global-variables): the tour needs a symbol
__device__ int launches_so_far;

__global__ void fill(int* out, int value, int count) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < count) out[i] = value + i;
}

__global__ void add(int* out, int amount, const int* in, int count) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < count) out[i] = in[i] + amount;
}

__global__ void count_launch() { atomicAdd(&launches_so_far, 1); }

__global__ void sum_into(int* total, const int* in) { atomicAdd(total, in[threadIdx.x]); }

__global__ void reverse_through_shared(int* out, const int* in) {
  __shared__ int staged[64];
  __pipeline_memcpy_async(&staged[threadIdx.x], &in[threadIdx.x], sizeof(int));
  __pipeline_commit();
  __pipeline_wait_prior(0);
  __syncthreads();
  out[threadIdx.x] = staged[63 - threadIdx.x];
}

__global__ void set_xyz(float4* points) {
  points[threadIdx.x].x = points[threadIdx.x].y = points[threadIdx.x].z = threadIdx.x;
}

__global__ void sum_xyz(int* out, const float4* points) {
  const float4 point = points[threadIdx.x];
  out[threadIdx.x] = static_cast<int>(point.x + point.y + point.z);
}

__global__ void sample(float* out, cudaTextureObject_t texture) {
  out[threadIdx.x] = tex2D<float>(texture, threadIdx.x + 1.0F, 0.5F);
}

__global__ void paint(cudaSurfaceObject_t surface) {
  surf2Dwrite(100.0F + threadIdx.x, surface, threadIdx.x * sizeof(float), 1);
}

int* named_ints(const char* name, int count) {
  int* data = nullptr;
  CHECK(cudaMalloc(&data, count * sizeof(int)));
  gridscope::show(name, data, {count});
  return data;
}

void print_last(const char* label, const int* data, int count) {
  std::vector<int> host(count);
  CHECK(cudaMemcpy(host.data(), data, count * sizeof(int), cudaMemcpyDefault));
  std::printf("%s %d\n", label, host.back());
}

void pitched_memory() {
  std::vector<float> host(5 * 4 * 3);
  std::iota(host.begin(), host.end(), 0.0F);
  float* image = nullptr;
  size_t pitch = 0;
  CHECK(cudaMallocPitch(&image, &pitch, 5 * sizeof(float), 4));
  gridscope::show("image", image, {4, 5}, {pitch, sizeof(float)});
  CHECK(cudaMemset2D(image, pitch, 0, 5 * sizeof(float), 4));
  CHECK(cudaMemcpy2D(image, pitch, host.data(), 20, 20, 3, cudaMemcpyHostToDevice));

  cudaPitchedPtr volume{};
  CHECK(cudaMalloc3D(&volume, {20, 6, 3}));
  gridscope::show("volume", static_cast<float*>(volume.ptr), {3, 6, 5},
                  {6 * volume.pitch, volume.pitch, sizeof(float)});
  CHECK(cudaMemset3D(volume, 0, {20, 5, 3}));
  cudaMemcpy3DParms copy{};
  copy.srcPtr = {host.data(), 20, 20, 4};
  copy.dstPtr = volume;
  copy.dstPos = {0, 1, 0};
  copy.extent = {20, 4, 3};
  copy.kind = cudaMemcpyHostToDevice;
  CHECK(cudaMemcpy3D(&copy));
  CHECK(cudaFree(volume.ptr));
}

void textures_and_surfaces() {
  const float texels[] = {0, 10, 20, 30, 40, 50, 60, 70};
  const cudaChannelFormatDesc format = cudaCreateChannelDesc<float>();
  cudaResourceDesc resource{};
  resource.resType = cudaResourceTypeArray;
  CHECK(cudaMallocArray(&resource.res.array.array, &format, 4, 2, cudaArraySurfaceLoadStore));
  const cudaArray_t array = resource.res.array.array;
  CHECK(cudaMemcpy2DToArray(array, 0, 0, texels, 16, 16, 2, cudaMemcpyHostToDevice));
  cudaTextureDesc sampler{};
  sampler.filterMode = cudaFilterModeLinear;
  sampler.addressMode[0] = sampler.addressMode[1] = cudaAddressModeClamp;
  cudaTextureObject_t texture = 0;
  CHECK(cudaCreateTextureObject(&texture, &resource, &sampler, nullptr));
  float* samples = nullptr;
  CHECK(cudaMalloc(&samples, 4 * sizeof(float)));
  gridscope::show("samples", samples, {4});
  sample<<<1, 4>>>(samples, texture);

  cudaSurfaceObject_t surface = 0;
  CHECK(cudaCreateSurfaceObject(&surface, &resource));
  paint<<<1, 4>>>(surface);
  float painted[8];
  CHECK(cudaMemcpy2DFromArray(painted, 16, array, 0, 0, 16, 2, cudaMemcpyDeviceToHost));
  std::printf("surface %g\n", painted[7]);
  CHECK(cudaDestroySurfaceObject(surface));

  cudaMipmappedArray_t pyramid = nullptr;
  CHECK(cudaMallocMipmappedArray(&pyramid, &format, {4, 2, 0}, 2));
  for (int level = 0; level < 2; ++level) {
    cudaArray_t part = nullptr;
    CHECK(cudaGetMipmappedArrayLevel(&part, pyramid, level));
    CHECK(cudaMemcpy2DToArray(part, 0, 0, texels + 5 * level, 16, 16 >> level, 2 >> level,
                              cudaMemcpyHostToDevice));
  }
  resource.resType = cudaResourceTypeMipmappedArray;
  resource.res.mipmap.mipmap = pyramid;
  sampler.normalizedCoords = 1;
  sampler.maxMipmapLevelClamp = 1;
  CHECK(cudaCreateTextureObject(&texture, &resource, &sampler, nullptr));
}

void memory_that_the_host_writes() {
  int* managed = nullptr;
  CHECK(cudaMallocManaged(&managed, 64 * sizeof(int)));
  gridscope::show("managed", managed, {64});
  for (int i = 0; i < 64; ++i) managed[i] = i < 32 ? 0 : i;
  int* mapped = nullptr;
  CHECK(cudaHostAlloc(&mapped, 64 * sizeof(int), cudaHostAllocMapped));
  gridscope::show("mapped", mapped, {64});
  add<<<1, 64>>>(mapped, 1, managed, 64);
  CHECK(cudaDeviceSynchronize());
  std::printf("mapped %d\n", mapped[63]);
}

void streams_and_threads() {
  cudaStream_t first = nullptr;
  cudaStream_t second = nullptr;
  cudaEvent_t filled = nullptr;
  CHECK(cudaStreamCreateWithFlags(&first, cudaStreamNonBlocking));
  CHECK(cudaStreamCreateWithFlags(&second, cudaStreamNonBlocking));
  CHECK(cudaEventCreate(&filled));
  int* pooled = nullptr;
  int* total = named_ints("total", 1);
  int* reversed = named_ints("reversed", 64);
  CHECK(cudaMallocAsync(&pooled, 64 * sizeof(int), first));
  CHECK(cudaMemsetAsync(total, 0, sizeof(int), first));
  fill<<<1, 64, 0, first>>>(pooled, 0, 64);
  CHECK(cudaEventRecord(filled, first));
  CHECK(cudaStreamWaitEvent(second, filled));
  sum_into<<<1, 64, 0, first>>>(total, pooled);  // atomics need no order
  sum_into<<<1, 64, 0, second>>>(total, pooled);
  reverse_through_shared<<<1, 64, 0, second>>>(reversed, pooled);
  while (cudaStreamQuery(second) == cudaErrorNotReady) std::this_thread::yield();
  CHECK(cudaFreeAsync(pooled, first));
  CHECK(cudaStreamSynchronize(first));
  print_last("total", total, 1);

  int* halves = named_ints("halves", 128);
  const auto work = [=](int half) {
    for (int i = 0; i < 3; ++i) fill<<<1, 64, 0, cudaStreamPerThread>>>(halves + 64 * half, i, 64);
    CHECK(cudaStreamSynchronize(cudaStreamPerThread));
  };
  std::thread other(work, 1);
  work(0);
  other.join();
  print_last("halves", halves, 128);
}

void graphs() {
  int* seed = named_ints("seed", 64);
  int* grown = named_ints("grown", 64);
  int* copied = named_ints("copied", 64);
  cudaStream_t stream = nullptr;
  CHECK(cudaStreamCreate(&stream));
  const auto capture = [&](int amount) {
    cudaGraph_t graph = nullptr;
    int* scratch = nullptr;
    CHECK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    CHECK(cudaMemsetAsync(seed, 0, 64 * sizeof(int), stream));
    CHECK(cudaMallocAsync(&scratch, 64 * sizeof(int), stream));
    add<<<1, 64, 0, stream>>>(scratch, amount, seed, 64);
    add<<<1, 64, 0, stream>>>(grown, 1, scratch, 64);
    add<<<1, 64, 0, stream>>>(grown, 1, grown, 64);
    CHECK(cudaFreeAsync(scratch, stream));
    CHECK(cudaMemcpyAsync(copied, grown, 64 * sizeof(int), cudaMemcpyDeviceToDevice, stream));
    CHECK(cudaStreamEndCapture(stream, &graph));
    return graph;
  };
  cudaGraphExec_t instance = nullptr;
  const cudaGraph_t graph = capture(5);
  CHECK(cudaGraphInstantiate(&instance, graph));
  CHECK(cudaGraphLaunch(instance, stream));
  CHECK(cudaGraphLaunch(instance, stream));
  cudaGraphExecUpdateResultInfo result{};
  CHECK(cudaGraphExecUpdate(instance, capture(7), &result));
  CHECK(cudaGraphLaunch(instance, stream));
  print_last("graph", copied, 64);
}

// Two branches, inside a child graph.
void nested_graph() {
  int* left = named_ints("left", 64);
  int* right = named_ints("right", 64);
  cudaStream_t streams[2];
  cudaEvent_t mark = nullptr;
  for (cudaStream_t& stream : streams) CHECK(cudaStreamCreate(&stream));
  CHECK(cudaEventCreate(&mark));
  const auto order = [&](cudaStream_t first, cudaStream_t then) {
    CHECK(cudaEventRecord(mark, first));
    CHECK(cudaStreamWaitEvent(then, mark));
  };
  cudaGraph_t child = nullptr;
  CHECK(cudaStreamBeginCapture(streams[0], cudaStreamCaptureModeGlobal));
  order(streams[0], streams[1]);
  fill<<<1, 64, 0, streams[0]>>>(left, 100, 64);
  fill<<<1, 32, 0, streams[1]>>>(right, 200, 32);
  order(streams[1], streams[0]);
  CHECK(cudaMemcpyAsync(right + 32, left, 32 * sizeof(int), cudaMemcpyDeviceToDevice, streams[0]));
  CHECK(cudaStreamEndCapture(streams[0], &child));
  cudaGraph_t parent = nullptr;
  cudaGraphNode_t node = nullptr;
  cudaGraphExec_t instance = nullptr;
  CHECK(cudaGraphCreate(&parent, 0));
  CHECK(cudaGraphAddChildGraphNode(&node, parent, nullptr, 0, child));
  CHECK(cudaGraphInstantiate(&instance, parent));
  CHECK(cudaGraphLaunch(instance, streams[0]));
  print_last("nested", right, 64);
}

// The compiler loads all four lanes, though the last was never written and is not used.
void widened_loads() {
  float4* points = nullptr;
  CHECK(cudaMalloc(&points, 8 * sizeof(float4)));
  set_xyz<<<1, 8>>>(points);
  sum_xyz<<<1, 8>>>(named_ints("lengths", 8), points);
}

int main() {
  pitched_memory();
  textures_and_surfaces();
  memory_that_the_host_writes();
  streams_and_threads();
  graphs();
  nested_graph();
  widened_loads();
  count_launch<<<1, 1>>>();
  int launches = 0;
  CHECK(cudaMemcpyFromSymbol(&launches, launches_so_far, sizeof(int)));
  std::printf("symbol %d\n", launches);
}
