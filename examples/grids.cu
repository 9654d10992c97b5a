// Two sparse grids: blocks that grow in number and are shown at each step, and a NanoVDB buffer
// that is found with no annotation. Give it a file with a bare buffer of floats, as `export` writes
// one.
#include <fstream>
#include <iterator>
#include <vector>

#include "example.cuh"

constexpr int most_blocks = 16;

// A row of blocks that moves along x. Each node holds its own x.
__global__ void activate(int3* blocks, float* nodes, int step) {
  const int x = step + static_cast<int>(blockIdx.x);
  if (threadIdx.x == 0) blocks[blockIdx.x] = {x, 0, -1};
  nodes[blockIdx.x * 64 + threadIdx.x] = static_cast<float>(4 * x + threadIdx.x % 4);
}

// The tree's header, at byte 672, starts with the offset of the leaves.
__global__ void double_leaves(char* buffer) {
  char* leaf = buffer + 672 + *reinterpret_cast<int64_t*>(buffer + 672) + 2144 * blockIdx.x;
  reinterpret_cast<float*>(leaf + 96)[threadIdx.x] *= 2;
}

int main(int argc, char** argv) {
  int3* blocks = nullptr;
  float* nodes = nullptr;
  CHECK(cudaMalloc(&blocks, most_blocks * sizeof(int3)));
  CHECK(cudaMalloc(&nodes, most_blocks * 64 * sizeof(float)));
  for (int step = 0; step < 4; ++step) {
    const int count = 2 + 2 * step;
    CHECK(cudaMemset(blocks, 0, most_blocks * sizeof(int3)));
    activate<<<count, 64>>>(blocks, nodes, step);
    gridscope::show_grid("front", blocks, {count}, nodes, {count, 4, 4, 4}, 0.5);
  }
  if (argc < 2) return 0;

  std::ifstream file(argv[1], std::ios::binary);
  const std::vector<char> bytes{std::istreambuf_iterator<char>(file), {}};
  if (bytes.size() < 736) return 2;
  char* buffer = nullptr;
  CHECK(cudaMalloc(&buffer, bytes.size()));
  CHECK(cudaMemcpy(buffer, bytes.data(), bytes.size(), cudaMemcpyHostToDevice));
  double_leaves<<<*reinterpret_cast<const uint32_t*>(&bytes[672 + 32]), 512>>>(buffer);
  CHECK(cudaDeviceSynchronize());
}
