// A recording that is still growing, as `gridscope record --live` shows it.
#pragma once

#include <functional>

#include "app/workspace/workspace.hpp"

namespace gridscope {

// Both are empty unless a program is being recorded. Any thread may call them.
struct LiveFeed {
  std::function<bool()> has_news;
  std::function<Workspace()> take;
};

// Puts the newer recording's timeline into the workspace, and keeps what the user has made and is
// looking at. Returns false, having changed nothing, if the workspace is no longer that recording.
bool take_in(Workspace& workspace, const Workspace& newer);

}  // namespace gridscope
