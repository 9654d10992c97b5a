// What the examples that hold many small cases share. Each case is a mistake with a correct twin:
// `PROGRAM` runs every mistake, `PROGRAM fixed` every twin, and a case's name picks that one.
#pragma once

#include <algorithm>
#include <string>
#include <vector>

#include "example.cuh"

inline constexpr int count = 256;
inline constexpr size_t size_bytes = count * sizeof(int);

struct Case {
  const char* name;
  void (*run)(bool fixed);
};

inline int* unwritten_ints(size_t length = count) {
  int* data = nullptr;
  CHECK(cudaMalloc(&data, length * sizeof(int)));
  return data;
}

// Every stream may use them at once.
inline int* zeros(size_t length = count) {
  int* data = unwritten_ints(length);
  CHECK(cudaMemset(data, 0, length * sizeof(int)));
  CHECK(cudaDeviceSynchronize());
  return data;
}

inline int last_of(const int* data, size_t length = count) {
  std::vector<int> values(length);
  CHECK(cudaMemcpy(values.data(), data, length * sizeof(int), cudaMemcpyDeviceToHost));
  return values.back();
}

// The default stream does not hold it up.
inline cudaStream_t new_stream() {
  cudaStream_t stream = nullptr;
  CHECK(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
  return stream;
}

inline cudaEvent_t new_event() {
  cudaEvent_t event = nullptr;
  CHECK(cudaEventCreateWithFlags(&event, cudaEventDisableTiming));
  return event;
}

// An array with the case's name marks where each starts in a capture.
inline int run_cases(int argc, char** argv, const std::vector<Case>& cases) {
  const bool fixed = argc > 1 && argv[argc - 1] == std::string("fixed");
  const std::string wanted = argc > (fixed ? 2 : 1) ? argv[1] : "";
  int ran = 0;
  for (const Case& one : cases) {
    if (!wanted.empty() && wanted != one.name) continue;
    gridscope::show(one.name, unwritten_ints(1), {1});
    one.run(fixed);
    CHECK(cudaDeviceSynchronize());
    ++ran;
  }
  if (ran != 0) return 0;
  for (const Case& one : cases) std::printf("%s %s [fixed]\n", argv[0], one.name);
  return 2;
}

static __global__ void fill(int* out, int first) { out[threadIdx.x] = first + threadIdx.x; }
static __global__ void twice(int* out, const int* in) { out[threadIdx.x] = 2 * in[threadIdx.x]; }
