// Makes the current OpenGL context say that it was reset, as Mesa's software one never is.
#pragma once

// NOLINTNEXTLINE: glad's pointer to the driver's function
extern "C" unsigned (*glad_glGetGraphicsResetStatusARB)();

namespace gridscope {

inline unsigned innocent_context_reset() { return 0x8254; }

// It lasts until a new context loads its functions.
inline void fake_a_reset() { glad_glGetGraphicsResetStatusARB = innocent_context_reset; }
inline bool is_reset_faked() { return glad_glGetGraphicsResetStatusARB == innocent_context_reset; }

}  // namespace gridscope
