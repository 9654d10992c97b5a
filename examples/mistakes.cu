// Mistakes that a recording shows. Each has a twin: `mistakes race` and `mistakes race fixed`.
#include <map>
#include <string>
#include <vector>

#include "example.cuh"

constexpr int count = 1000;

__global__ void fill(float* out, float value, int end) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < end) out[i] = value * i;
}

__global__ void add_to(float* out, const float* in) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < count) out[i] += in[i];
}

__global__ void normalise(float* data, const float* lengths, float least) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < count) data[i] /= fmaxf(fabsf(lengths[i] - lengths[300]), least);
}

__global__ void subtract(float* data, float value) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < count) data[i] -= value;
}

float* named(const char* name) {
  float* data = nullptr;
  CHECK(cudaMalloc(&data, count * sizeof(float)));
  gridscope::show(name, data, {25, 40});
  return data;
}

void overrun(bool fixed) { fill<<<4, 256>>>(named("values"), 1, fixed ? count : count + 1); }

void refused_copy(bool fixed) {
  const std::vector<double> host(count);
  cudaMemcpy(named("values"), host.data(), count * (fixed ? sizeof(float) : sizeof(double)),
             cudaMemcpyHostToDevice);
  cudaGetLastError();
}

void uninitialised(bool fixed) {
  float* sums = named("sums");
  float* values = named("values");
  CHECK(cudaMemset(sums, 0, fixed ? count * sizeof(float) : count));
  fill<<<4, 256>>>(values, 1, count);
  add_to<<<4, 256>>>(sums, values);
}

// Small allocations share a page, so the device sees no fault here.
void freed(bool fixed) {
  float* sums = named("sums");
  float* values = named("values");
  fill<<<4, 256>>>(sums, 1, count);
  fill<<<4, 256>>>(values, 1, count);
  if (!fixed) CHECK(cudaFree(values));
  add_to<<<4, 256>>>(sums, values);
}

// The default stream does not hold up one that is non-blocking.
void race(bool fixed) {
  float* values = named("values");
  cudaStream_t stream = nullptr;
  CHECK(cudaStreamCreateWithFlags(&stream, fixed ? cudaStreamDefault : cudaStreamNonBlocking));
  CHECK(cudaMemset(values, 0, count * sizeof(float)));
  fill<<<4, 256, 0, stream>>>(values, 1, count);
}

void graph_race(bool fixed) {
  float* values = named("values");
  cudaGraph_t graph = nullptr;
  cudaGraphNode_t clear = nullptr;
  cudaGraphNode_t kernel = nullptr;
  CHECK(cudaGraphCreate(&graph, 0));
  const cudaMemsetParams ones{values, 0, 0x3F800000, sizeof(float), count, 1};
  CHECK(cudaGraphAddMemsetNode(&clear, graph, nullptr, 0, &ones));
  float value = 2;
  int end = count / 2;
  // NOLINTNEXTLINE(bugprone-multi-level-implicit-pointer-conversion): as CUDA takes them
  void* arguments[] = {&values, &value, &end};
  const cudaKernelNodeParams launch{reinterpret_cast<void*>(fill), 4, 256, 0, arguments, nullptr};
  CHECK(cudaGraphAddKernelNode(&kernel, graph, &clear, fixed ? 1 : 0, &launch));
  cudaGraphExec_t instance = nullptr;
  CHECK(cudaGraphInstantiate(&instance, graph));
  CHECK(cudaGraphLaunch(instance, nullptr));
}

// This gives no finding. Ask `first values --where nan`.
void first_nan(bool fixed) {
  float* values = named("values");
  float* lengths = named("lengths");
  fill<<<4, 256>>>(values, 1, count);
  fill<<<4, 256>>>(lengths, 0.5F, count);
  subtract<<<4, 256>>>(values, 300);
  normalise<<<4, 256>>>(values, lengths, fixed ? 1e-6F : 0);
  add_to<<<4, 256>>>(values, lengths);
}

int main(int argc, char** argv) {
  const std::map<std::string, void (*)(bool)> mistakes{
      {"overrun", overrun}, {"refused-copy", refused_copy}, {"uninitialised", uninitialised},
      {"race", race},       {"graph-race", graph_race},     {"nan", first_nan},
      {"freed", freed}};
  if (argc < 2 || mistakes.count(argv[1]) == 0) {
    for (const auto& [name, run] : mistakes) std::printf("mistakes %s [fixed]\n", name.c_str());
    return 2;
  }
  mistakes.at(argv[1])(argc > 2);
  CHECK(cudaDeviceSynchronize());
}
