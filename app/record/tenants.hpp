// The blocks that a framework's pool hands out of one allocation, and the tensors in them.
#pragma once

#include "app/analysis/padding.hpp"
#include "app/analysis/span_index.hpp"
#include "app/record/unwritten.hpp"
#include "gpu/record/messages.hpp"

namespace gridscope::record {

// Bytes that may hold a NaN, or an infinity.
struct Taint {
  ByteRange bounds;
  WrittenBytes rewritten;  // since, with none
};

// What is known of the array in an allocation or in a block of a pool. Offsets are the
// allocation's.
struct Holder {
  std::string name;  // of its array; empty until it has one
  ByteRange bytes;
  Unwritten unwritten;
  std::optional<Scalar> scalar;  // that all its lanes are, if that is sure
  std::array<Taint, 2> taints;   // as in WriteSummary
};

struct Tenant : Holder {
  int64_t block_end = 0;
  // Whether the pool has told its bounds and its life, so that accesses can be held against them.
  bool is_checked = false;
  bool is_dead = false;
  bool is_found = false;    // among the objects of a framework whose pool is not followed
  bool has_bounds = false;  // of its own, and not only those of its block
  // Counts of Captured messages. A node sees the tenants that were alive when it was captured.
  int64_t born_at = 0;
  int64_t died_at = INT64_MAX;

  int64_t number = 0;  // in the whole recording

  // The rest is as far as the timeline has got, which may be behind the above.
  EventId from = 0;
  EventId until = 0;
  int64_t stream_number = 0;
  std::optional<Shown> tensor;
  std::shared_ptr<const CallStack> maker;  // null until it is known to be a tensor
  bool is_mentioned = false;               // in a finding
  enum class NamedBy { maker, finder, program } named_by = NamedBy::maker;
  std::vector<std::string> views;        // other arrays in it
  std::pair<uint32_t, uint32_t> replay;  // the graph and the launch that its array is for
  KernelWrites writers;
};

using TenantRef = std::shared_ptr<Tenant>;

class Tenants {
 public:
  bool empty() const { return blocks_.empty(); }
  const std::map<int64_t, TenantRef>& blocks() const { return blocks_; }

  // Returns the living ones that it takes the place of.
  std::vector<TenantRef> add(const TenantRef& tenant, int64_t captured);
  void end(const TenantRef& tenant, int64_t captured);

  // The block that holds the byte, whose tenant may be dead; or null. `captured` is a node's, or 0.
  TenantRef find(int64_t offset_bytes, int64_t captured = 0) const;
  // Where what holds the byte ends: the tensor, the rest of its block, or a gap.
  int64_t border_after(int64_t offset_bytes, int64_t captured) const;

  // Graphs use blocks here that the pool counts as free.
  bool is_for_graphs = false;

 private:
  std::map<int64_t, TenantRef> blocks_;      // by offset: the last tenant of each
  SpanIndex<int64_t, TenantRef> in_graphs_;  // the dead that were alive at some capture
};

}  // namespace gridscope::record
