// Races that come from taking something for a wait that is none.
#include <cuda.h>

#include <future>

#include "cases.cuh"

// One stream fills an array. `between` does or does not order another after that, which reads it.
template <class Between>
void fill_then_read(const Between& between) {
  int* values = zeros();
  int* doubled = zeros();
  cudaStream_t writer = new_stream();
  cudaStream_t reader = new_stream();
  fill<<<1, count, 0, writer>>>(values, 1);
  between(writer, reader);
  twice<<<1, count, 0, reader>>>(doubled, values);
}

int* pinned_ints() {
  int* data = nullptr;
  CHECK(cudaMallocHost(&data, size_bytes));
  std::fill_n(data, count, 0);
  return data;
}

// The copy may return as soon as the bytes are staged.
void pageable_copy(bool fixed) {
  int* values = zeros();
  int* doubled = zeros();
  const std::vector<int> ones(count, 1);
  CHECK(cudaMemcpy(values, ones.data(), size_bytes, cudaMemcpyHostToDevice));
  if (fixed) CHECK(cudaStreamSynchronize(nullptr));
  twice<<<1, count, 0, new_stream()>>>(doubled, values);
}

void host_function(bool fixed) {
  static std::promise<void> has_run;
  fill_then_read([&](cudaStream_t writer, cudaStream_t) {
    CHECK(cudaLaunchHostFunc(writer, [](void*) { has_run.set_value(); }, nullptr));
    if (fixed) has_run.get_future().wait();
  });
}

void stream_query(bool fixed) {
  fill_then_read([&](cudaStream_t writer, cudaStream_t) {
    while (cudaStreamQuery(writer) == cudaErrorNotReady && fixed) {
    }
  });
}

void event_query(bool fixed) {
  fill_then_read([&](cudaStream_t writer, cudaStream_t) {
    cudaEvent_t filled = new_event();
    CHECK(cudaEventRecord(filled, writer));
    while (cudaEventQuery(filled) == cudaErrorNotReady && fixed) {
    }
  });
}

__global__ void linger() {
  for (int step = 0; step < 300; ++step) __nanosleep(1000000);
}

// Neither the time that the kernel takes nor the wait for another stream makes the queries a wait.
void slow_query(bool fixed) {
  fill_then_read([&](cudaStream_t writer, cudaStream_t reader) {
    linger<<<1, 1, 0, writer>>>();
    CHECK(cudaStreamSynchronize(reader));
    for (int asked = 1; cudaStreamQuery(writer) == cudaErrorNotReady && (fixed || asked < 3);)
      ++asked;
  });
}

__global__ void store_flag(int* flag) { *flag = 1; }

__global__ void release_flag(volatile int* flag) {
  __threadfence_system();
  *flag = 1;
}

void pinned_write(bool fixed) {
  int* flag = pinned_ints();
  fill_then_read([&](cudaStream_t writer, cudaStream_t) {
    if (!fixed) return store_flag<<<1, 1, 0, writer>>>(flag);
    release_flag<<<1, 1, 0, writer>>>(flag);
    while (*static_cast<volatile int*>(flag) == 0) {
    }
  });
}

// An event that a launch records says that the kernel before it is done, or only that it has begun.
void launch_event(bool fixed) {
  int* values = zeros();
  int* doubled = zeros();
  cudaStream_t writer = new_stream();
  cudaStream_t reader = new_stream();
  cudaLaunchAttribute begun{cudaLaunchAttributeLaunchCompletionEvent};
  begun.val.launchCompletionEvent.event = new_event();
  const cudaLaunchConfig_t config{1, count, 0, writer, &begun, 1};
  if (fixed) fill<<<1, count, 0, writer>>>(values, 1);
  CHECK(cudaLaunchKernelEx(&config, fill, fixed ? doubled : values, 1));
  CHECK(cudaStreamWaitEvent(reader, begun.val.launchCompletionEvent.event));
  twice<<<1, count, 0, reader>>>(unwritten_ints(), values);
}

void written_value(bool fixed) {
  const auto flag = reinterpret_cast<CUdeviceptr>(zeros(1));
  fill_then_read([&](cudaStream_t writer, cudaStream_t reader) {
    DRIVER(cuStreamWriteValue32(writer, flag, 1, 0));
    if (fixed) DRIVER(cuStreamWaitValue32(reader, flag, 1, 0));
  });
}

void free_async(bool fixed) {
  int* doubled = zeros();
  cudaStream_t owner = new_stream();
  cudaStream_t reader = new_stream();
  int* values = nullptr;
  CHECK(cudaMallocAsync(&values, size_bytes, owner));
  fill<<<1, count, 0, owner>>>(values, 1);
  CHECK(cudaStreamSynchronize(owner));
  twice<<<1, count, 0, reader>>>(doubled, values);
  CHECK(cudaFreeAsync(values, fixed ? reader : owner));
}

void malloc_async(bool fixed) {
  cudaStream_t owner = new_stream();
  int* values = nullptr;
  CHECK(cudaMallocAsync(&values, size_bytes, owner));
  fill<<<1, count, 0, fixed ? owner : new_stream()>>>(values, 1);
}

// cudaFree waits for the device, but not if the memory is from a pool.
void plain_free(bool fixed) {
  cudaStream_t owner = new_stream();
  int* values = nullptr;
  CHECK(cudaMallocAsync(&values, size_bytes, owner));
  fill<<<1, count, 0, owner>>>(values, 1);
  if (fixed) CHECK(cudaStreamSynchronize(owner));
  CHECK(cudaFree(values));
}

__global__ void count_scattered(int* counters) {
  atomicAdd(counters + threadIdx.x * threadIdx.x * 40503U % (count * count), 1);
}

void scattered(bool fixed) {
  int* counters = zeros(size_t{count} * count);
  cudaStream_t stream = new_stream();
  CHECK(cudaMemsetAsync(counters, 0, count * size_bytes, stream));
  count_scattered<<<1, 1024, 0, fixed ? stream : new_stream()>>>(counters);
}

__global__ void count_up(int* counters) { atomicAdd(counters + threadIdx.x, 1); }

// The two kernels do not race with each other, but the second does with the clear.
void clear_then_count(bool fixed) {
  int* counters = zeros();
  cudaStream_t first = new_stream();
  CHECK(cudaMemsetAsync(counters, 0, size_bytes, first));
  if (fixed) CHECK(cudaStreamSynchronize(first));
  count_up<<<1, count, 0, first>>>(counters);
  count_up<<<1, count, 0, new_stream()>>>(counters);
}

__global__ void count_and_store(int* data, int at) {
  atomicAdd(data, 1);
  data[at] = 1;
}

void beside_an_atomic(bool fixed) {
  int* data = zeros();
  count_and_store<<<1, 1, 0, new_stream()>>>(data, 1);
  count_and_store<<<1, 1, 0, new_stream()>>>(data, fixed ? 2 : 1);
}

void pinned_reuse(bool fixed) {
  int* input = zeros();
  int* staging = pinned_ints();
  cudaStream_t stream = new_stream();
  cudaEvent_t copied = new_event();
  for (int step = 1; step <= 3; ++step) {
    if (fixed) CHECK(cudaEventSynchronize(copied));
    std::fill_n(staging, count, step);
    CHECK(cudaMemcpyAsync(input, staging, size_bytes, cudaMemcpyHostToDevice, stream));
    CHECK(cudaEventRecord(copied, stream));
  }
}

// A host function refills the buffer in the stream's own order.
void refill_in_order(bool fixed) {
  int* input = zeros();
  int* staging = pinned_ints();
  cudaStream_t stream = new_stream();
  const cudaHostFn_t refill = [](void* data) { ++*static_cast<int*>(data); };
  for (int step = 0; step < 3; ++step) {
    if (fixed) CHECK(cudaLaunchHostFunc(stream, refill, staging));
    if (!fixed) refill(staging);
    CHECK(cudaMemcpyAsync(input, staging, size_bytes, cudaMemcpyHostToDevice, stream));
  }
}

void pinned_target(bool fixed) {
  int* results = pinned_ints();
  cudaStream_t stream = new_stream();
  CHECK(cudaMemcpyAsync(results, zeros(), size_bytes, cudaMemcpyDeviceToHost, stream));
  if (fixed) CHECK(cudaStreamSynchronize(stream));
  results[0] = 7;
}

// The second copy may read the staging buffer before the first has filled it.
void pinned_relay(bool fixed) {
  int* from = zeros();
  int* to = zeros();
  int* staging = pinned_ints();
  cudaStream_t down = new_stream();
  CHECK(cudaMemcpyAsync(staging, from, size_bytes, cudaMemcpyDeviceToHost, down));
  CHECK(cudaMemcpyAsync(to, staging, size_bytes, cudaMemcpyHostToDevice,
                        fixed ? down : new_stream()));
}

void mapped_reuse(bool fixed) {
  int* doubled = zeros();
  int* mapped = pinned_ints();
  cudaStream_t stream = new_stream();
  twice<<<1, count, 0, stream>>>(doubled, mapped);
  if (fixed) CHECK(cudaStreamSynchronize(stream));
  std::fill_n(mapped, count, 7);
  CHECK(cudaStreamSynchronize(stream));
}

int main(int argc, char** argv) {
  return run_cases(argc, argv,
                   {{"pageable-copy", pageable_copy},
                    {"host-function", host_function},
                    {"stream-query", stream_query},
                    {"event-query", event_query},
                    {"slow-query", slow_query},
                    {"pinned-write", pinned_write},
                    {"launch-event", launch_event},
                    {"written-value", written_value},
                    {"free-async", free_async},
                    {"malloc-async", malloc_async},
                    {"plain-free", plain_free},
                    {"scattered", scattered},
                    {"clear-then-count", clear_then_count},
                    {"beside-an-atomic", beside_an_atomic},
                    {"pinned-reuse", pinned_reuse},
                    {"refill-in-order", refill_in_order},
                    {"pinned-target", pinned_target},
                    {"pinned-relay", pinned_relay},
                    {"mapped-reuse", mapped_reuse}});
}
