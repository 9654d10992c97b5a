// The program's memory that arrives with contents, or that others can write: that of other
// processes and graphics APIs, and physical memory that is mapped more than once.
#include "gpu/record/cuda/program_memory.hpp"

namespace gridscope::record {

void ProgramMemory::share_mappings_of(CUmemGenericAllocationHandle memory) {
  shared_memory_.insert(memory);
  never_mapped_.erase(memory);
  for (const auto& [address, mapping] : mappings_) {
    if (mapping.memory != memory) continue;
    for_each_in(address, address + mapping.size_bytes,
                [](Block& block) { block.is_shared = block.has_arrived = true; });
  }
}

void ProgramMemory::follow_mapping(const ApiCall& call) {
  if (call.is("cuMemCreate")) {
    const CUmemGenericAllocationHandle memory = *call.as<cuMemCreate_params>().handle;
    never_mapped_.insert(memory);
    shared_memory_.erase(memory);
    // The handle may be that of memory that was released, and is still mapped.
    for (auto& [address, mapping] : mappings_) {
      if (mapping.memory == memory) mapping.memory = 0;
    }
  } else if (call.is("cuMemMap")) {
    const auto& p = call.as<cuMemMap_params>();
    const bool has_contents = never_mapped_.erase(p.handle) == 0;
    if (has_contents && std::ranges::any_of(mappings_, [&](const auto& other) {
          return other.second.memory == p.handle;
        }))
      share_mappings_of(p.handle);
    mappings_[p.ptr] = {p.size, p.handle, has_contents};
  } else if (call.is("cuMemUnmap")) {
    const auto& p = call.as<cuMemUnmap_params>();
    mappings_.erase(mappings_.lower_bound(p.ptr), mappings_.lower_bound(p.ptr + p.size));
  } else if (call.is("cuMemExportToShareableHandle")) {
    share_mappings_of(call.as<cuMemExportToShareableHandle_params>().handle);
  } else if (call.is("cuMemImportFromShareableHandle")) {
    share_mappings_of(*call.as<cuMemImportFromShareableHandle_params>().handle);
  }
}

void ProgramMemory::follow_arrival(const ApiCall& call, Block& block) {
  block.is_registered = call.is("cuMemHostRegister");
  if (call.role() == Role::imports) block.is_shared = block.has_arrived = true;
  if (block.made.is_mapping == 0) return;
  for (auto entry = mappings_.lower_bound(block.made.address);
       entry != mappings_.end() && entry->first < block.end(); ++entry) {
    block.is_shared = block.is_shared || shared_memory_.contains(entry->second.memory);
    block.has_arrived = block.has_arrived || block.is_shared || entry->second.has_contents;
  }
}

// For the imports that the Sanitizer API does not report as allocations.
void ProgramMemory::follow_import(const ApiCall& call, CUcontext context, uint32_t stack) {
  const auto add_linear = [&](CUdeviceptr address, uint64_t size_bytes, const void* owner) {
    if (size_bytes == 0 && cuMemGetAddressRange(nullptr, &size_bytes, address) != CUDA_SUCCESS)
      return;
    if (size_bytes == 0 || find(address) != nullptr) return;
    Block& block = add({.address = address, .size_bytes = size_bytes, .stack = stack}, context);
    block.owner = owner;
    block.has_arrived = true;
    block.is_shared = owner == nullptr;  // OpenGL leaves a resource alone while it is mapped
  };
  const auto add_texels = [&](CUarray array, CUmipmappedArray levels, const void* owner) {
    constexpr uint32_t most_levels = 32;
    const void* handle = levels != nullptr ? static_cast<void*>(levels) : array;
    CUDA_ARRAY3D_DESCRIPTOR shape{.Format = CU_AD_FORMAT_FLOAT};
    if (arrays_.contains(handle) && find(arrays_.at(handle).address) != nullptr) return;
    if (levels != nullptr && cuMipmappedArrayGetLevel(&array, levels, 0) != CUDA_SUCCESS) return;
    if (cuArray3DGetDescriptor(&shape, array) != CUDA_SUCCESS) return;
    if (Block* block =
            add_array(handle, shape, levels != nullptr ? most_levels : 0, context, stack)) {
      block->owner = owner;
      block->has_arrived = true;
    }
  };
  if (call.is("cuGraphicsResourceGetMappedPointer")) {
    const auto& p = call.as<cuGraphicsResourceGetMappedPointer_v2_params>();
    if (p.pDevPtr != nullptr) add_linear(*p.pDevPtr, p.pSize != nullptr ? *p.pSize : 0, p.resource);
  } else if (call.is("cuExternalMemoryGetMappedBuffer")) {
    const auto& p = call.as<cuExternalMemoryGetMappedBuffer_params>();
    add_linear(*p.devPtr, p.bufferDesc->size, nullptr);
  } else if (call.is("cuMemPoolImportPointer")) {
    add_linear(*call.as<cuMemPoolImportPointer_params>().ptr_out, 0, nullptr);
  } else if (call.is("cuGraphicsSubResourceGetMappedArray")) {
    const auto& p = call.as<cuGraphicsSubResourceGetMappedArray_params>();
    add_texels(*p.pArray, nullptr, p.resource);
  } else if (call.is("cuGraphicsResourceGetMappedMipmappedArray")) {
    const auto& p = call.as<cuGraphicsResourceGetMappedMipmappedArray_params>();
    add_texels(nullptr, *p.pMipmappedArray, p.resource);
  } else if (call.is("cuExternalMemoryGetMappedMipmappedArray")) {
    add_texels(nullptr, *call.as<cuExternalMemoryGetMappedMipmappedArray_params>().mipmap, nullptr);
    channel_.send(
        Trouble{"what another API writes to an external image after its import is not captured"});
  }
}

void ProgramMemory::follow_export(const ApiCall& call) {
  if (!call.is_any(
          {"cuIpcGetMemHandle", "cuMemPoolExportPointer", "cuMemGetHandleForAddressRange"}))
    return;
  // The address is second in each.
  if (Block* block = find(call.as<cuIpcGetMemHandle_params>().dptr))
    block->is_shared = block->has_arrived = true;
}

void ProgramMemory::follow_sharing(const ApiCall& call, CUcontext context, uint32_t stack) {
  follow_mapping(call);
  if (call.role() == Role::imports) follow_import(call, context, stack);
  if (call.is("cuGraphicsUnmapResources")) {
    const auto& p = call.as<cuGraphicsUnmapResources_params>();
    for (CUgraphicsResource resource : std::span(p.resources, p.count)) remove_owned_by(resource);
  } else if (call.is("cuGraphicsUnregisterResource")) {
    remove_owned_by(call.as<CUgraphicsResource>());
  } else if (call.is("cuMemFree") ||
             (call.is("cuMemFreeAsync") &&
              !is_capturing(call.resolved(call.as<cuMemFreeAsync_params>().hStream)))) {
    remove(call.as<CUdeviceptr>());
  }
}

}  // namespace gridscope::record
