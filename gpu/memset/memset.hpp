// A memset as CUDA takes it, through any of its calls: what it writes, and what CUDA refuses.
#pragma once

#include <optional>
#include <string>

#include "gpu/device/device.hpp"

namespace gridscope {

enum class MemsetCall : uint8_t { node, flat, pitched, volume, d16, d32, d2d16, d2d32 };
constexpr auto names_of(MemsetCall) {
  return std::array{"node",        "cudaMemset",  "cudaMemset2D",  "cudaMemset3D",
                    "cuMemsetD16", "cuMemsetD32", "cuMemsetD2D16", "cuMemsetD2D32"};
}

struct CallForm {
  int element_bytes = 0;  // 0 where the caller chooses
  int dimensions = 1;
  const char* units = "";  // what its arguments count, as a sentence
};
CallForm form_of(MemsetCall call);

struct Memset {
  MemsetCall call = MemsetCall::node;
  int64_t offset_bytes = 0;  // in the allocation
  uint32_t value = 0;
  int64_t element_bytes = 1;
  int64_t width = 0;  // elements
  int64_t height = 1;
  int64_t pitch_bytes = 0;
  int64_t depth = 1;       // cudaMemset3D only
  int64_t slice_rows = 0;  // cudaMemset3D only: the pitched pointer's ysize

  // These need a memset without violations.
  Footprint footprint() const;
  uint32_t masked_value() const;
  bool is_too_wide() const { return masked_value() != value; }

  bool operator==(const Memset&) const = default;
};

enum class MemsetField { offset, element_size, width, height, pitch, depth, slice_rows };
constexpr auto names_of(MemsetField) {
  return std::array{"offset", "element-size", "width", "height", "pitch", "depth", "slice-rows"};
}
int64_t& field_of(Memset& memset, MemsetField field);
std::vector<MemsetField> fields_of(MemsetCall call);  // those that the call takes
const char* unit_of(MemsetField field, MemsetCall call);

// As much of the same footprint as another call or element size can cover.
Memset converted(Memset memset, MemsetCall call, int64_t element_bytes);

// A rule of CUDA's that a memset breaks.
struct Violation {
  MemsetField field;               // the one to change
  std::string rule;                // with the numbers
  std::optional<int64_t> nearest;  // the closest value of that field that keeps the rule

  // The rule and the fix. Users count offsets from `origin_bytes`, their array's start.
  std::string message(int64_t origin_bytes) const;
};

// The first rule that it breaks in an allocation of this size; nothing if CUDA takes it.
std::optional<Violation> violation_of(const Memset& memset, int64_t allocation_bytes);

// Makes the call that `memset` names. It must have no violation. Of a node's value that is too
// wide, the CPU writes the low bytes and a card writes what it likes.
void run_memset(Device& device, std::byte* allocation, const Memset& memset);

namespace on_cpu {
void run_memset(std::byte* allocation, const Memset& memset);
}

namespace on_cuda {
// Hands the memset to CUDA unchecked; throws an Error for bad input if CUDA refuses it.
void run_memset(Device& device, std::byte* allocation, const Memset& memset);
}  // namespace on_cuda

}  // namespace gridscope
