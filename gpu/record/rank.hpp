// Which of a job's processes this is, as its launcher says through the environment.
#pragma once

#include <cstdlib>
#include <string>

namespace gridscope::record {

// Slurm also gives the number 0 to the shell of a batch script and of `salloc`, which are no ranks.
// The first has no step, and the second one of the reserved numbers just under 2³².
inline bool is_slurm_task(const std::string& number) {
  const char* step = std::getenv("SLURM_STEP_ID");
  return number != "0" || (step != nullptr && std::strtoull(step, nullptr, 10) < 0xFFFFFFF0);
}

// Empty outside a job. Launchers nest, so those that are usually innermost come first.
inline std::string rank_from_environment() {
  for (const char* name :
       {"RANK", "OMPI_COMM_WORLD_RANK", "MV2_COMM_WORLD_RANK", "PMI_RANK", "PMIX_RANK",
        "PALS_RANKID", "ALPS_APP_PE", "JSM_NAMESPACE_RANK", "FLUX_TASK_RANK", "SLURM_PROCID"}) {
    const char* value = std::getenv(name);
    const std::string rank = value != nullptr ? value : "";
    if (rank.empty() || rank.size() > 9 ||
        rank.find_first_not_of("0123456789") != std::string::npos) {
      continue;
    }
    if (name != std::string("SLURM_PROCID") || is_slurm_task(rank)) return rank;
  }
  return "";
}

}  // namespace gridscope::record
