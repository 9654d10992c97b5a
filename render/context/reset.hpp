// A fault in any process on the card can make the driver reset our OpenGL context. Whatever is
// drawn with it afterwards holds the whole card up for seconds, so it must be replaced.
#pragma once

#include <functional>
#include <string_view>

namespace gridscope {

// Runs `draw`, and returns false if the current context has been reset. A reset is told only once.
// An Error from `draw` passes only if there was none.
bool survives(const std::function<void()>& draw);

// For when a fresh context is reset too: more tries would only hold other programs up.
[[noreturn]] void fail_after_resets(std::string_view more = "");

}  // namespace gridscope
