#include "gpu/record/host/pytorch.hpp"

#include <bit>

#include "gpu/record/host/imports.hpp"

namespace gridscope::record {
namespace {

// Stands for a class that is returned through a hidden pointer, as any with a destructor is.
template <int Words>
struct Returned {
  std::array<void*, Words> words;
  ~Returned() {}  // NOLINT(modernize-use-equals-default): it must not be trivial
};
using Tensor = Returned<1>;

// IntArrayRef, and CUDAStream.
struct TwoWords {
  uint64_t first;
  uint64_t second;
};

using Getter = int32_t(const Tensor*, void* result);

// The stand-ins have nowhere else to find these.
// NOLINTNEXTLINE(cppcoreguidelines-avoid-non-const-global-variables)
struct {
  PytorchListener* listener;
  TorchDevice device;
  void (*report)(void*, int64_t, uint64_t, uint64_t, uint16_t);
  Tensor (*empty)(TwoWords, void*, uint64_t, int8_t, uint16_t);
  Tensor (*empty_strided)(TwoWords, TwoWords, void*, uint64_t, int8_t);
  const Tensor& (*resize)(const Tensor&, TwoWords, uint16_t);
  Returned<3> (*backward)(void*, void*, void*, bool, bool, bool, void*);
  TwoWords (*current_stream)(int8_t);
  void* (*handle_of_stream)(const TwoWords*);
  Getter *get_device, *get_data, *get_type, *get_rank, *get_sizes, *get_strides;
} torch;  // NOLINT(*-non-const-global-variables): its hooks have no other way to it

// In the order of c10::ScalarType, which only grows. Those without a name are left as bytes.
constexpr std::array<std::pair<const char*, int>, 30> scalar_types{{{"uint8", 1},
                                                                    {"int8", 1},
                                                                    {"int16", 2},
                                                                    {"int32", 4},
                                                                    {"int64", 8},
                                                                    {"float16", 2},
                                                                    {"float32", 4},
                                                                    {"float64", 8},
                                                                    {"half2", 4},
                                                                    {"complex64", 8},
                                                                    {"complex128", 16},
                                                                    {"bool", 1},
                                                                    {"int8", 1},
                                                                    {"uint8", 1},
                                                                    {"int32", 4},
                                                                    {"bfloat16", 2},
                                                                    {},
                                                                    {},
                                                                    {},
                                                                    {},
                                                                    {},
                                                                    {},
                                                                    {},
                                                                    {"float8_e5m2", 1},
                                                                    {"float8_e4m3fn", 1},
                                                                    {"float8_e5m2fnuz", 1},
                                                                    {"float8_e4m3fnuz", 1},
                                                                    {"uint16", 2},
                                                                    {"uint32", 4},
                                                                    {"uint64", 8}}};

template <class Result>
Result get(Getter* getter, const Tensor& tensor) {
  Result result{};
  getter(&tensor, static_cast<void*>(&result));
  return result;
}

// PyTorch's exceptions pass through the stand-ins, and another C++ runtime throws them. So all that
// needs cleaning up is kept out of their frames.
[[gnu::noinline]] void describe(const Tensor& tensor) noexcept {
  if (get<TorchDevice>(torch.get_device, tensor) != torch.device) return;
  const auto type = get<uint32_t>(torch.get_type, tensor);
  const auto rank = get<int64_t>(torch.get_rank, tensor);
  const auto* sizes = get<const int64_t*>(torch.get_sizes, tensor);
  const auto* strides = get<const int64_t*>(torch.get_strides, tensor);
  if (type >= scalar_types.size() || scalar_types[type].first == nullptr ||
      std::count(sizes, sizes + rank, 0) != 0)
    return;
  Shown made{.type = scalar_types[type].first,
             .address = get<uint64_t>(torch.get_data, tensor),
             .shape = {sizes, sizes + rank},
             .strides_bytes = {strides, strides + rank},
             .by = Shown::By::maker};
  for (int64_t& stride : made.strides_bytes) stride *= scalar_types[type].second;
  if (made.address != 0) torch.listener->on_tensor(std::move(made));
}

// The size is negative for a block that is given back.
void report(void* block, int64_t size_bytes, uint64_t used, uint64_t reserved, uint16_t device) {
  if (size_bytes < 0) torch.listener->on_block_returned(std::bit_cast<uint64_t>(block));
  if (size_bytes > 0) {
    const TwoWords stream = torch.current_stream(static_cast<int8_t>(device >> 8));
    torch.listener->on_block_taken(std::bit_cast<uint64_t>(block), size_bytes,
                                   torch.handle_of_stream(&stream));
  }
  torch.report(block, size_bytes, used, reserved, device);
}

Tensor empty(TwoWords sizes, void* allocator, uint64_t keys, int8_t type, uint16_t format) {
  Tensor tensor = torch.empty(sizes, allocator, keys, type, format);
  describe(tensor);
  return tensor;
}

Tensor empty_strided(TwoWords sizes, TwoWords strides, void* allocator, uint64_t keys,
                     int8_t type) {
  Tensor tensor = torch.empty_strided(sizes, strides, allocator, keys, type);
  describe(tensor);
  return tensor;
}

// Many operations make their result with no elements, and then give it its size.
const Tensor& resize(const Tensor& tensor, TwoWords sizes, uint16_t format) {
  torch.resize(tensor, sizes, format);
  describe(tensor);
  return tensor;  // NOLINT(bugprone-return-const-ref-from-parameter): as PyTorch's own does
}

Returned<3> backward(void* engine, void* roots, void* inputs, bool keeps_graph, bool makes_graph,
                     bool accumulates, void* outputs) {
  torch.listener->on_backward_begun();
  Returned<3> gradients =
      torch.backward(engine, roots, inputs, keeps_graph, makes_graph, accumulates, outputs);
  torch.listener->on_backward_done();
  return gradients;
}

}  // namespace

PytorchFollowed follow_pytorch(PytorchListener& listener, TorchDevice device) {
  const char* library = device == TorchDevice::cuda ? "libtorch_cuda.so" : "libtorch_cpu.so";
  const auto find = [&]<class Function>(Function*& real, const char* symbol) {
    real = reinterpret_cast<Function*>(loaded_symbol(library, symbol));
    return real != nullptr;
  };
  const auto stand_in = [&]<class Function>(Function*& real, Function* own, const char* importers,
                                            const char* symbol) {
    return find(real, symbol) && replace_import(importers, symbol, reinterpret_cast<void*>(own));
  };
  PytorchFollowed followed{loaded_symbol(library, "_ZTVN3c1010TensorImplE") != nullptr};
  if (!followed.is_loaded) return followed;
  torch.listener = &listener;
  torch.device = device;
  followed.blocks = find(torch.current_stream, "_ZN3c104cuda20getCurrentCUDAStreamEa") &&
                    find(torch.handle_of_stream, "_ZNK3c104cuda10CUDAStream6streamEv") &&
                    stand_in(torch.report, report, "libc10_cuda",
                             "_ZN3c1027reportMemoryUsageToProfilerEPvlmmNS_6DeviceE");
  followed.tensors =
      find(torch.get_device, "aoti_torch_get_device_type") &&
      find(torch.get_data, "aoti_torch_get_data_ptr") &&
      find(torch.get_type, "aoti_torch_get_dtype") && find(torch.get_rank, "aoti_torch_get_dim") &&
      find(torch.get_sizes, "aoti_torch_get_sizes") &&
      find(torch.get_strides, "aoti_torch_get_strides") &&
      stand_in(torch.empty, empty, library,
               "_ZN2at6detail13empty_genericEN3c108ArrayRefIlEEPNS1_9AllocatorENS1_14DispatchKeySet"
               "ENS1_10ScalarTypeESt8optionalINS1_12MemoryFormatEE") &&
      stand_in(torch.empty_strided, empty_strided, library,
               "_ZN2at6detail21empty_strided_genericEN3c108ArrayRefIlEES3_PNS1_9AllocatorENS1_14"
               "DispatchKeySetENS1_10ScalarTypeE");
  if (followed.tensors) {
    stand_in(torch.resize, resize, library,
             "_ZN2at6native12resize_cuda_ERKNS_6TensorEN3c108ArrayRefIlEESt8optionalINS4_12"
             "MemoryFormatEE");
  }
  stand_in(
      torch.backward, backward, "libtorch_python",
      "_ZN5torch8autograd6Engine7executeERKSt6vectorINS0_4EdgeESaIS3_EERKS2_IN2at6TensorESaIS9_"
      "EEbbbS7_");
  return followed;
}

}  // namespace gridscope::record
