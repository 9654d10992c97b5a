// Marks the host functions in which the time goes.
#pragma once

// Inlines all that a function calls, and compiles it a second time for processors with AVX2 and
// FMA.
#if defined(__x86_64__) && !defined(__clang__)
#define GS_HOT [[gnu::flatten, gnu::target_clones("arch=x86-64-v3", "default")]]
#else
#define GS_HOT [[gnu::flatten]]
#endif
