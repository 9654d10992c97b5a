// A compact table of short texts, for the numbers of a fetch.
#pragma once

#include "app/ui/ui.hpp"

namespace gridscope {

struct TextRow {
  std::vector<std::string> cells;  // the first is a label
  Rgba color = 0;                  // of the others
  std::string tip;
  Rgba label_color = 0;
};

struct TextColumn {
  std::string title;  // the heading row is left out if all are empty
  float share = 1;    // of the width
  Font font = Font::mono;
};

// A cell that does not fit is cut, and is whole in its tooltip.
void text_table(const std::vector<TextColumn>& columns, const std::vector<TextRow>& rows);

}  // namespace gridscope
