// What the driver told of while it carried out a call.
#pragma once

#include "gpu/record/cuda/work.hpp"

namespace gridscope::record {

struct Note {
  enum class Kind { work, allocated, freed, context_done, context_gone, other_node };
  Kind kind = Kind::work;
  Work work;
  Allocated made;
  CUcontext context = nullptr;
  CUfunction kernel = nullptr;
  CUgraphNode node = nullptr;
  bool is_drivers = false;    // memory that it has allocated for itself
  bool patch_failed = false;  // a kernel that should have run with hooks, and could not
  bool had_no_table = false;  // the same, for want of somewhere to put what they see
};

}  // namespace gridscope::record
