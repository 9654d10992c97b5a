// A program that says nothing about its arrays. A recording finds their types, shapes and lines.
//
// `origins [fixed]` spreads heat over a plate, with a mistake at its right edge.
// `origins types`, `origins nan` and `origins graph` are the other cases.
#include <nvtx3/nvToolsExt.h>

#include <cmath>
#include <string>
#include <utility>
#include <vector>

#include "example.cuh"

constexpr int width = 40;
constexpr int height = 24;

struct Particle {
  float3 position;
  int ids[2];
  char kind;
};

__device__ float& at(float* plate, size_t pitch_bytes, int y, int x) {
  return plate[y * pitch_bytes / sizeof(float) + x];
}

__global__ void heat_spot(float* plate, size_t pitch_bytes) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x;
  const int y = blockIdx.y * blockDim.y + threadIdx.y;
  at(plate, pitch_bytes, y, x) = x == width - 8 && y == 10 ? 900 : 20;
}

__global__ void copy_edges(float* plate, size_t pitch_bytes, int right) {
  const int i = threadIdx.x;
  at(plate, pitch_bytes, 0, i) = at(plate, pitch_bytes, 1, min(max(i, 1), width - 2));
  at(plate, pitch_bytes, height - 1, i) = 20;
  if (i == 0 || i >= height - 1) return;
  at(plate, pitch_bytes, i, 0) = at(plate, pitch_bytes, i, 1);
  at(plate, pitch_bytes, i, width - 1) = at(plate, pitch_bytes, i, right);
}

__global__ void spread(float* to, float* from, size_t pitch_bytes) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x;
  const int y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x == 0 || y == 0 || x == width - 1 || y == height - 1) return;
  const auto near = [&](int dy, int dx) { return at(from, pitch_bytes, y + dy, x + dx); };
  at(to, pitch_bytes, y, x) = (near(-1, 0) + near(1, 0) + near(0, -1) + near(0, 1)) / 4;
}

void heat(bool fixed) {
  float* plate = nullptr;
  float* next = nullptr;
  size_t pitch_bytes = 0;
  if (fixed) CHECK(cudaMalloc(&next, 1000));  // so that the two runs have other addresses
  CHECK(cudaMallocPitch(&plate, &pitch_bytes, width * sizeof(float), height));
  CHECK(cudaMallocPitch(&next, &pitch_bytes, width * sizeof(float), height));
  const dim3 block(8, 8);
  const dim3 grid(width / 8, height / 8);
  heat_spot<<<grid, block>>>(plate, pitch_bytes);
  for (int step = 0; step < 8; ++step) {
    nvtxRangePushA(("step " + std::to_string(step)).c_str());
    copy_edges<<<1, width>>>(plate, pitch_bytes, fixed ? width - 2 : width - 3);
    spread<<<grid, block>>>(next, plate, pitch_bytes);
    nvtxRangePop();
    std::swap(plate, next);
  }
}

__global__ void place(Particle* particles, int* total) {
  Particle& own = particles[threadIdx.x];
  own.position = {0.5F * threadIdx.x, 1, 2};
  own.ids[0] = own.ids[1] = threadIdx.x;
  own.kind = 'p';
  atomicAdd(total, 1);
}

__global__ void shade(uchar4* image, const double* light, int columns, int rows) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x;
  const int y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x >= columns || y >= rows) return;
  if ((x * x + y * 7) % 3 == 0) {
    image[y * columns + x] = make_uchar4(255 * light[x], 0, 0, 255);
  } else {
    image[y * columns + x].y = y;
  }
}

__global__ void fill_untyped(void* data, int count) {
  if (threadIdx.x <= count) static_cast<float*>(data)[threadIdx.x] = 0.25F * threadIdx.x;
}

void types() {
  constexpr int columns = 30;
  constexpr int rows = 20;
  Particle* particles = nullptr;
  int* total = nullptr;
  uchar4* image = nullptr;
  double* light = nullptr;
  void* untyped = nullptr;
  CHECK(cudaMalloc(&particles, 10 * sizeof(Particle)));
  CHECK(cudaMalloc(&total, sizeof(int)));
  CHECK(cudaMalloc(&image, sizeof(uchar4) * columns * rows));
  CHECK(cudaMalloc(&light, columns * sizeof(double)));
  CHECK(cudaMalloc(&untyped, 50 * sizeof(float)));
  CHECK(cudaMemset(total, 0, sizeof(int)));
  CHECK(cudaMemset(light, 0, (columns - 2) * sizeof(double)));
  place<<<1, 10>>>(particles, total);
  shade<<<dim3(2, 2), dim3(16, 16)>>>(image, light, columns, rows);  // reads unwritten light
  fill_untyped<<<1, 64>>>(untyped, 50);                              // one too many
}

__global__ void set_all(float* out, float value) { out[blockIdx.x * 32 + threadIdx.x] = value; }

__global__ void ramp(float* out, int zero_at) {
  const int i = blockIdx.x * 32 + threadIdx.x;
  out[i] = i - zero_at;
}

__global__ void divide(float* out, const float* above, const float* below) {
  const int i = blockIdx.x * 32 + threadIdx.x;
  out[i] = above[i] / below[i];
}

// The result is poisoned on purpose first. Then 0 / 0 at element 70 gives a NaN, which is passed
// on.
void make_nan(cudaStream_t stream, float* const (&arrays)[3]) {
  const auto [values, ratios, copied] = arrays;
  set_all<<<4, 32, 0, stream>>>(ratios, NAN);
  ramp<<<4, 32, 0, stream>>>(values, 70);
  divide<<<4, 32, 0, stream>>>(ratios, values, values);
  CHECK(cudaMemcpyAsync(copied, ratios + 64, 64 * sizeof(float), cudaMemcpyDeviceToDevice, stream));
  set_all<<<4, 32, 0, stream>>>(values, 2);
  divide<<<2, 32, 0, stream>>>(copied, copied, values);
  set_all<<<4, 32, 0, stream>>>(ratios, 1);
}

void nans(bool in_graph) {
  float* arrays[3] = {};
  for (float*& array : arrays) CHECK(cudaMalloc(&array, 128 * sizeof(float)));
  cudaStream_t stream = nullptr;
  CHECK(cudaStreamCreate(&stream));
  {
    const gridscope::Capture kept;
    ramp<<<4, 32, 0, stream>>>(arrays[2], 1000);
  }
  cudaGraph_t graph = nullptr;
  cudaGraphExec_t instance = nullptr;
  if (in_graph) CHECK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  make_nan(stream, arrays);
  if (in_graph) {
    CHECK(cudaStreamEndCapture(stream, &graph));
    CHECK(cudaGraphInstantiate(&instance, graph));
    CHECK(cudaGraphLaunch(instance, stream));
  }
  for (float* array : arrays) CHECK(cudaFree(array));
}

int main(int argc, char** argv) {
  const std::string wanted = argc > 1 ? argv[1] : "";
  if (wanted == "types") {
    types();
  } else if (wanted == "nan" || wanted == "graph") {
    nans(wanted == "graph");
  } else {
    heat(wanted == "fixed");
  }
  CHECK(cudaDeviceSynchronize());
}
