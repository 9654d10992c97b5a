#include "gpu/record/cuda/batched_copies.hpp"

#include <algorithm>

namespace gridscope::record {
namespace {

// The first version of each batch has a pointer for the index of a failure before its last
// parameters, which moves those one place on.
struct FlatBatch {
  CUdeviceptr* to;
  CUdeviceptr* from;
  std::size_t* sizes;
  std::size_t count;
  CUmemcpyAttributes* attributes;
  std::size_t* attributes_from;
  std::size_t attribute_count;
  CUstream stream[2];
};
struct VolumeBatch {
  std::size_t count;
  CUDA_MEMCPY3D_BATCH_OP* copies;
  uint64_t flags;
  CUstream stream[2];
};
struct FlatCopy {
  CUdeviceptr to;
  CUdeviceptr from;
  std::size_t size_bytes;
  CUmemcpyAttributes* attributes;
  CUstream stream;
};
struct VolumeCopy {
  CUDA_MEMCPY3D_BATCH_OP* copy;
  uint64_t flags;
  CUstream stream;
};

Work batch_item(const Side& from, const Side& to, CUmemcpySrcAccessOrder order) {
  return {.operation = {.kind = Operation::Kind::copy},
          .from = from,
          .to = to,
          .has_read_source = order == CU_MEMCPY_SRC_ACCESS_ORDER_DURING_API_CALL};
}

// Sizes count the texels of an array if either side is one, and bytes otherwise.
uint64_t element_bytes_of(const CUDA_MEMCPY3D_BATCH_OP& copy) {
  for (const CUmemcpy3DOperand* side : {&copy.src, &copy.dst}) {
    CUDA_ARRAY3D_DESCRIPTOR shape{.Format = CU_AD_FORMAT_FLOAT};
    if (side->type == CU_MEMCPY_OPERAND_TYPE_ARRAY &&
        cuArray3DGetDescriptor(&shape, side->op.array.array) == CUDA_SUCCESS)
      return uint64_t{lane_bytes_of(shape.Format)} * shape.NumChannels;
  }
  return 1;
}

Work batch_item(const CUDA_MEMCPY3D_BATCH_OP& copy) {
  const uint64_t element_bytes = element_bytes_of(copy);
  const auto side_of = [&](const CUmemcpy3DOperand& operand) {
    Side side{{0, copy.extent.width * element_bytes, copy.extent.height, 0, copy.extent.depth}};
    if (operand.type == CU_MEMCPY_OPERAND_TYPE_ARRAY) {
      const CUoffset3D& offset = operand.op.array.offset;
      side.array = operand.op.array.array;
      side.origin = {offset.x * element_bytes, offset.y, offset.z};
      return side;
    }
    const auto& linear = operand.op.ptr;
    side.box.address = linear.ptr;
    side.box.pitch_bytes = std::max(linear.rowLength, copy.extent.width) * element_bytes;
    side.box.slice_pitch_bytes =
        std::max(linear.layerHeight, copy.extent.height) * side.box.pitch_bytes;
    return side;
  };
  return batch_item(side_of(copy.src), side_of(copy.dst), copy.srcAccessOrder);
}

std::vector<Work> items_of(const FlatBatch& batch) {
  std::vector<Work> items;
  if (batch.to == nullptr || batch.from == nullptr || batch.sizes == nullptr ||
      batch.attributes == nullptr || batch.attributes_from == nullptr ||
      batch.attribute_count == 0) {
    return items;
  }
  for (std::size_t i = 0, attributes = 0; i < batch.count; ++i) {
    while (attributes + 1 < batch.attribute_count && batch.attributes_from[attributes + 1] <= i)
      ++attributes;
    items.push_back(batch_item({{batch.from[i], batch.sizes[i]}}, {{batch.to[i], batch.sizes[i]}},
                               batch.attributes[attributes].srcAccessOrder));
  }
  return items;
}

}  // namespace

bool is_batched_copy(const ApiCall& call) {
  return call.role() == Role::copies &&
         (call.name().ends_with("BatchAsync") || call.name().ends_with("WithAttributesAsync"));
}

std::vector<Work> read_batched_copies(const ApiCall& call) {
  const int last = call.is_first_version() ? 1 : 0;
  std::vector<Work> items;
  CUstream stream = nullptr;
  if (call.is("cuMemcpyBatchAsync")) {
    items = items_of(call.as<FlatBatch>());
    stream = call.as<FlatBatch>().stream[last];
  } else if (call.is("cuMemcpy3DBatchAsync")) {
    const auto& batch = call.as<VolumeBatch>();
    for (std::size_t i = 0; i < batch.count && batch.copies != nullptr; ++i)
      items.push_back(batch_item(batch.copies[i]));
    stream = batch.stream[last];
  } else if (call.is("cuMemcpyWithAttributesAsync")) {
    const auto& copy = call.as<FlatCopy>();
    items = {batch_item({{copy.from, copy.size_bytes}}, {{copy.to, copy.size_bytes}},
                        copy.attributes != nullptr ? copy.attributes->srcAccessOrder
                                                   : CU_MEMCPY_SRC_ACCESS_ORDER_STREAM)};
    stream = copy.stream;
  } else if (const auto& copy = call.as<VolumeCopy>(); copy.copy != nullptr) {
    items = {batch_item(*copy.copy)};
    stream = copy.stream;
  }
  for (Work& item : items) {
    item.stream = call.resolved(stream);
    item.operation.name = call.name();
    item.operation.continues_call = &item != items.data() ? 1 : 0;
  }
  return items;
}

}  // namespace gridscope::record
