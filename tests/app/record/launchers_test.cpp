// Recordings that are too large to keep as fixtures, or that need other tools.
#include "tests/app/record/recorded.hpp"

namespace gridscope {
namespace {

using Launching = Recorded;

TEST_P(Launching, GoesOnPastItsBudget) {
  const Outcome outcome = record("noise", "--budget 300MiB -- example_hazards heavy-noise");
  EXPECT_EQ(outcome.out, "finished\n");
  run("load noise.gscap");
  EXPECT_TRUE(says("budget of 300"));
  EXPECT_EQ(calls_of("fill").size(), 40);
  EXPECT_NE(value("data", "5"), "unknown");  // the last state is evidence
  run("seek 30");
  EXPECT_EQ(value("data", "5"), "unknown");
  run("seek 2");
  EXPECT_EQ(value("data", "67108863"), 7 + 16383);
}

TEST_P(Launching, LooksForConflictsInAllOfALargeArray) {
  if (device().free_bytes() < int64_t{16} << 30) GTEST_SKIP() << "needs 16 GiB of device memory";
  open("heavy", "--contents findings -- example_hazards heavy");
  EXPECT_EQ(run("findings")["checked"], 40);
  EXPECT_FALSE(has_limit("room"));
}

TEST_P(Launching, KeepsTheLastStateOfMemoryThatHasNoCopy) {
  record("crowded", "--contents findings -- example_hazards crowded");
  run("load crowded.gscap");
  EXPECT_TRUE(says("no room for a copy"));
  EXPECT_EQ(value("data", "5"), 9);
}

TEST_P(Launching, GoesOnInAContextThatOutlivesAnother) {
  EXPECT_EQ(record("outlive", "-- example_contexts outlive").status, 0);
  run("load outlive.gscap");
  EXPECT_EQ(value("late", "0"), 1);
}

TEST_P(Launching, StopsItsContentsWhileTheDiskHasRoomForTheRest) {
  const std::string small_disk = "unshare -rm sh -c 'mount -t tmpfs -o size=400m none disk";
  if (shell("mkdir disk && " + small_disk + "'").status != 0) GTEST_SKIP() << "cannot mount a disk";
  const Outcome outcome =
      shell(small_disk +
            " && gridscope record -o disk/a.gscap -- example_hazards heavy-noise && cp disk/* .'");
  EXPECT_EQ(outcome.status, 0) << outcome.err;
  run("load a.gscap");
  EXPECT_TRUE(says("was full after"));
  EXPECT_EQ(calls_of("fill").size(), 40);
  EXPECT_EQ(value("data", "5"), "unknown");
  EXPECT_EQ(run("seek 3\nget data --at 67108863")["unknown"], false);
}

TEST_P(Launching, FollowsTheHostFunctionsOfManyThreads) {
  const Outcome outcome = record("threads", "-- example_hazards callbacks");
  EXPECT_EQ(outcome.out, "finished\n") << outcome.err;
  run("load threads.gscap");
  EXPECT_EQ(kinds_of("error"), Words{});
  EXPECT_EQ(run("findings")["checked"], 8 * 16);
}

// The second way is for ranks on several machines.
TEST_P(Launching, GivesEachOfMpirunsRanksACapture) {
  if (shell("command -v mpirun").status != 0) GTEST_SKIP() << "no mpirun";
  const Outcome outcome = shell(
      "export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1; "
      "gridscope record -o outside.gscap -- mpirun -n 2 example_mistakes overrun && "
      "mpirun -n 2 gridscope record -o inside.gscap -- example_mistakes overrun");
  EXPECT_EQ(outcome.status, 0) << outcome.err;
  for (const char* name : {"outside.rank0", "outside.rank1", "inside.rank0", "inside.rank1"}) {
    run(fmt::format("load {}.gscap", name));
    EXPECT_EQ(finding_kinds(), Words{"overrun"});
  }
}

TEST_P(Launching, SaysThatAnotherToolHasTheApi) {
  if (shell("command -v compute-sanitizer").status != 0) GTEST_SKIP() << "no compute-sanitizer";
  const Outcome inside = record("inside", "-- compute-sanitizer example_mistakes nan");
  EXPECT_EQ(inside.status, 0) << inside.out;
  run("load inside.gscap");
  EXPECT_TRUE(says("another tool"));
}

TEST_P(Launching, GivesEachOfTorchrunsRanksACapture) {
  if (!has_module("torch")) GTEST_SKIP() << "python3 has no PyTorch";
  const Outcome outcome =
      record("job",
             "-- python3 -m torch.distributed.run --standalone --local-addr 127.0.0.1 "
             "--nproc-per-node 2 --no-python example_mistakes overrun");
  EXPECT_EQ(outcome.status, 0) << outcome.err;
  for (const int rank : {0, 1}) {
    run(fmt::format("load job.rank{}.gscap", rank));
    EXPECT_EQ(finding_kinds(), Words{"overrun"});
  }
}

// In the pool, the tensor would get the bytes of the one before it, which were written.
TEST_P(Launching, WithNoPoolSeesAnEmptyTensorRead) {
  if (!has_module("torch")) GTEST_SKIP() << "python3 has no PyTorch";
  folder.write("empty.py",
               "import gridscope, torch\n"
               "torch.ones(100, device='cuda')\n"
               "gridscope.show('empty', empty := torch.empty(100, device='cuda'))\n"
               "empty += 1\n");
  EXPECT_EQ(record("empty", "--no-pool -- python3 empty.py").status, 0);
  run("load empty.gscap");
  EXPECT_EQ(kinds_of("error"), Words{"uninitialised-read"});
  EXPECT_TRUE(says("400 bytes of empty"));
}

TEST_P(Launching, KeepsJaxFromTakingTheCardInOnePiece) {
  if (!has_module("jax")) GTEST_SKIP() << "python3 has no JAX";
  folder.write("squares.py",
               "import gridscope, jax.numpy as jnp\n"
               "squares = (jnp.arange(1000.0) ** 2).block_until_ready()\n"
               "gridscope.show('squares', squares)\n");
  for (const std::string flags : {"", "--no-pool"}) {
    EXPECT_EQ(record("jax", flags + " -- python3 squares.py").status, 0);
    run("load jax.gscap");
    EXPECT_EQ(kinds_of("error"), Words{});
    EXPECT_EQ(value("squares", "12"), 144);
    const int64_t size_bytes =
        workspace().allocation_of(workspace().arrays.at("squares")).size_bytes;
    EXPECT_LE(size_bytes, flags.empty() ? 64 << 20 : 4000);
  }
}

TEST_P(Launching, TypesTheArraysOfJaxAndNumbaUntold) {
  const std::map<std::string, std::string> programs{
      {"jax",
       "import jax.numpy as jnp\n"
       "squares = jnp.arange(1000, dtype=jnp.int16).reshape(20, 50) % 100\n"
       "squares = (squares * squares).block_until_ready()\n"},
      {"numba",
       "import numpy\n"
       "numpy.row_stack = numpy.vstack  # numba-cuda 0.30 needs it, and NumPy 2.5 has dropped it\n"
       "import numba.cuda as cuda\n"
       "@cuda.jit\n"
       "def square(out):\n"
       "    row, column = cuda.blockIdx.x, cuda.threadIdx.x\n"
       "    out[row, column] = ((row * 50 + column) % 100) ** 2\n"
       "squares = cuda.device_array((20, 50), numpy.int16)\n"
       "square[20, 50](squares)\n"}};
  std::string missing;
  for (const auto& [module, program] : programs) {
    SCOPED_TRACE(module);
    if (!has_module(module)) {
      missing += " " + module;
      continue;
    }
    folder.write("untold.py", program);
    const Outcome outcome = record(module, "-- python3 untold.py");
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    run(fmt::format("load {}.gscap", module));
    EXPECT_EQ(kinds_of("error"), Words{});
    const std::string shown = workspace().panes[0].subject;
    EXPECT_EQ(run("info " + shown)["type"], "short");
    EXPECT_EQ(value(shown, "1,2"), 52 * 52);
  }
  if (!missing.empty()) GTEST_SKIP() << "python3 lacks" << missing;
}

RUN_ON_CUDA(Launching);

}  // namespace
}  // namespace gridscope
