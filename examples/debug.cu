// Built with -G, which inlines nothing and drops no result, so that kernels share their functions.
#include "cases.cuh"

__global__ void claim(int* owners) { atomicExch(owners + threadIdx.x, 7); }

__global__ void deposit(int* masses, int* momenta, bool fixed) {
  atomicAdd(masses + threadIdx.x, 1);
  if (fixed) atomicAdd(momenta + threadIdx.x, 2);
  if (!fixed) momenta[threadIdx.x] += 2;
}

// Its fence is no reason to excuse the other kernels.
__global__ void publish(int* value, int* flag) {
  *value = 1;
  __threadfence();
  atomicAdd(flag, 1);
}

// The module's first launch is that of a node.
void in_a_graph(bool fixed) {
  int* masses = zeros();
  int* momenta = zeros();
  cudaStream_t stream = new_stream();
  cudaGraph_t graph = nullptr;
  cudaGraphExec_t instance = nullptr;
  CHECK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  deposit<<<16, count, 0, stream>>>(masses, momenta, fixed);
  CHECK(cudaStreamEndCapture(stream, &graph));
  CHECK(cudaGraphInstantiate(&instance, graph));
  CHECK(cudaGraphLaunch(instance, stream));
}

int main(int argc, char** argv) {
  return run_cases(argc, argv,
                   {{"in-a-graph", in_a_graph},
                    {"exchange", [](bool) { claim<<<1, count>>>(unwritten_ints()); }},
                    {"fence", [](bool) { publish<<<1, 1>>>(zeros(1), zeros(1)); }}});
}
