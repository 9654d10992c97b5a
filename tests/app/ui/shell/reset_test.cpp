// Pictures go on after the driver has reset OpenGL.
#include "app/ui/headless_display.hpp"
#include "tests/support/commands/command_test.hpp"
#include "tests/support/fake_reset.hpp"
#include "tests/support/needs_graphics.hpp"

namespace gridscope {
namespace {

class GraphicsReset : public CommandTest {
 protected:
  Display* display() override { return &display_; }

 private:
  HeadlessDisplay display_{{640, 400}};
};
RUN_ON_EACH_DEVICE(GraphicsReset);

TEST_P(GraphicsReset, AScreenshotIsDrawnAgainInAFreshContext) {
  run("alloc a --type int --shape 2,2 --values 1,2,3,4\nshow a");
  try {
    run("screenshot before.png");
  } catch (const Error& error) {
    NEEDS_GRAPHICS(false, error.what());
  }
  fake_a_reset();
  EXPECT_EQ(run("screenshot after.png")["interop"], device().is_cuda());
  EXPECT_FALSE(is_reset_faked());
  EXPECT_TRUE(folder.read("after.png") == folder.read("before.png"));
}

}  // namespace
}  // namespace gridscope
