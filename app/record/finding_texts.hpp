// The findings that a recording raises, in the words of the program: its arrays, and CUDA's names.
#pragma once

#include "app/record/draft.hpp"
#include "app/trace/trace.hpp"
#include "gpu/core/finding.hpp"

namespace gridscope::record {

Finding finding_of(const Stray& stray, const Draft& draft, const Event& event);
// The region is null for memory that the host did not allocate.
Finding finding_of(const Conflict& conflict, const Region* region, const Holder* holder,
                   const Draft& draft, const Event& event);
Finding texture_overrun(const Region& region, const Footprint& texels, bool is_pitched,
                        EventId event);
Finding unwritten_texture(const Region& region, const Footprint& texels, const Tally& unwritten,
                          const Event& event);
Finding escaped_capture(const Event& escaped, const Event& reader, const Region& region,
                        int64_t first_byte, bool is_overwritten);
Finding batch_race(EventId earlier, const Event& event, const Region& region, const Tally& shared);
Finding first_nan(const Onset& onset, const Array& array, const Event& event, const Call& call);
Finding narrow_access(const RegionAccess& one, const std::string& parameter, const Array& array,
                      const Event& event);

}  // namespace gridscope::record
