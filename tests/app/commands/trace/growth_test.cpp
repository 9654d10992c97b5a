// The short cuts that keep long scripts quick change no answer.
#include "tests/support/commands/command_test.hpp"

namespace gridscope {
namespace {

class Growth : public CommandTest {};

TEST_P(Growth, AFileGetsTheLowestFreeNumber) {
  folder.write("t.csv", "1,2\n");
  run("open t.csv\nopen t.csv\nopen t.csv\nalloc t_4.x --type int --shape 1");
  EXPECT_EQ(run("open t.csv")["name"], "t_5");
  EXPECT_EQ(run("free t_2\nopen t.csv")["name"], "t_2");
  EXPECT_EQ(run("open t.csv\nundo\nopen t.csv")["name"], "t_6");
}

TEST_P(Growth, UndoKeepsTheLastLoadsAndNotAll) {
  run("alloc a --type int --shape 1 --values 5\nsave a.gscap");
  for (int i = 0; i < 40; ++i) run("load a.gscap");
  int steps = 0;
  for (; interpreter().can_undo(); ++steps) EXPECT_EQ(run("undo\nget a --at 0")["value"], Json{5});
  EXPECT_GE(steps, 2);
  EXPECT_LT(steps, 20);
}

TEST_P(Growth, EveryStateAmongManySmallBodiesComesBack) {
  run("sim new --dim 2 --cell 0.1\nsim material m --model sand\nsim box --material m --min 0,0 "
      "--max 5,5");
  const auto state = [&] {
    const Array table = workspace().arrays.at("grid.particles");
    return std::pair(run("sim stats")["mass"].get<double>(),
                     hash_of(engine().read(table, table.layout.span())));
  };
  std::map<EventId, std::pair<double, ChunkHash>> states;
  for (int i = 0; i < 90; ++i) {
    const double before = state().first;
    const Json added = run(fmt::format("sim box --material m --min {0},6 --max {0}.25,6.25", i));
    states[workspace().cursor] = state();
    EXPECT_NEAR(state().first, before + added["mass"].get<double>(), 1e-3);
  }
  for (const auto& [event, expected] : states | std::views::reverse | std::views::take(30)) {
    run(fmt::format("seek {}", event));
    EXPECT_EQ(state(), expected) << event;
  }
  EXPECT_EQ(run("sim step --substeps 2")["particles"], 10'000 + 90 * 25);
}

RUN_ON_EACH_DEVICE(Growth);

}  // namespace
}  // namespace gridscope
