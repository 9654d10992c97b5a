// The conformance fixture: a test written once runs on the CPU and on CUDA.
#pragma once

#include <gtest/gtest.h>

#include <filesystem>

#include "gpu/core/error.hpp"
#include "gpu/device/device.hpp"

namespace gridscope {

// Without a card the CUDA run is skipped with the reason, or fails if GRIDSCOPE_REQUIRE_GPU is set.
class OnEachDevice : public testing::TestWithParam<DeviceChoice> {
 protected:
  void SetUp() override;
  Device& device() { return *device_; }
  std::unique_ptr<Device> take_device() { return std::move(device_); }

 private:
  std::unique_ptr<Device> device_;
};

std::string device_test_name(const testing::TestParamInfo<DeviceChoice>& info);

// Names the runs Suite.Test/cpu and Suite.Test/cuda.
#define RUN_ON_EACH_DEVICE(Suite)                                                           \
  INSTANTIATE_TEST_SUITE_P(, Suite, testing::Values(DeviceChoice::cpu, DeviceChoice::cuda), \
                           device_test_name)
#define RUN_ON_CUDA(Suite) \
  INSTANTIATE_TEST_SUITE_P(, Suite, testing::Values(DeviceChoice::cuda), device_test_name)

// Succeeds if `action` throws an Error for bad input whose message has every one of `parts`.
testing::AssertionResult refuses(const std::function<void()>& action,
                                 std::initializer_list<std::string_view> parts);

// A file in tests/fixtures.
std::filesystem::path fixture_path(const std::string& name);

}  // namespace gridscope
