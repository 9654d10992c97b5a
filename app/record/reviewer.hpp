// The checks that need more than a capture keeps, and so run while the program is recorded.
#pragma once

#include "app/record/draft.hpp"
#include "app/record/report.hpp"

namespace gridscope::record {

class Reviewer {
 public:
  Reviewer(const Trace& trace, Report& report) : trace_(trace), report_(report) {}

  // The array has its memory for good, so a memset or copy that starts there is meant for it.
  void add_lasting(const Array& array) {
    lasting_[{array.allocation, array.layout.span().begin}] = array;
  }
  // Returns the texture cut to the memory that there is.
  TextureMade add_texture(Region& region, TextureMade made);
  void drop_texture(uint64_t handle) { textures_.erase(handle); }

  // The event is in the trace, and its writes are not yet among its regions' written bytes.
  void review(const Draft& draft, const Event& event);

 private:
  struct BoundTexture {
    Region* region;
    Footprint texels;
  };
  struct Escape {
    EventId event;
    const Region* region;
    Footprint written;
  };

  void review_transfer(const Draft& draft, const Event& event);
  void review_scattered_reads(const Draft& draft, const Event& event);
  void review_conflicts(const Draft& draft, const Event& event);
  void review_textures(const Draft& draft, const Event& event);
  void review_escapes(const Draft& draft, const Event& event);

  const Trace& trace_;
  Report& report_;
  std::map<std::pair<AllocationId, int64_t>, Array> lasting_;  // by where they start
  std::map<uint64_t, BoundTexture> textures_;                  // by handle
  std::multimap<uint32_t, Escape> escapes_;                    // by capture
};

}  // namespace gridscope::record
