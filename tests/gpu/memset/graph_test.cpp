#include "gpu/memset/executable_graph.hpp"
#include "tests/support/each_device.hpp"

namespace gridscope {
namespace {

using Ints = std::vector<int32_t>;

class Graphs : public OnEachDevice {
 protected:
  MemsetWork set(const Buffer& buffer, uint32_t value, int64_t width, int64_t height = 1) {
    return {
        buffer.data(),
        {.value = value, .element_bytes = 4, .width = width, .height = height, .pitch_bytes = 12}};
  }
  ElementKernel kernel(KernelOp op, const Buffer& buffer, uint64_t value) {
    const Layout layout = Layout::dense(4, Index{6});
    return {op, Scalar::i32, 1, value, buffer.data(), buffer.data(), layout, layout};
  }
  Ints read(const Buffer& buffer) { return device().download_vector(buffer.data<int32_t>(), 6); }
  Buffer zeros() { return device().upload_vector(Ints(6)); }
};
RUN_ON_EACH_DEVICE(Graphs);

TEST_P(Graphs, NodesRunInTheOrderOfTheirEdges) {
  const Buffer a = zeros();
  const Buffer b = zeros();
  const std::vector<WorkNode> nodes{
      {kernel(KernelOp::iota, a, 1)},
      {set(b, 9, 6)},
      {CopyWork{a.data(), {0, 8, 2, 8}, b.data(), {4, 8, 2, 12}}, {0, 1}},
      {kernel(KernelOp::scale, b, -2), {2}}};
  instantiate(device(), nodes)->launch();
  EXPECT_EQ(read(b), (Ints{-18, -2, -4, -18, -6, -8}));
}

TEST_P(Graphs, UpdatesAndDisabledNodesTakeEffectAtTheNextLaunch) {
  const Buffer a = zeros();
  const std::vector<WorkNode> nodes{{set(a, 5, 2, 2)}, {kernel(KernelOp::add, a, 1), {0}}};
  const auto graph = instantiate(device(), nodes);
  graph->launch();
  EXPECT_EQ(read(a), (Ints{6, 6, 1, 6, 6, 1}));
  graph->update(0, set(a, 20, 2, 2));
  graph->update(1, kernel(KernelOp::add, a, 2));
  graph->launch();
  EXPECT_EQ(read(a), (Ints{22, 22, 3, 22, 22, 3}));
  graph->set_enabled(0, false);
  graph->launch();
  EXPECT_EQ(read(a), (Ints{24, 24, 5, 24, 24, 5}));
}

TEST_P(Graphs, KernelsComputeInTheArraysOwnScalar) {
  const Buffer doubles = device().upload_vector(std::vector{0.1, -3.0});
  const Buffer longs = device().upload_vector(std::vector{int64_t{1} << 60, int64_t{-1}});
  const Layout one = Layout::dense(16, Index{1});
  const std::vector<WorkNode> nodes{
      {ElementKernel{KernelOp::scale, Scalar::f64, 2, std::bit_cast<uint64_t>(3.0), doubles.data(),
                     doubles.data(), one, one}},
      {ElementKernel{KernelOp::add, Scalar::i64, 2, 1, longs.data(), longs.data(), one, one}}};
  instantiate(device(), nodes)->launch();
  EXPECT_EQ(device().download_vector(doubles.data<double>(), 2), (std::vector{0.1 * 3, -9.0}));
  EXPECT_EQ(device().download_vector(longs.data<int64_t>(), 2),
            (std::vector{(int64_t{1} << 60) + 1, int64_t{0}}));
}

TEST(GraphUpdates, ANewSizeForA2DNodeIsRefusedWithTheRule) {
  const Memset before{.width = 4, .height = 2, .pitch_bytes = 8};
  Memset after = before;
  after.width = 5;
  EXPECT_TRUE(
      refuses([&] { check_update(MemsetWork{nullptr, before}, MemsetWork{nullptr, after}); },
              {"width", "2D", "from 4 to 5", "instantiate"}));
}

using GraphVerdicts = OnEachDevice;
RUN_ON_CUDA(GraphVerdicts);

bool is_refused(const std::function<void()>& action) { return refuses(action, {}); }

TEST_P(GraphVerdicts, TheRulesOfUpdatesAreCudasOwn) {
  const Buffer a = device().allocate(1 << 22);
  const Buffer b = device().allocate(1 << 22);
  std::vector<std::pair<std::string, Work>> works;
  for (const auto& [offset, size, width, height, pitch] :
       std::vector<std::array<int64_t, 5>>{{0, 4, 8, 1, 64},
                                           {4, 4, 8, 1, 64},
                                           {0, 4, 9, 1, 0},
                                           {0, 1, 8, 1, 64},
                                           {1, 1, 7, 1, 64},
                                           {0, 2, 8, 1, 64},
                                           {0, 4, 1 << 19, 1, 0},
                                           {3, 1, 1 << 21, 1, 0},
                                           {0, 4, 8, 2, 64},
                                           {4, 4, 8, 2, 64},
                                           {0, 4, 9, 2, 64},
                                           {0, 4, 8, 3, 64},
                                           {0, 4, 8, 2, 128},
                                           {0, 2, 8, 2, 64},
                                           {0, 2, 16, 2, 64},
                                           {0, 4, 8, 2, 32},
                                           {0, 4, 8, 3, 32},
                                           {0, 1, 8, 2, 64},
                                           {1, 1, 8, 2, 64}}) {
    works.emplace_back(
        fmt::format("memset {} {} {} {} {}", offset, size, width, height, pitch),
        MemsetWork{a.data(), {MemsetCall::node, offset, 7, size, width, height, pitch}});
  }
  const std::size_t memsets = works.size();
  for (const Footprint& rows :
       std::vector<Footprint>{{0, 32}, {3, 4000}, {0, 32, 2, 64}, {8, 32, 2, 64}}) {
    works.emplace_back(fmt::format("copy {} {} {}", rows.offset_bytes, rows.width_bytes, rows.rows),
                       CopyWork{a.data(), rows, b.data(), rows});
  }
  for (std::size_t i = 0; i < works.size(); ++i) {
    for (std::size_t j = 0; j < works.size(); ++j) {
      if ((i < memsets) != (j < memsets)) continue;
      const WorkNode node{works[i].second};
      const auto graph = instantiate(device(), {&node, 1});
      EXPECT_EQ(is_refused([&] { graph->update(0, works[j].second); }),
                is_refused([&] { check_update(works[i].second, works[j].second); }))
          << works[i].first << " to " << works[j].first;
    }
  }
}

}  // namespace
}  // namespace gridscope
