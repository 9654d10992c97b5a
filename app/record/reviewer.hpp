// The checks that need more than a capture keeps, and so run while the program is recorded.
#pragma once

#include "app/analysis/audit.hpp"
#include "app/record/draft.hpp"
#include "app/record/kernel_origins.hpp"
#include "app/record/report.hpp"
#include "app/workspace/textures/textures.hpp"

namespace gridscope::record {

class Reviewer {
 public:
  Reviewer(Workspace& trace, Report& report, KernelOrigins& origins)
      : trace_(trace), report_(report), origins_(origins) {}

  // The array has its memory for good, so a memset or copy that starts there is meant for it.
  void add_lasting(const Array& array) {
    lasting_[{array.allocation, array.layout.span().begin}] = array;
  }
  // Returns the texture cut to the memory that there is.
  TextureMade cut_to_fit(const Region& region, TextureMade made);
  void add_texture(Region& region, uint64_t handle, const Texture& texture);
  bool has_first_nan() const { return has_first_nan_; }
  void drop_texture(const TextureGone& gone) {
    textures_.erase({gone.handle, gone.is_surface != 0});
  }

  // The event is in the trace, and its writes are not yet among its regions' written bytes.
  // Returns whether it has a finding that is new at its place, the audit's included.
  bool review(const Draft& draft, const Event& event);

 private:
  struct BoundTexture {
    Region* region;
    std::string name;
    std::vector<Footprint> texels;  // that a fetch can reach

    std::optional<Finding> unwritten_for(const Event& event) const;
  };
  using Handle = std::pair<uint64_t, bool>;  // with whether it is a surface's
  struct Escape {
    EventId event;
    const Region* region;
    Footprint written;
    bool is_in_place;  // it read the same bytes
  };

  // NaNs that a framework's operation has computed. They do not count if it keeps them to itself.
  struct Unconfirmed {
    std::string operation;
    EventId event = 0;
    std::vector<TenantRef> holders;
    bool is_first = false;
  };

  void review_transfer(const Draft& draft, const Event& event);
  void review_strays(const Draft& draft, const Event& event);
  // These are in reviewer_values.cpp. The first returns whether unwritten bytes were read.
  bool review_reads(const Draft& draft, const Event& event);
  void raise_unwritten(const Draft& draft, const Event& event, const RegionAccess& read,
                       int64_t read_bytes, const Tally& unwritten);
  std::optional<Culprit> unwritten_reader(const Draft& draft, const Region& region, Holder& holder);
  void review_onsets(const Draft& draft, const Event& event, bool reads_unwritten);
  void settle_unconfirmed(const std::string& operation);
  void review_widths(const Draft& draft, const Event& event);
  // Keeps who did what the audit finds, which a capture could not tell later.
  bool run_audit(const Draft& draft, const Event& event);
  void review_conflicts(const Draft& draft, const Event& event);  // in reviewer_conflicts.cpp
  void review_batch(const Draft& draft, const Event& event);
  void review_escape(const Escape& escape, const Footprint& read, const Draft& draft,
                     const Event& event);
  void review_escapes(const Draft& draft, const Event& event);
  // These are in reviewer_textures.cpp.
  void review_textures(const Draft& draft, const Event& event);
  bool review_handle(const Event& event, const std::string& kernel, const Handle& handle);
  void review_unnamed_textures(const Event& event);

  Workspace& trace_;
  Report& report_;
  KernelOrigins& origins_;
  Audit audit_{true};
  bool has_first_nan_ = false;
  std::optional<Unconfirmed> unconfirmed_;
  std::map<std::pair<AllocationId, int64_t>, Array> lasting_;  // by where they start
  std::map<Handle, BoundTexture> textures_;
  std::map<std::pair<std::string, Handle>, std::string> last_given_;  // by kernel and handle
  std::multimap<uint32_t, Escape> escapes_;                           // by capture
  EventId launch_start_ = 0;  // the first node of the last graph
  // The reads and the writes of the batch of copies so far.
  std::map<const Region*, std::array<SpanIndex<FootprintShape, std::pair<EventId, Footprint>>, 2>>
      batch_;
};

}  // namespace gridscope::record
