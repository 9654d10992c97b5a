#include "app/workspace/recording/reveal.hpp"

#include "app/analysis/byte_history.hpp"
#include "app/analysis/opening.hpp"
#include "app/analysis/origins.hpp"
#include "app/workspace/arrays/appearance.hpp"
#include "app/workspace/arrays/array_steps.hpp"
#include "app/workspace/memsets/map_settings.hpp"

namespace gridscope {
namespace {

void seek(Workspace& workspace, EventId event) {
  workspace.cursor = event;
  workspace.playing = false;
}

const Array* likest_input(const Workspace& workspace, const Event& event, const Array& output) {
  const LivingArrays living(workspace, event.id);
  const Array* best = nullptr;
  const auto rank = [&](const Array& array) {
    return std::pair(array.layout.shape() == output.layout.shape(), array.layout.count());
  };
  for (const Access& access : event.accesses) {
    const Array* array =
        access.writes() ? nullptr : living.holding(access.allocation, access.footprint.span());
    if (array != nullptr && array->name != output.name &&
        (best == nullptr || rank(*array) > rank(*best)))
      best = array;
  }
  return best;
}

}  // namespace

void reveal_event(Workspace& workspace, EventId event) {
  seek(workspace, event);
  if (const Array* array = main_array_of(workspace, event)) workspace.panes = {Pane{array->name}};
}

void reveal_output(Workspace& workspace, EventId event) {
  reveal_event(workspace, event);
  const Array* array = main_array_of(workspace, event);
  if (array == nullptr) return;
  const int64_t middle = array->layout.offset_of_flat(array->layout.count() / 2);
  const auto is_known_at = [&](EventId at) {
    return story_of(workspace.allocation_of(*array), middle, at).state != ByteState::unknown;
  };
  const EventId last = workspace.present();
  if (!is_known_at(event) && is_known_at(last) && reused_by(workspace, *array, last) == 0)
    seek(workspace, last);
}

void reveal_grid(Workspace& workspace, const UserGrid& grid) {
  const GridStep& last = grid.steps.back();
  const Array& array = workspace.arrays.at(last.blocks);
  // A buffer is found by its header, which a program may write before the rest.
  const EventId end = array.until != 0 ? array.until : workspace.present();
  const EventId written = last_change(workspace, array, end);
  seek(workspace,
       grid.parts.makeup == GridMakeup::nanovdb ? std::max(written, last.event) : last.event);
  workspace.panes = {Pane{grid.name}};
}

void reveal_cause(Workspace& workspace, EventId event, const Array& array, int64_t flat,
                  bool beside_input) {
  seek(workspace, event);
  workspace.panes = {Pane{array.name, "array"}};
  if (const Array* input =
          beside_input ? likest_input(workspace, *workspace.event(event), array) : nullptr) {
    workspace.panes.push_back({input->name, "array"});
    workspace.panes_linked = input->layout.shape() == array.layout.shape();
    if (workspace.panes_linked && flat >= 0) reveal_element(workspace, *input, flat);
  }
  if (flat >= 0) reveal_element(workspace, array, flat);
}

void reveal_finding(Workspace& workspace, const Finding& finding) {
  const Array* found = workspace.arrays.find(finding.subject);
  const bool has_event = finding.event >= 1 && finding.event <= workspace.present();
  if (found == nullptr || finding.offset_bytes < 0) {
    if (has_event) reveal_event(workspace, finding.event);
    return;
  }
  const Array array = *found;
  if (finding.kind == "first-nan" && has_event)
    return reveal_cause(workspace, finding.event, array,
                        ElementLocator(array.layout).locate(finding.offset_bytes).flat, true);
  if (has_event) {
    // A kernel that reads unwritten bytes and then writes them would hide them.
    const AccessRef write =
        workspace.allocation_of(array).last_write(finding.offset_bytes, finding.event);
    const bool hides =
        finding.kind == "uninitialised-read" && write && write.event->id == finding.event;
    seek(workspace, finding.event - (hides ? 1 : 0));
    if (array.until != 0) seek(workspace, std::min(workspace.cursor, array.until));
  }
  workspace.panes = {Pane{array.name}};
  const int64_t last_byte = workspace.allocation_of(array).size_bytes - 1;
  const bool goes_on =
      finding.kind == "overrun" && finding.offset_bytes == array.layout.span().end - 1;
  reveal_byte(workspace, array,
              std::clamp<int64_t>(finding.offset_bytes + (goes_on ? 1 : 0), 0, last_byte));
}

}  // namespace gridscope
