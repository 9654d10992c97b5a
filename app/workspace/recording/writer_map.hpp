// An array of the blocks, threads or lines that last wrote the elements of another.
#pragma once

#include "app/workspace/workspace.hpp"

namespace gridscope {

enum class WriterKind { block, thread, line };
constexpr auto names_of(WriterKind) { return std::array{"block", "thread", "line"}; }

struct WriterMap {
  std::string name;
  int64_t known = 0;                     // elements; the others hold -1
  std::map<int64_t, SourcePlace> lines;  // by the value that stands for each
};

// As of the cursor. Blocks and threads count x first. A line is its number, plus a million for each
// file before its own. It adds nothing if no element's writer is known.
WriterMap add_writer_map(Workspace& workspace, const Array& array, WriterKind kind);

}  // namespace gridscope
