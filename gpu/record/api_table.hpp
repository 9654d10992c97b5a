// What the recorder does about every call of CUDA's driver and every callback of the Sanitizer API.
// A test holds both tables against NVIDIA's headers.
#pragma once

#include <fnmatch.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <string>
#include <string_view>

namespace gridscope::record {

enum class Role : uint8_t {
  unlisted,  // newer than this table, and so treated as writes_unseen
  harmless,  // it neither changes memory nor orders work
  // These start work on a stream.
  launches,
  launches_graph,
  copies,
  sets,
  signals,  // writes a value, or waits for one, in the order of a stream
  // These change what memory there is.
  allocates,
  imports,  // memory that arrives with contents, and that others may go on writing
  shares,   // changes who else can reach the memory
  frees,
  describes,  // arrays, textures, tensor maps and variables
  builds_graph,
  // These order work.
  orders,  // one stream after another
  waits,   // the host
  calls_host,
  // These are not followed. What they may touch becomes unknown, and the capture says so.
  writes_unseen,
  orders_unseen,
};

constexpr bool starts_work(Role role) { return role >= Role::launches && role <= Role::signals; }

constexpr bool is_unseen(Role role) {
  return role == Role::writes_unseen || role == Role::unlisted;
}

struct CallRow {
  Role role;
  // Without the suffixes for versions and per-thread streams. The first row that matches counts.
  std::string_view patterns;
};

inline constexpr std::array call_table{
    // Other systems' calls, and those of drivers from before 64-bit addresses.
    CallRow{Role::writes_unseen, "cu64* cuD3D* cuNN* cuNVN* cuMemPeer*"},
    CallRow{Role::launches,
            "cuLaunch cuLaunchCooperativeKernel* cuLaunchGrid* cuLaunchKernel cuLaunchKernelEx"},
    CallRow{Role::launches_graph, "cuGraphLaunch"},
    CallRow{Role::copies,
            "cuMemcpy cuMemcpyAsync cuMemcpy[ADH]to* cuMemcpy2D* cuMemcpy3D cuMemcpy3DAsync "
            "cuMemcpy3DPeer* cuMemcpyPeer* cuMemcpyBatchAsync cuMemcpy3DBatchAsync "
            "cuMemcpyWithAttributesAsync cuMemcpy3DWithAttributesAsync"},
    CallRow{Role::sets, "cuMemsetD*"},
    CallRow{Role::signals, "cuStreamWriteValue* cuStreamWaitValue* cuStreamBatchMemOp"},
    CallRow{Role::allocates,
            "cuMemAlloc cuMemAllocAsync cuMemAllocFromPoolAsync cuMemAllocHost cuMemAllocManaged "
            "cuMemAllocPitch cuMemHostAlloc cuMemHostRegister cuMemCreate cuMemMap cuMemSetAccess"},
    CallRow{Role::imports,
            "cuIpcOpenMemHandle cuMemPoolImportPointer cuExternalMemoryGetMapped* "
            "cuGraphicsResourceGetMappedPointer cuGraphicsResourceGetMappedMipmappedArray "
            "cuGraphicsSubResourceGetMappedArray"},
    CallRow{Role::shares,
            "cuIpcGetMemHandle cuMemPoolExportPointer cuMemExportToShareableHandle "
            "cuMemImportFromShareableHandle cuMemGetHandleForAddressRange"},
    CallRow{Role::frees,
            "cuMemFree cuMemFreeAsync cuMemFreeHost cuMemHostUnregister cuMemUnmap "
            "cuIpcCloseMemHandle cuGraphicsUnmapResources cuGraphicsUnregisterResource "
            "cuArrayDestroy cuMipmappedArrayDestroy cuModuleUnload cuLibraryUnload cuCtxDestroy "
            "cuCtxDetach cuDevicePrimaryCtxRelease cuDevicePrimaryCtxReset"},
    CallRow{Role::describes,
            "cuArrayCreate cuArray3DCreate cuMipmappedArrayCreate cuTexObjectCreate "
            "cuTexObjectDestroy cuSurfObjectCreate cuSurfObjectDestroy cuTensorMapEncode* "
            "cuTensorMapReplaceAddress cuModuleGetGlobal cuLibraryGetGlobal"},
    CallRow{Role::builds_graph,
            "cuGraphInstantiate* cuGraphExec*Set* cuGraphExecUpdate cuGraphExecDestroy "
            "cuGraphNodeSetEnabled cuGraphAddNode cuGraphAddChildGraphNode cuGraphClone "
            "cuGraphDestroy cuStreamBeginCapture cuStreamBeginCaptureToGraph "
            "cuStreamBeginRecaptureToGraph cuStreamEndCapture"},
    CallRow{
        Role::orders,
        "cuEventRecord cuEventRecordWithFlags cuStreamWaitEvent cuCtxRecordEvent cuCtxWaitEvent "
        "cuGreenCtxRecordEvent cuGreenCtxWaitEvent cuEventDestroy cuEventElapsedTime "
        "cuIpcGetEventHandle cuIpcOpenEventHandle cuEventCreateFrom*"},
    CallRow{Role::waits,
            "cuCtxSynchronize cuStreamSynchronize cuEventSynchronize cuStreamQuery cuEventQuery"},
    CallRow{Role::calls_host, "cuLaunchHostFunc cuStreamAddCallback"},
    CallRow{Role::orders_unseen, "cuWaitExternalSemaphoresAsync"},
    CallRow{Role::writes_unseen,
            "cuMemBatchDecompressAsync cuMemDiscard* cuMemMapArrayAsync cuMulticastBind* "
            "cuLogicalEndpointBind* cuFlushGPUDirectRDMAWrites cuGraphLaunchWithArguments "
            "cuStream*CaptureToCig cuGLMapBufferObject* cuGraphicsResourceGetMappedEglFrame "
            "cuEGLStreamConsumerAcquireFrame cuEGLStreamProducerReturnFrame cuArrayGetPlane "
            "cuCheckpointProcessRestore"},
    // Questions, and settings that change no byte and promise no order.
    CallRow{Role::harmless,
            "cu*Get* cu*SetAttribute* cuInit cuDevice* cuDev*Resource* cuOccupancy* cuFunc* "
            "cuKernelSet* cuParam* cuLink* cuModuleLoad* cuModuleEnumerateFunctions cuLibraryLoad* "
            "cuLibraryEnumerateKernels cuBinaryFree cuCompilePtx cuProfiler* cuLogs* cuCoredump* "
            "cuUserObject* cuThreadExchangeStreamCaptureMode cuCheckpoint* cuTexRef* cuSurfRef*"},
    CallRow{
        Role::harmless,
        "cuCtxAttach cuCtxCreate cuCtxSet* cuCtxP*Current cuCtx*ablePeerAccess cuCtxFromGreenCtx "
        "cuCtxResetPersistingL2Cache cuGreenCtxCreate cuGreenCtxDestroy cuGreenCtxStreamCreate "
        "cuStreamCreate* cuStreamDestroy cuStreamIsCapturing cuStreamCopyAttributes "
        "cuStreamSetFlags cuStreamUpdateCaptureDependencies cuStreamAttachMemAsync cuEventCreate "
        "cuMultiKernelCooperativeDomain* cuTeam*"},
    // A graph's nodes and edges are read when it is instantiated.
    CallRow{
        Role::harmless,
        "cuGraphAdd* cuGraphCreate* cuGraph*NodeSet* cuGraphDestroyNode cuGraphRemoveDependencies "
        "cuGraphConditionalHandleCreate cuGraphKernelNodeCopyAttributes cuGraphNodeFindInClone "
        "cuGraphNodeAddRelocation cuGraphRe*UserObject cuGraphDebugDotPrint cuGraphUpload"},
    // Memory that the device cannot reach yet, or moves that keep every value.
    CallRow{Role::harmless,
            "cuMemAddress* cuMemRelease cuMemRetainAllocationHandle cuMemAdvise cuMemPrefetch* "
            "cuMemPoolCreate cuMemPoolDestroy cuMemPoolSetAccess cuMemPoolTrimTo cuMemSetMemPool "
            "cuMemPool*ShareableHandle cuMulticast* cuLogicalEndpoint* cuImportExternal* "
            "cuDestroyExternal* cuSemaphore* cuSignalExternalSemaphoresAsync cuGraphics*Register* "
            "cuGraphicsMapResources cuGraphicsResourceSetMapFlags cuGL* cuEGLStream* cuVDPAU*"}};

// The row of `call_table` for which `fits(pattern)` holds first; null if there is none.
const CallRow* find_call_row(const auto& fits) {
  for (const CallRow& row : call_table) {
    for (std::string_view rest = row.patterns; !rest.empty();) {
      const std::size_t end = std::min(rest.find(' '), rest.size());
      if (fits(std::string(rest.substr(0, end)))) return &row;
      rest.remove_prefix(std::min(end + 1, rest.size()));
    }
  }
  return nullptr;
}

inline Role role_of(std::string_view call) {
  const std::string name(call.substr(0, call.find('_')));
  const CallRow* row = find_call_row(
      [&](const std::string& pattern) { return fnmatch(pattern.c_str(), name.c_str(), 0) == 0; });
  return row != nullptr ? row->role : Role::unlisted;
}

// Only these are turned on, so an id that a later library adds is never read as something else.
struct ReadCallback {
  std::string_view name;  // without SANITIZER_CBID_
  uint32_t domain;
  uint32_t id;
};

inline constexpr std::array read_callbacks{ReadCallback{"RESOURCE_CONTEXT_DESTROY_STARTING", 3, 4},
                                           ReadCallback{"RESOURCE_MODULE_LOADED", 3, 9},
                                           ReadCallback{"RESOURCE_DEVICE_MEMORY_ALLOC", 3, 11},
                                           ReadCallback{"RESOURCE_DEVICE_MEMORY_FREE", 3, 12},
                                           ReadCallback{"RESOURCE_HOST_MEMORY_ALLOC", 3, 13},
                                           ReadCallback{"RESOURCE_HOST_MEMORY_FREE", 3, 14},
                                           ReadCallback{"RESOURCE_MEMORY_ALLOC_ASYNC", 3, 15},
                                           ReadCallback{"RESOURCE_MEMORY_FREE_ASYNC", 3, 16},
                                           ReadCallback{"SYNCHRONIZE_CONTEXT_SYNCHRONIZED", 4, 2},
                                           ReadCallback{"LAUNCH_BEGIN", 5, 1},
                                           ReadCallback{"MEMCPY_STARTING", 6, 1},
                                           ReadCallback{"BATCH_MEMOP_WRITE", 8, 1},
                                           ReadCallback{"BATCH_MEMOP_ATOMIC_REDUCTION", 8, 3},
                                           ReadCallback{"GRAPHS_NODE_LAUNCH_BEGIN", 10, 4}};

// The others tell what the parameters of a call in `call_table` tell too, or nothing about memory.
inline constexpr std::string_view unread_callbacks =
    "RESOURCE_INIT_FINISHED RESOURCE_CONTEXT_CREATION_* RESOURCE_CONTEXT_DESTROY_FINISHED "
    "RESOURCE_STREAM_* RESOURCE_MODULE_UNLOAD_STARTING RESOURCE_MEMORY_FREE_ASYNC_DONE "
    "RESOURCE_MEMPOOL_* RESOURCE_ARRAY_* RESOURCE_FUNCTIONS_LAZY_* RESOURCE_VIRTUAL_* "
    "RESOURCE_GREEN_CONTEXT_* RESOURCE_LOGICAL_ENDPOINT_* SYNCHRONIZE_STREAM_SYNCHRONIZED "
    "SYNCHRONIZE_GREEN_CONTEXT_SYNCHRONIZED LAUNCH_AFTER_SYSCALL_SETUP LAUNCH_END MEMCPY_BATCH_* "
    "MEMSET_STARTING BATCH_MEMOP_WAIT_BEGIN UVM_ATTACH_MEM GRAPHS_GRAPHEXEC_* GRAPHS_LAUNCH_* "
    "GRAPHS_NODE_LAUNCH_END EVENTS_* *CTX_*EVENT* EXTERNAL_MEMORY_* ERROR_LOGGING_*";

}  // namespace gridscope::record
