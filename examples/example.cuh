// What the examples share.
#pragma once

#include <cuda_runtime.h>

#include <cstdio>
#include <cstdlib>

#include "gridscope.hpp"

#define CHECK(call)                                                                      \
  if (const cudaError_t status = (call); status != cudaSuccess) {                        \
    std::fprintf(stderr, "%s:%d: %s\n", __FILE__, __LINE__, cudaGetErrorString(status)); \
    std::exit(3);                                                                        \
  }

// The driver numbers its errors as the runtime does.
#define DRIVER(call) CHECK(static_cast<cudaError_t>(call))
