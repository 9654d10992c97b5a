#include "gpu/record/cuda/images.hpp"

asm(".pushsection .rodata\n"
    ".balign 64\n"
    "gridscope_hooks: .incbin \"" GRIDSCOPE_IMAGES
    "/hooks.fatbin\"\n"
    ".balign 64\n"
    "gridscope_collect: .incbin \"" GRIDSCOPE_IMAGES
    "/collect.fatbin\"\n"
    ".popsection");

extern "C" __attribute__((visibility("hidden"))) const char gridscope_hooks[], gridscope_collect[];

namespace gridscope::record {

const void* hooks_image() { return gridscope_hooks; }
const void* collect_image() { return gridscope_collect; }

}  // namespace gridscope::record
