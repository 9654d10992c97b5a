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

__global__ void copy_from_tagged(int* out, const uint64_t* tagged) {
  // NOLINTNEXTLINE(performance-no-int-to-ptr)
  out[threadIdx.x] = reinterpret_cast<const int*>(*tagged << 16 >> 16)[threadIdx.x];
}

void tagged_pointer(bool /*fixed*/) {
  const uint64_t tagged = reinterpret_cast<uintptr_t>(zeros()) | uint64_t{5} << 56;
  auto* table = reinterpret_cast<uint64_t*>(unwritten_ints(2));
  CHECK(cudaMemcpy(table, &tagged, sizeof tagged, cudaMemcpyHostToDevice));
  copy_from_tagged<<<1, count>>>(unwritten_ints(), table);
}

// Small allocations share a page of 2 MiB, so the far side of it is mapped.
void far_past_the_end(bool fixed) {
  constexpr uintptr_t page_bytes = 2 << 20;
  int* data = zeros();
  const uintptr_t left_bytes = page_bytes - reinterpret_cast<uintptr_t>(data) % page_bytes;
  store_at<<<1, 1>>>(data, fixed ? 0 : static_cast<int64_t>(left_bytes / sizeof(int)) - 1);
}

void atomics(bool fixed) { (fixed ? exchange : add_one)<<<1, count>>>(unwritten_ints()); }

// The heap gives one thread's memory to the next.
__global__ void use_the_heap(int* out) {
  for (int turn = 0; turn < 4; ++turn) {
    auto* own = static_cast<int*>(malloc(8 * sizeof(int)));  // NOLINT(*-no-malloc)
    if (own == nullptr) return;
    for (int i = 0; i < 8; ++i) own[i] = threadIdx.x + turn + i;
    atomicAdd(out, own[(threadIdx.x + turn) % 8]);
    free(own);  // NOLINT(*-no-malloc)
  }
}

void heap(bool /*fixed*/) { use_the_heap<<<16, count / 4>>>(zeros()); }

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

// A flat copy takes the padding of the rows along. The mistake leaves a column out as well.
void row_padding(bool fixed) {
  constexpr size_t row_bytes = 100;
  constexpr size_t rows = 4;
  int* image = nullptr;
  size_t pitch_bytes = 0;
  CHECK(cudaMallocPitch(&image, &pitch_bytes, row_bytes, rows));
  CHECK(cudaMemset2D(image, pitch_bytes, 0, row_bytes - (fixed ? 0 : sizeof(int)), rows));
  last_of(image, rows * pitch_bytes / sizeof(int));
}

struct alignas(32) Body {
  double mass;
  int cell;
  int age;
};

__global__ void make_bodies(Body* bodies, bool has_age) {
  bodies[threadIdx.x].mass = 1;
  bodies[threadIdx.x].cell = 2;
  if (has_age) bodies[threadIdx.x].age = 3;
}
__global__ void weigh(int* out, const Body* bodies) {
  const Body& body = bodies[threadIdx.x];
  out[threadIdx.x] = static_cast<int>(body.mass) * body.cell * body.age;
}

// Half of each struct is padding, which only its type tells.
void forgotten_member(bool fixed) {
  Body* bodies = nullptr;
  CHECK(cudaMalloc(&bodies, count * sizeof(Body)));
  make_bodies<<<1, count>>>(bodies, fixed);
  weigh<<<1, count>>>(unwritten_ints(), bodies);
  if (fixed) last_of(reinterpret_cast<int*>(bodies), count * sizeof(Body) / sizeof(int));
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

__global__ void look_up_first(const cudaTextureObject_t* lines, int* out) {
  out[threadIdx.x] = tex1Dfetch<int>(lines[0], threadIdx.x);
}

void handle_in_memory(bool fixed) {
  int* texels = unwritten_ints();
  fill<<<1, fixed ? count : count / 2>>>(texels, 1);
  cudaResourceDesc resource{cudaResourceTypeLinear};
  resource.res.linear = {texels, cudaCreateChannelDesc<int>(), size_bytes};
  const cudaTextureObject_t line = zeroed_texture_of(resource);
  auto* lines = reinterpret_cast<cudaTextureObject_t*>(unwritten_ints(2));
  CHECK(cudaMemcpy(lines, &line, sizeof line, cudaMemcpyHostToDevice));
  look_up_first<<<1, count>>>(lines, unwritten_ints());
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
                    {"tagged-pointer", tagged_pointer},
                    {"far-past-the-end", far_past_the_end},
                    {"atomics", atomics},
                    {"heap", heap},
                    {"scattered-read", scattered_read},
                    {"padding", padding},
                    {"row-padding", row_padding},
                    {"forgotten-member", forgotten_member},
                    {"repeats", repeats},
                    {"handle-in-memory", handle_in_memory},
                    {"layered-copy", layered_copy},
                    {"long-texture", long_texture},
                    {"zeroed-description", zeroed_description}});
}
