#include "app/ui/memsets/draft.hpp"

#include "app/analysis/byte_history.hpp"
#include "app/commands/memsets/action_arguments.hpp"
#include "app/ui/widgets/controls.hpp"

namespace gridscope {

const MemsetDraft* draft_for(const Workspace& workspace, const Array& array) {
  const auto& draft = workspace.get<MemoryMaps>().draft;
  return draft && draft->action.array == array.name ? &*draft : nullptr;
}

MemsetDraft new_draft(const Workspace& workspace, const Array& array) {
  const Rows rows = target_of(workspace, array).rows();
  const int64_t size = std::min(size_of(array.type.scalar()), 4);
  const Memset memset{.offset_bytes = array.layout.span().begin,
                      .element_bytes = size,
                      .width = std::max<int64_t>(rows.width_bytes / size, 1),
                      .pitch_bytes = rows.pitch_bytes};
  return {{array.name, memset}, "0"};
}

void editor_button(Ui& ui, std::string_view label, const Array& array) {
  const Workspace& workspace = ui.workspace();
  const Allocation& allocation = workspace.allocation_of(array);
  if (!allocation.owner.empty() || allocation.freed_by != 0 || array.layout.count() == 0) return;
  const bool editing = draft_for(workspace, array) != nullptr;
  const char* tip =
      editing ? "Close the editor" : "Draw a memset on the map. Shift and a drag starts one too.";
  if (!toggle_button(label, editing, tip)) return;
  ui.post(editing ? "preview --off" : "preview " + spell(workspace, new_draft(workspace, array)));
}

}  // namespace gridscope
