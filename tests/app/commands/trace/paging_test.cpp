// Arrays in allocations that the device does not hold: each answer is that of the array held whole.
#include <fstream>

#include "app/workspace/arrays/array_picture.hpp"
#include "app/workspace/memsets/memory_picture.hpp"
#include "tests/support/commands/command_test.hpp"

namespace gridscope {
namespace {

class Paging : public CommandTest {
 protected:
  static constexpr int64_t budget_bytes = 24 << 20;

  // A file of 40 GiB that takes no room, with 1, 2, 3 and 4 as floats at 30 GiB.
  void open_dump() {
    std::ofstream file(folder.path() / "big.raw");
    file.seekp(int64_t{30} << 30)
        .write(reinterpret_cast<const char*>(std::array{1.F, 2.F, 3.F, 4.F}.data()), 16)
        .flush();
    resize_file(folder.path() / "big.raw", int64_t{40} << 30);
    run("open big.raw --as slice --type float --shape 512,512 --offset 0x780000000");
  }

  // 70 MiB with a few odd values, and views of it that walk it in other orders.
  void make_large_array() {
    run(R"(alloc a --type float --shape 4480,4096
memset a --value 1.5 --element-size 4
set a --at 0,5 --value=-7
set a --at 3000,17 --value nan
set a --at 4479,4095 --value 9
view column --of a --type float --shape 4480 --strides 16384 --offset 68
view back --of a --type float --shape 4480,4096 --strides=-16384,4 --offset 73383936)");
  }

  void reload_in_pieces() {
    run("save a.gscap\nreset");
    engine().memory().pages().set_budget(budget_bytes);
    run("load a.gscap");
  }

  int64_t used_bytes() { return engine().memory().pages().used_bytes(); }

  ChunkHash pixels(const std::function<void(PictureView)>& paint) {
    constexpr int side = 96;
    const Buffer buffer = device().allocate(int64_t{side} * side * int64_t{sizeof(Pixel)});
    engine().memory().pages().begin_task();
    paint({buffer.data<Pixel>(), side, side});
    return hash_of(device().download_vector(buffer.data(), buffer.size_bytes()));
  }
};

TEST_P(Paging, ASliceOfAHugeDumpCostsItsOwnBytes) {
  open_dump();
  EXPECT_EQ(run("stats slice")["max"], 4);
  EXPECT_EQ(run("get slice --at 0,2")["value"], Json{3});
  EXPECT_EQ(run("bytes slice --offset 0x9FFFFFFFE")["hex"], "0000");
  EXPECT_LE(used_bytes(), 6 << 20);
  run("set slice --at 0,2 --value 30");
  EXPECT_EQ(run("stats slice")["max"], 30);
  EXPECT_EQ(run("undo\nstats slice")["max"], 4);
  EXPECT_EQ(run("redo\nstats slice")["max"], 30);
}

TEST_P(Paging, WhatACommandWroteNeverLeavesWithItsPage) {
  open_dump();
  engine().memory().pages().set_budget(budget_bytes);
  run("set slice --at 0,0 --value 50\nview wide --of slice --type float --shape 33554432");
  EXPECT_EQ(run("stats wide")["max"], 50);
  EXPECT_LE(used_bytes(), budget_bytes);
  EXPECT_EQ(run("seek 2\nstats wide")["max"], 4);
  EXPECT_EQ(run("seek end\nget slice --at 0,0")["value"], Json{50});
}

TEST_P(Paging, ADumpThatChangesIsRefusedUntilItIsReloaded) {
  open_dump();
  const auto path = folder.path() / "big.raw";
  const auto opened = last_write_time(path);
  std::fstream(path).seekp(int64_t{30} << 30).write("\0\0\0\x41", 4);
  last_write_time(path, opened + std::chrono::seconds(1));
  EXPECT_TRUE(refuses([&] { run("stats slice"); }, {"big.raw", "changed", "reload"}));
  EXPECT_EQ(run("reload slice\nstats slice")["max"], 8);
}

TEST_P(Paging, AnswersInPiecesAreThoseOfTheWhole) {
  make_large_array();
  const auto answers = [&] {
    Json all;
    for (const char* line : {"stats a", "stats back", "stats column", "histogram a", "select",
                             "find a nan", "find back nan", "diff a back", "export back a.raw"}) {
      all.push_back(run(line));
    }
    const std::string exported = folder.read("a.raw");
    all.push_back(hash_of(std::as_bytes(std::span(exported))));
    return json_text(all);
  };
  const std::string whole = answers();
  reload_in_pieces();
  EXPECT_EQ(answers(), whole);
  EXPECT_LE(used_bytes(), budget_bytes);
}

TEST_P(Paging, PicturesInPiecesAreThoseOfTheWhole) {
  make_large_array();
  run("map a --color value");
  const auto pictures = [&] {
    std::vector<ChunkHash> all;
    const Array array = workspace().arrays.at("a");
    for (const double zoom : {1.0 / 48, 0.5, 8.0}) {
      const Viewport viewport{0, zoom < 0.1 ? 0.0 : 2995.0, zoom, zoom};
      all.push_back(pixels([&](PictureView to) {
        ArrayPicture::of(engine(), array).paint(engine(), viewport, to);
      }));
      all.push_back(
          pixels([&](PictureView to) { paint_memory(engine(), array, viewport, to, 4); }));
    }
    return all;
  };
  const auto whole = pictures();
  reload_in_pieces();
  EXPECT_EQ(pictures(), whole);
  EXPECT_NE(whole[0], whole[2]);
  EXPECT_LE(used_bytes(), budget_bytes);
}

TEST_P(Paging, SmallAllocationsOfACaptureLeaveByAgeAndComeBack) {
  for (int i = 0; i < 8; ++i)
    run(fmt::format(
        "alloc a{0} --type int --shape 2097152\nmemset a{0} --value {0} --element-size 4", i));
  reload_in_pieces();
  for (int i = 0; i < 16; ++i) {
    EXPECT_EQ(run(fmt::format("stats a{}", i % 8))["max"], i % 8);
    EXPECT_LE(used_bytes(), budget_bytes);
  }
}

RUN_ON_EACH_DEVICE(Paging);

}  // namespace
}  // namespace gridscope
