// The device code that is built into the library, as fat binaries.
#pragma once

namespace gridscope::record {

const void* hooks_image();
const void* collect_image();

}  // namespace gridscope::record
