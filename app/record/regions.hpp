// The program's memory by address, and what the recording has made of each piece.
#pragma once

#include <functional>

#include "app/record/mirror.hpp"
#include "app/record/tenants.hpp"
#include "gpu/record/messages.hpp"

namespace gridscope::record {

struct Region : Holder {
  Allocated made;
  Mirror mirror;
  Tenants tenants;
  AllocationId allocation = 0;  // 0 while it is dormant
  bool is_named = false;        // by the program
  // Operations are numbered as they come. It exists for those in [born, died).
  int64_t born = 0;
  int64_t died = INT64_MAX;
  bool is_frameworks = false;  // it is a pool, whether or not its blocks are known
  bool is_checked_by_block = false;
  int type_clue = 0;             // how good the clue was that its type was inferred from
  Index shape_bytes;             // as inferred, with the last axis in bytes
  bool lacks_summaries = false;  // by its type, of some write
  std::vector<std::pair<EventId, Summary>> untyped;  // of the last writes before it had a type
  std::map<int64_t, int64_t> blanks;  // end by begin: bounds of what the capture lacks
  bool is_pointed_to = false;         // from memory that kernels can read
  bool is_blank = false;              // all of it is unknown already

  uint64_t end() const { return made.address + made.size_bytes; }
  bool is_hosts() const {
    return made.kind == MemoryKind::pinned || made.kind == MemoryKind::managed;
  }
  int64_t offset_of(uint64_t address) const { return static_cast<int64_t>(address - made.address); }
  Footprint whole() const { return {0, static_cast<int64_t>(made.size_bytes)}; }
};

class Regions {
 public:
  Region& add(const Allocated& made);
  Region& at(uint64_t id);  // refuses an id that was never added

  // These two move the map of addresses along.
  void map(Region& region);
  void unmap(Region& region);

  void add_drivers(const DriversMemory& memory) {
    drivers_[memory.address] = memory.address + memory.size_bytes;
  }

  Region* find(uint64_t address) const;
  bool is_drivers(uint64_t address) const;
  // The region that was freed last of those that held the address.
  const Region* find_freed(uint64_t address) const;
  const std::map<uint64_t, Region*>& live() const { return live_; }

  // Cuts addresses [begin, end) at the regions' borders. The region is null for a part in none.
  void split(uint64_t begin, uint64_t end,
             const std::function<void(Region*, uint64_t begin, uint64_t end)>& take) const;

 private:
  std::map<uint64_t, Region> by_id_;
  std::map<uint64_t, Region*> live_;
  std::map<uint64_t, Region*> freed_;
  std::map<uint64_t, uint64_t> drivers_;  // end by begin
};

}  // namespace gridscope::record
