#include "gpu/record/cuda/work.hpp"

#include <algorithm>
#include <bit>

#include "gpu/record/cuda/batched_copies.hpp"

namespace gridscope::record {
namespace {

using Kind = Operation::Kind;

// A blocking call's parameters are those of its Async form, less the stream at the end.
template <class Async>
Work finish(const ApiCall& call, Work work) {
  work.is_async = call.name().ends_with("Async");
  work.stream = call.resolved(work.is_async ? call.as<Async>().hStream : nullptr);
  work.operation.name = call.name();
  return work;
}

Work memset_of(uint64_t address, uint32_t value, uint32_t element_bytes, uint64_t width,
               uint64_t rows = 1, uint64_t pitch_bytes = 0) {
  return {.operation = {.kind = Kind::memset, .value = value, .element_bytes = element_bytes},
          .to = {{address, width * element_bytes, rows, pitch_bytes}}};
}

template <class Async>
Work flat_memset(const ApiCall& call, auto Async::* value) {
  const auto& p = call.as<Async>();
  return finish<Async>(call, memset_of(p.dstDevice, p.*value, sizeof(p.*value), p.N));
}

template <class Async>
Work pitched_memset(const ApiCall& call, auto Async::* value) {
  const auto& p = call.as<Async>();
  return finish<Async>(
      call, memset_of(p.dstDevice, p.*value, sizeof(p.*value), p.Width, p.Height, p.dstPitch));
}

std::optional<Work> read_memset(const ApiCall& call) {
  if (call.starts("cuMemsetD8")) return flat_memset(call, &cuMemsetD8Async_params::uc);
  if (call.starts("cuMemsetD16")) return flat_memset(call, &cuMemsetD16Async_params::us);
  if (call.starts("cuMemsetD32")) return flat_memset(call, &cuMemsetD32Async_params::ui);
  if (call.starts("cuMemsetD2D8")) return pitched_memset(call, &cuMemsetD2D8Async_params::uc);
  if (call.starts("cuMemsetD2D16")) return pitched_memset(call, &cuMemsetD2D16Async_params::us);
  if (call.starts("cuMemsetD2D32")) return pitched_memset(call, &cuMemsetD2D32Async_params::ui);
  return std::nullopt;
}

Side flat(uint64_t address, uint64_t size_bytes) { return {{address, size_bytes}}; }
Side flat(const void* host, uint64_t size_bytes) {
  return flat(std::bit_cast<uint64_t>(host), size_bytes);
}
Side flat(CUarray array, uint64_t offset_bytes, uint64_t size_bytes) {
  return {{0, size_bytes}, array, {offset_bytes, 0, 0}};
}

Work copy_of(const Side& from, const Side& to) { return {{.kind = Kind::copy}, from, to}; }

Side placed(CUmemorytype type, const void* host, uint64_t device, CUarray array,
            std::array<uint64_t, 3> origin, Box box) {
  if (type == CU_MEMORYTYPE_ARRAY) return {box, array, origin};
  box.address = (type == CU_MEMORYTYPE_HOST ? std::bit_cast<uint64_t>(host) : device) + origin[0] +
                origin[1] * box.pitch_bytes + origin[2] * box.slice_pitch_bytes;
  return {box};
}

template <class Copy>
Work volume_copy(const Copy& c) {
  const auto box = [&](uint64_t pitch, uint64_t rows) {
    return Box{0, c.WidthInBytes, c.Height, pitch, c.Depth, pitch * std::max(rows, c.Height)};
  };
  return copy_of(placed(c.srcMemoryType, c.srcHost, c.srcDevice, c.srcArray,
                        {c.srcXInBytes, c.srcY, c.srcZ}, box(c.srcPitch, c.srcHeight)),
                 placed(c.dstMemoryType, c.dstHost, c.dstDevice, c.dstArray,
                        {c.dstXInBytes, c.dstY, c.dstZ}, box(c.dstPitch, c.dstHeight)));
}

Work plane_copy(const CUDA_MEMCPY2D& c) {
  return copy_of(placed(c.srcMemoryType, c.srcHost, c.srcDevice, c.srcArray,
                        {c.srcXInBytes, c.srcY, 0}, {0, c.WidthInBytes, c.Height, c.srcPitch}),
                 placed(c.dstMemoryType, c.dstHost, c.dstDevice, c.dstArray,
                        {c.dstXInBytes, c.dstY, 0}, {0, c.WidthInBytes, c.Height, c.dstPitch}));
}

Work between_contexts(Work work, const auto& copy) {
  work.from.context = copy.srcContext;
  work.to.context = copy.dstContext;
  return work;
}

template <class Async>
Work flat_copy(const ApiCall& call, auto Async::* from, auto Async::* to) {
  const auto& p = call.as<Async>();
  return finish<Async>(call, copy_of(flat(p.*from, p.ByteCount), flat(p.*to, p.ByteCount)));
}

template <class Async>
std::optional<Work> shaped_copy(const ApiCall& call, auto read) {
  const auto* copy = call.as<Async>().pCopy;
  return copy == nullptr ? std::nullopt : std::optional(finish<Async>(call, read(*copy)));
}

std::optional<Work> read_array_copy(const ApiCall& call) {
  // The three that have no Async form never read its stream.
  using Up = cuMemcpyHtoAAsync_v2_params;
  using Down = cuMemcpyAtoHAsync_v2_params;
  if (call.starts("cuMemcpyHtoA") || call.is("cuMemcpyDtoA")) {
    const auto& p = call.as<Up>();
    return finish<Up>(
        call, copy_of(flat(p.srcHost, p.ByteCount), flat(p.dstArray, p.dstOffset, p.ByteCount)));
  }
  if (call.starts("cuMemcpyAtoH") || call.is("cuMemcpyAtoD")) {
    const auto& p = call.as<Down>();
    return finish<Down>(
        call, copy_of(flat(p.srcArray, p.srcOffset, p.ByteCount), flat(p.dstHost, p.ByteCount)));
  }
  if (!call.is("cuMemcpyAtoA")) return std::nullopt;
  const auto& p = call.as<cuMemcpyAtoA_v2_params>();
  return finish<Up>(call, copy_of(flat(p.srcArray, p.srcOffset, p.ByteCount),
                                  flat(p.dstArray, p.dstOffset, p.ByteCount)));
}

std::optional<Work> read_copy(const ApiCall& call) {
  using Any = cuMemcpyAsync_params;  // HtoD, DtoH and DtoD are laid out alike
  using Peer = cuMemcpyPeerAsync_params;
  if (call.is_any({"cuMemcpy", "cuMemcpyAsync"}) || call.starts("cuMemcpyHtoD") ||
      call.starts("cuMemcpyDtoH") || call.starts("cuMemcpyDtoD")) {
    return flat_copy(call, &Any::src, &Any::dst);
  }
  if (call.starts("cuMemcpyPeer"))
    return between_contexts(flat_copy(call, &Peer::srcDevice, &Peer::dstDevice), call.as<Peer>());
  if (call.starts("cuMemcpy2D")) return shaped_copy<cuMemcpy2DAsync_v2_params>(call, plane_copy);
  if (call.is_any({"cuMemcpy3D", "cuMemcpy3DAsync"})) {
    return shaped_copy<cuMemcpy3DAsync_v2_params>(call, volume_copy<CUDA_MEMCPY3D>);
  }
  if (call.starts("cuMemcpy3DPeer")) {
    return shaped_copy<cuMemcpy3DPeerAsync_params>(call, [](const CUDA_MEMCPY3D_PEER& copy) {
      return between_contexts(volume_copy(copy), copy);
    });
  }
  return read_array_copy(call);
}

std::optional<Work> read_launch(const ApiCall& call) {
  if (call.is_any({"cuLaunchKernel", "cuLaunchCooperativeKernel"})) {
    const auto& p = call.as<cuLaunchKernel_params>();
    return Work{.stream = call.resolved(p.hStream),
                .parameters = p.kernelParams,
                .extra = call.is("cuLaunchKernel") ? p.extra : nullptr};
  }
  if (call.is("cuLaunchKernelEx") && call.as<cuLaunchKernelEx_params>().config != nullptr) {
    const auto& p = call.as<cuLaunchKernelEx_params>();
    return Work{
        .stream = call.resolved(p.config->hStream), .parameters = p.kernelParams, .extra = p.extra};
  }
  if (!call.is("cuGraphLaunch")) return std::nullopt;
  return Work{.stream = call.resolved(call.as<cuGraphLaunch_params>().hStream)};
}

}  // namespace

std::vector<Work> read_work(const ApiCall& call) {
  if (!call.has_parameters()) return {};
  if (is_batched_copy(call)) return read_batched_copies(call);
  const std::optional<Work> work = call.role() == Role::sets     ? read_memset(call)
                                   : call.role() == Role::copies ? read_copy(call)
                                                                 : read_launch(call);
  return work ? std::vector{*work} : std::vector<Work>();
}

Work work_of(const CUDA_MEMCPY3D& copy) { return volume_copy(copy); }

Work work_of(const Sanitizer_MemcpyData& copy) {
  const auto side = [&](uint64_t address, uint64_t pitch_bytes) {
    if (copy.width == copy.size || copy.width == 0) return flat(address, copy.size);
    return Side{{address, copy.width, copy.size / copy.width, pitch_bytes}};
  };
  return copy_of(side(copy.srcAddress, copy.srcPitch), side(copy.dstAddress, copy.dstPitch));
}

Work work_of(const Sanitizer_MemsetData& memset) {
  return memset_of(memset.address, memset.value, memset.elementSize, memset.width,
                   std::max<uint64_t>(memset.height, 1), memset.pitch);
}

std::vector<std::string> read_arguments(CUfunction kernel, void** parameters, void** extra) {
  const char* packed = nullptr;
  for (; extra != nullptr && *extra != CU_LAUNCH_PARAM_END; extra += 2) {                 // NOLINT
    if (*extra == CU_LAUNCH_PARAM_BUFFER_POINTER) packed = static_cast<char*>(extra[1]);  // NOLINT
  }
  std::vector<std::string> arguments;
  std::size_t offset_bytes = 0;
  std::size_t size_bytes = 0;
  while ((parameters != nullptr || packed != nullptr) &&
         cuFuncGetParamInfo(kernel, arguments.size(), &offset_bytes, &size_bytes) == CUDA_SUCCESS) {
    const char* bytes = parameters != nullptr ? static_cast<char*>(parameters[arguments.size()])
                                              : packed + offset_bytes;
    arguments.emplace_back(bytes, size_bytes);
  }
  return arguments;
}

}  // namespace gridscope::record
