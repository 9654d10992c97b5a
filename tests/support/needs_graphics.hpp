// OpenGL and Xvfb come from the system, which may lack them.
#pragma once

#include <gtest/gtest.h>

// Skips the test with the reason; fails it where GRIDSCOPE_REQUIRE_GRAPHICS is set, as in CI.
#define NEEDS_GRAPHICS(present, reason)                                        \
  if (!(present)) {                                                            \
    ASSERT_EQ(std::getenv("GRIDSCOPE_REQUIRE_GRAPHICS"), nullptr) << (reason); \
    GTEST_SKIP() << (reason);                                                  \
  }
