#include "tests/support/each_device.hpp"

#include <cstdlib>

#include "gpu/core/text.hpp"

namespace gridscope {

void OnEachDevice::SetUp() {
  try {
    device_ = open_device(GetParam());
  } catch (const Error& error) {
    if (std::getenv("GRIDSCOPE_REQUIRE_GPU") != nullptr) FAIL() << error.what();
    GTEST_SKIP() << "needs a GPU: " << error.what();
  }
}

std::string device_test_name(const testing::TestParamInfo<DeviceChoice>& info) {
  return name_of(info.param);
}

testing::AssertionResult refuses(const std::function<void()>& action,
                                 std::initializer_list<std::string_view> parts) {
  try {
    action();
  } catch (const Error& error) {
    const std::string_view message = error.what();
    if (error.kind() != ErrorKind::input) {
      return testing::AssertionFailure() << "failed for another cause than input: " << message;
    }
    for (const std::string_view part : parts) {
      if (message.find(part) == std::string_view::npos) {
        return testing::AssertionFailure() << "no '" << part << "' in: " << message;
      }
    }
    return testing::AssertionSuccess();
  }
  return testing::AssertionFailure() << "it was accepted";
}

std::filesystem::path fixture_path(const std::string& name) {
  const auto program = std::filesystem::read_symlink("/proc/self/exe");
  return program.parent_path().parent_path() / "share/gridscope/fixtures" / name;
}

}  // namespace gridscope
