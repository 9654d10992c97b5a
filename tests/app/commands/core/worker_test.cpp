// The thread behind the window.
#include "app/commands/worker.hpp"

#include "tests/support/commands/command_test.hpp"

namespace gridscope {
namespace {

using WorkerThread = CommandTest;
RUN_ON_EACH_DEVICE(WorkerThread);

void drain(Worker& worker) {
  worker.ask([](Engine&) {}).get();
}

TEST_P(WorkerThread, WhatWasPublishedNeverChanges) {
  Worker worker(interpreter(), [] {});
  worker.post("alloc a --type int --shape 2");
  drain(worker);
  const Published before = worker.published();
  const Ticket ticket = worker.post("free a\nfree a\nalloc b --type int --shape 2");
  drain(worker);
  const Published after = worker.published();
  EXPECT_EQ(before.workspace.arrays.names(), Words{"a"});
  EXPECT_TRUE(after.workspace.arrays.empty());
  EXPECT_TRUE(after.log.back().failed);
  EXPECT_EQ(after.done, ticket);
}

TEST_P(WorkerThread, ADragIsOneLineOfTheJournalAndOneStepOfUndo) {
  run("alloc a --type int --shape 1 --values 0");
  {
    Worker worker(interpreter(), [] {});
    for (int i = 1; i <= 50; ++i) {
      worker.post(fmt::format("set a --at 0 --value {}", i), {Gesture::Kind::replaces, "drag"});
    }
    drain(worker);
  }
  EXPECT_EQ(run("get a --at 0")["value"][0], 50);
  EXPECT_EQ(run("journal")["lines"].size(), 2);
  EXPECT_EQ(run("undo\nget a --at 0")["value"][0], 0);
}

TEST_P(WorkerThread, CancellingLeavesTheWorkspaceAsItWas) {
  run("alloc a --type int --shape 1 --values 0");
  {
    Worker worker(interpreter(), [] {});
    worker.post("repeat 100000000 set a --at 0 --value 1");
    while (worker.progress().state().fraction == 0) std::this_thread::yield();
    worker.progress().cancel();
    drain(worker);
    EXPECT_EQ(worker.published().log.back().reply, "cancelled");
  }
  EXPECT_EQ(run("get a --at 0")["value"][0], 0);
}

TEST_P(WorkerThread, AJobsErrorComesBackAsText) {
  Worker worker(interpreter(), [] {});
  const std::string error = worker.ask([](Engine& engine) { engine.view("gone"); }).get();
  EXPECT_NE(error.find("no array named 'gone'"), std::string::npos);
}

}  // namespace
}  // namespace gridscope
