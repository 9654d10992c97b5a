#include "gpu/core/text.hpp"
#include "tests/support/each_device.hpp"

namespace gridscope {
namespace {

class DeviceTest : public OnEachDevice {};

TEST_P(DeviceTest, UploadsRowsAtTheirPitch) {
  const Buffer buffer = device().allocate(12);
  device().fill(buffer.data(), 0xCD, 12);
  const std::array<uint8_t, 4> rows{1, 2, 3, 4};
  device().upload(buffer.data(), {.offset_bytes = 1, .width_bytes = 2, .rows = 2, .pitch_bytes = 5},
                  rows.data());
  EXPECT_EQ(format_hex(device().download_vector(buffer.data(), 12)), "cd0102cdcdcd0304cdcdcdcd");
  EXPECT_EQ(device().downloaded_bytes(), 12);
}

TEST_P(DeviceTest, PitchedRowsCanBeBoundAsATexture) {
  for (const int64_t slices : {1, 3}) {
    const PitchedBuffer pitched = device().allocate_pitched(513, 7, slices);
    EXPECT_EQ(pitched.pitch_bytes, 1024);
    EXPECT_EQ(pitched.buffer.size_bytes(), 1024 * 7 * slices);
    EXPECT_EQ(reinterpret_cast<uintptr_t>(pitched.buffer.data()) % 512, 0U);
  }
}

TEST_P(DeviceTest, RefusesWhatDoesNotFitAndGoesOn) {
  EXPECT_TRUE(refuses([&] { device().allocate(int64_t{1} << 50); }, {"1.00 PiB", "free of"}));
  EXPECT_EQ(device().allocate(64).size_bytes(), 64);
}

RUN_ON_EACH_DEVICE(DeviceTest);

}  // namespace
}  // namespace gridscope
