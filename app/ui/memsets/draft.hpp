// Opening and closing the memset editor.
#pragma once

#include "app/ui/ui.hpp"
#include "app/workspace/memsets/map_settings.hpp"

namespace gridscope {

// Null unless the editor is open on this array.
const MemsetDraft* draft_for(const Workspace& workspace, const Array& array);
// Zeros over the first row.
MemsetDraft new_draft(const Workspace& workspace, const Array& array);

// Lit while the editor is open on the array. There is none for an array that cannot be written.
void editor_button(Ui& ui, std::string_view label, const Array& array);

}  // namespace gridscope
