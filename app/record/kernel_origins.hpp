// Which line of a kernel stored which bytes, and what each of its blocks touched.
#pragma once

#include "app/record/draft.hpp"

namespace gridscope::record {

class KernelOrigins {
 public:
  void add(Code code) { codes_.push_back({std::move(code)}); }
  void add(const HashedSiteSheet& sheet);

  // Inlined code counts for the innermost line that is the user's own.
  const SourcePlace& place_of(uint32_t code, uint16_t site);

  // Both fill in the draft. `tiles` is sorted by key.
  void find_stores(Draft& draft, const Regions& regions, const Tiles& tiles);
  static void find_blocks(Draft& draft, const Regions& regions, const Tiles& tiles);

  // One of the kernel's threads that touched an address for which `is_meant` holds.
  std::optional<Culprit> find_culprit(const Draft& draft, AccessMode mode,
                                      const std::function<bool(uint64_t address)>& is_meant);

 private:
  struct SiteRun {
    uint16_t begin;
    uint16_t end;
    uint16_t site;
  };
  struct Known {
    Code code;
    std::map<uint16_t, const SourcePlace*> places;
  };

  std::vector<Known> codes_;
  std::set<SourcePlace> places_;
  std::unordered_map<uint64_t, std::vector<SiteRun>> sheets_;  // by hash
};

}  // namespace gridscope::record
