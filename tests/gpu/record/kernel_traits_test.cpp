// The reading of machine code, against what NVIDIA's compiler makes for each architecture.
#include "gpu/record/kernel_traits.hpp"

#include <fmt/format.h>
#include <gtest/gtest.h>

#include <fstream>
#include <set>

#include "tests/support/temporary_folder.hpp"

namespace gridscope::record {
namespace {

std::string cubin_for(int architecture, const char* options = "") {
  const TemporaryFolder folder;
  const std::filesystem::path cubin = folder.path() / "traits.cubin";
  const std::string command = fmt::format(
      "'{}' -w -Wno-deprecated-gpu-targets -x cu --cubin -arch=sm_{} {} -ccbin '{}' "
      "'{}/tests/fixtures/traits.cu.txt' -o '{}'",
      GRIDSCOPE_NVCC, architecture, options, GRIDSCOPE_CXX, GRIDSCOPE_SOURCE, cubin.string());
  EXPECT_EQ(std::system(command.c_str()), 0);  // NOLINT(bugprone-command-processor)
  std::ifstream file(cubin, std::ios::binary);
  return {std::istreambuf_iterator<char>(file), {}};
}

using Kinds = std::set<uint32_t>;

Kinds kinds_of(const ModuleTraits& module, const char* kernel) {
  Kinds kinds;
  for (const KnownStore& store : module.stores_of(kernel)) kinds.insert(store.kind);
  return kinds;
}

bool ignores_old_value(const ModuleTraits& module, const char* kernel) {
  return std::ranges::any_of(kinds_of(module, kernel), [](uint32_t kind) {
    return (kind & store_kind::ignores_old_value) != 0;
  });
}

constexpr std::array updates{"update",    "toggle",     "add_double",         "add_to_vector",
                             "add_apart", "step_state", "add_through_shared", "add_first_lanes"};

TEST(KernelTraits, AreFoundOnEveryArchitecture) {
  if (!std::filesystem::exists(GRIDSCOPE_NVCC)) GTEST_SKIP() << "no CUDA compiler";
  struct Due {
    const char* kernel;
    uint32_t traits;
    int since = 70;
  };
  for (const int architecture : {70, 75, 80, 89, 90, 100, 120}) {
    const ModuleTraits found((Cubin(cubin_for(architecture))));
    for (const auto& [kernel, traits, since] : {Due{"plain", trait::atomics},
                                                {"reduction", 0},
                                                {"call_apart", trait::fences},
                                                {"frees", trait::frees},
                                                {"claim", trait::atomics},
                                                {"constant", trait::constants},
                                                {"indexed_constant", trait::constants},
                                                {"cluster_barrier", trait::barrier_objects, 90},
                                                {"barrier_object", trait::barrier_objects, 90},
                                                {"fences", trait::fences},
                                                {"strong_load", trait::strong_accesses},
                                                {"strong_store", trait::strong_accesses},
                                                {"dropped_exchange", trait::dropped_exchanges},
                                                {"texture", trait::textures},
                                                {"texel", trait::textures},
                                                {"surface", trait::surfaces},
                                                {"address", trait::addresses},
                                                {"whole_copy", 0, 80},
                                                {"zero_fill", trait::zero_fills, 80},
                                                {"tensor_load", trait::tensor_loads, 90},
                                                {"tensor_store", trait::tensor_stores, 90}}) {
      EXPECT_EQ(found.of(kernel), architecture >= since ? traits : 0)
          << kernel << " on " << architecture;
    }
    EXPECT_EQ(kinds_of(found, "update"), Kinds{store_kind::follows_load}) << architecture;
    for (const char* kernel : {"agree", "shift"})
      EXPECT_EQ(kinds_of(found, kernel), Kinds()) << kernel << " on " << architecture;
    for (const char* kernel : {"set_flag", "set_level", "visit", "relax", "set_double"}) {
      EXPECT_EQ(kinds_of(found, kernel),
                Kinds{store_kind::follows_load | store_kind::ignores_old_value})
          << kernel << " on " << architecture;
    }
    for (const char* kernel : updates)
      EXPECT_FALSE(ignores_old_value(found, kernel)) << kernel << " on " << architecture;
  }
  EXPECT_EQ(ModuleTraits(Cubin(cubin_for(61))).of("plain"), trait::undecoded);
  const std::string whole = cubin_for(90);
  for (std::size_t size = 0; size < whole.size(); size += 61)
    EXPECT_EQ(ModuleTraits(Cubin(std::span(whole).first(size))).of("plain") &
                  ~(trait::undecoded | trait::atomics),
              0);
}

TEST(KernelTraits, OfADebugBuildAreThoseOfWhatEachKernelCalls) {
  if (!std::filesystem::exists(GRIDSCOPE_NVCC)) GTEST_SKIP() << "no CUDA compiler";
  const ModuleTraits found((Cubin(cubin_for(90, "-G"))));
  EXPECT_EQ(found.of("shift"), 0);
  EXPECT_TRUE(ignores_old_value(found, "set_flag"));
  for (const char* kernel : updates) EXPECT_FALSE(ignores_old_value(found, kernel)) << kernel;
  EXPECT_EQ(found.of("make_fenced"), 0);
  EXPECT_EQ(found.of("call_apart"), trait::fences);
  EXPECT_EQ(found.of("run_any"), trait::fences);
  EXPECT_EQ(found.of("texture"), trait::textures);
  EXPECT_EQ(found.of("frees"), trait::frees);
  EXPECT_EQ(found.of("dropped_exchange"),
            trait::dropped_exchanges | trait::atomics | trait::unoptimised);
}

}  // namespace
}  // namespace gridscope::record
