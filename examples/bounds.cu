// Accesses beyond an array, and of bytes that nothing wrote. Every one stays inside mapped memory.
#include <cstdint>

#include "cases.cuh"

__constant__ int* remembered;  // NOLINT(*-non-const-global-variables)

__global__ void store_at(int* data, int64_t at) { data[at + threadIdx.x] = 1; }
__global__ void store_through(int* const* table) { table[0][threadIdx.x] = 1; }
__global__ void store_to_remembered(const int* in) { remembered[threadIdx.x] = in[threadIdx.x]; }
__global__ void exchange(int* out) { atomicExch(out + threadIdx.x, 7); }
__global__ void add_one(int* out) { atomicAdd(out + threadIdx.x, 1); }

// The twin reaches other arrays by the ways that programs do.
void into_another(bool fixed) {
  int* given = zeros();
  int* other = zeros();
  if (!fixed) return store_at<<<1, 4>>>(given, other - given);
  int** table = nullptr;
  CHECK(cudaMalloc(&table, sizeof other));
  CHECK(cudaMemcpy(static_cast<void*>(table), static_cast<void*>(&other), sizeof other,
                   cudaMemcpyHostToDevice));
  store_through<<<1, count>>>(table);
  other = zeros();
  CHECK(cudaMemcpyToSymbol(remembered, static_cast<void*>(&other), sizeof other));
  store_to_remembered<<<1, count>>>(given);
  store_at<<<1, count>>>(zeros() - 1, 1);
}

// Small allocations share a page of 2 MiB, so the far side of it is mapped.
void far_past_the_end(bool fixed) {
  constexpr uintptr_t page_bytes = 2 << 20;
  int* data = zeros();
  const uintptr_t left_bytes = page_bytes - reinterpret_cast<uintptr_t>(data) % page_bytes;
  store_at<<<1, 1>>>(data, fixed ? 0 : static_cast<int64_t>(left_bytes / sizeof(int)) - 1);
}

void atomics(bool fixed) { (fixed ? exchange : add_one)<<<1, count>>>(unwritten_ints()); }

constexpr int scattered_count = 1 << 14;

__device__ unsigned scattered(unsigned i) {
  return (i * 2654435761U ^ i * i * 40503U) % scattered_count;
}
__global__ void scatter(int* out) { out[scattered(threadIdx.x)] = 1; }
__global__ void gather(int* out, const int* in, int shift) {
  out[threadIdx.x] = in[scattered(threadIdx.x + shift)];
}

void scattered_read(bool fixed) {
  int* sparse = unwritten_ints(scattered_count);
  scatter<<<1, 1024>>>(sparse);
  gather<<<1, 1024>>>(unwritten_ints(1024), sparse, fixed ? 0 : 1);
}

struct Match {
  bool is_found;
  int64_t position;
};

__global__ void find(Match* match) {
  match->is_found = true;
  match->position = threadIdx.x;
}

// The twin's copy takes seven bytes of padding along, where the mistake forgets an element.
void padding(bool fixed) {
  constexpr int length = sizeof(Match) / sizeof(int);
  int* data = unwritten_ints(length);
  if (fixed) find<<<1, 1>>>(reinterpret_cast<Match*>(data));
  if (!fixed) fill<<<1, length - 1>>>(data, 1);
  last_of(data, length);
}

void repeats(bool fixed) {
  const volatile int times = 36;  // or the compiler might make a place of each
  for (int i = 0; i < times; ++i) last_of(fixed ? zeros() : unwritten_ints());
}

cudaTextureObject_t zeroed_texture_of(const cudaResourceDesc& resource) {
  const cudaTextureDesc sampler{};
  cudaTextureObject_t texture = 0;
  CHECK(cudaCreateTextureObject(&texture, &resource, &sampler, nullptr));
  return texture;
}

__global__ void look_up_layers(cudaTextureObject_t layers, int* out) {
  out[threadIdx.x] = tex2DLayered<int>(layers, 1, 1, threadIdx.x);
}
__global__ void look_up(cudaTextureObject_t line, int* out) {
  out[threadIdx.x] = tex1Dfetch<int>(line, threadIdx.x);
}

void layered_copy(bool fixed) {
  std::vector<int> texels(count, 1);
  const cudaChannelFormatDesc format = cudaCreateChannelDesc<int>();
  cudaResourceDesc resource{cudaResourceTypeArray};
  CHECK(cudaMalloc3DArray(&resource.res.array.array, &format, {8, 8, 4}, cudaArrayLayered));
  cudaMemcpy3DParms copy{};
  copy.srcPtr = {texels.data(), 8 * sizeof(int), 8, 8};
  copy.dstArray = resource.res.array.array;
  copy.extent = {8, 8, fixed ? 4U : 1U};
  copy.kind = cudaMemcpyHostToDevice;
  CHECK(cudaMemcpy3D(&copy));
  look_up_layers<<<1, 4>>>(zeroed_texture_of(resource), unwritten_ints(4));
}

void long_texture(bool fixed) {
  cudaResourceDesc resource{cudaResourceTypeLinear};
  resource.res.linear = {zeros(), cudaCreateChannelDesc<int>(),
                         fixed ? size_bytes : 4 * size_bytes};
  look_up<<<1, count>>>(zeroed_texture_of(resource), unwritten_ints());
}

void zeroed_description(bool /*fixed*/) {
  const cudaChannelFormatDesc format = cudaCreateChannelDesc<float>();
  cudaResourceDesc resource{cudaResourceTypeArray};
  CHECK(cudaMallocArray(&resource.res.array.array, &format, 8, 8));
  zeroed_texture_of(resource);
}

int main(int argc, char** argv) {
  return run_cases(argc, argv,
                   {{"into-another", into_another},
                    {"far-past-the-end", far_past_the_end},
                    {"atomics", atomics},
                    {"scattered-read", scattered_read},
                    {"padding", padding},
                    {"repeats", repeats},
                    {"layered-copy", layered_copy},
                    {"long-texture", long_texture},
                    {"zeroed-description", zeroed_description}});
}
