// Damaged NanoVDB files and buffers are refused or give findings, and are never read out of bounds.
#include <random>

#include "app/files/array_file.hpp"
#include "app/files/input_file.hpp"
#include "gpu/core/error.hpp"
#include "gpu/world/queries.hpp"
#include "gpu/world/vdb_grid.hpp"
#include "gpu/world/world_painter.hpp"
#include "tests/support/each_device.hpp"
#include "tests/support/temporary_folder.hpp"

namespace gridscope {
namespace {

std::vector<std::byte> all_of(const StoredArray& stored) {
  std::vector<std::byte> bytes(stored.source->size_bytes);
  stored.source->open()(bytes);
  return bytes;
}

// Does all that the window does with a grid. Returns how many findings it has.
std::size_t look_at(Device& device, const std::vector<std::byte>& bytes) {
  const Buffer buffer = device.upload_vector(bytes);
  const ArrayView view{buffer.data(), std::ssize(bytes), Type(),
                       Layout::dense(1, Index{std::ssize(bytes)})};
  const VdbGrid grid(device, view, "buffer");
  const World world = world_of(grid.source(view), grid.bounds());
  active_voxels_of(device, world.grid);
  for (const glm::ivec3 voxel :
       {glm::ivec3(9, 2, -1), {33, 1, 1}, {100, 100, 100}, {-5000, 0, 0}}) {
    const NodePlace place = follow_voxel(device, world.grid, voxel).place;
    if (place.has_value()) read_nodes(device, world.grid, place, 0, place.slot >= 0 ? 512 : 1);
  }
  constexpr int side = 12;
  const Picture picture{device.allocate(sizeof(Pixel) * side * side), side, side};
  WorldPainter painter;
  for (const VolumeStyle style : {VolumeStyle::surface, VolumeStyle::threshold, VolumeStyle::fog}) {
    const WorldShot shot{
        .display = {.nodes = world.grid.fields.back().name, .shadows = false, .volume = {style}},
        .lens = lens_of(world, {}, {}, side, side)};
    painter.paint(device, world, shot, Region::whole(picture.view()));
  }
  return grid.findings().size();
}

// The bytes that hold offsets, counts and masks are few among the tiles, so they are listed.
std::vector<int64_t> telling_words(const std::vector<std::byte>& bytes) {
  std::vector<int64_t> words;
  for (int64_t at = 8; at + 24 <= std::ssize(bytes); at += 8) {
    const bool is_header = at >= 600 && at < 1024;
    if (is_header || std::memcmp(&bytes[at], &bytes[at + 8], 8) != 0) words.push_back(at);
    if (is_header) words.insert(words.end(), 20, at);
  }
  return words;
}

TEST(VdbWalk, ADamagedBufferIsAFindingOrARefusal) {
  const std::unique_ptr<Device> device = open_device(DeviceChoice::cpu);
  std::mt19937_64 random(18);  // NOLINT(bugprone-random-generator-seed)
  std::array<int, 2> outcomes{};
  for (const char* file : {"slope-zip.nvdb", "fpn.nvdb", "others.nvdb", "several-blosc.nvdb"}) {
    const std::vector<std::byte> sound =
        all_of(describe_array_file(fixture_path("grids") / file).arrays[0]);
    EXPECT_EQ(look_at(*device, sound), 0) << file;
    const std::vector<int64_t> words = telling_words(sound);
    for (int round = 0; round < 120; ++round) {
      std::vector<std::byte> bytes = sound;
      for (int change = 0; change <= round % 4; ++change) {
        std::byte* at = &bytes[words[random() % words.size()]];
        const uint64_t old = load_bits(Scalar::u64, at);
        const std::array<uint64_t, 7> values{random(),
                                             old ^ uint64_t{1} << random() % 64,
                                             old + 32 * (random() % 200),
                                             -old,
                                             ~uint64_t{0},
                                             uint64_t{1} << 63,
                                             sound.size() - random() % 4096};
        std::memcpy(at, &values.at(random() % values.size()), 8);
      }
      try {
        ++outcomes.at(look_at(*device, bytes) != 0 ? 1 : 0);
      } catch (const Error& error) {
        EXPECT_EQ(error.kind(), ErrorKind::input) << error.what();
      }
    }
  }
  EXPECT_GT(outcomes[0], 50);
  EXPECT_GT(outcomes[1], 50);
}

TEST(VdbWalk, ACutFileIsRefused) {
  const TemporaryFolder folder;
  for (const std::string file : {"slope-zip.nvdb", "several-blosc.nvdb", "slope.vdb"}) {
    const std::string whole = InputFile(fixture_path("grids") / file).start(1 << 20);
    for (const std::size_t size :
         {std::size_t{9}, std::size_t{100}, whole.size() / 2, whole.size() - 1}) {
      try {
        describe_array_file(folder.write(file, whole.substr(0, size)));
        ADD_FAILURE() << file << " opens with " << size << " bytes";
      } catch (const Error& error) {
        EXPECT_NE(std::string(error.what()).find("cut short"), std::string::npos) << error.what();
      }
    }
  }
}

TEST(VdbWalk, ASizeThatLiesIsRefusedBeforeAnythingIsRead) {
  const TemporaryFolder folder;
  for (const std::string file : {"slope-zip.nvdb", "several-blosc.nvdb"}) {
    std::string bytes = InputFile(fixture_path("grids") / file).start(1 << 20);
    bytes[16 + 4] = 1;  // 4 GiB more
    EXPECT_THROW(describe_array_file(folder.write(file, bytes)), Error);
  }
}

}  // namespace
}  // namespace gridscope
