// The inspector's section for an array through time: what the event changed in it, who wrote the
// selected byte, and where it first went wrong.
#include "app/commands/recording/recording_commands.hpp"
#include "app/ui/arrays/marked_boxes.hpp"
#include "app/ui/query.hpp"
#include "app/ui/recording/links.hpp"
#include "app/ui/recording/range_plot.hpp"
#include "app/ui/recording/recording_parts.hpp"
#include "app/ui/widgets/widgets.hpp"
#include "app/workspace/known_part.hpp"
#include "gpu/array/diff.hpp"

namespace gridscope {
namespace {

// Seeking must stay quick, so larger arrays are compared only by `diff`.
constexpr int64_t most_compared_bytes = 64 << 20;

struct Change {
  std::string text;
  int64_t unknown_bytes = 0;
};

// It works on an engine of its own, since a panel's job must leave the workspace alone.
Change change_at_cursor(const Workspace& workspace, const Array& array) {
  const EventId event = workspace.cursor;
  Change change{.unknown_bytes = uncaptured_bytes(workspace, array, event)};
  const EventRef current = workspace.event(event);
  if (std::ranges::none_of(current->accesses,
                           [&](const Access& access) {
                             return access.writes() && !access.is_catch_up &&
                                    access.allocation == array.allocation &&
                                    may_overlap(access.footprint,
                                                footprint_of(array.layout.span()));
                           }) ||
      array.layout.span().size() > most_compared_bytes || !workspace.is_alive(array, event) ||
      array.from == event) {
    return change;
  }
  if (change.unknown_bytes != 0 || uncaptured_bytes(workspace, array, event - 1) != 0) {
    return {"unknown", change.unknown_bytes};
  }
  Engine past(open_device(DeviceChoice::cpu));
  past.workspace = workspace;
  const HeldView before = copy_at(past, array, event - 1);
  const DiffSummary summary =
      diff_arrays(past.device(), past.view(array), before.view, {}, past.progress());
  change.text = fmt::format("{} of {} elements", format_count(summary.mismatches),
                            format_count(array.layout.count()));
  return change;
}

std::string outcome_of(const LastSearch& search) {
  constexpr std::array gains{"a NaN", "an infinity", "another value"};
  const char* gain = gains.at(static_cast<std::size_t>(search.symptom));
  const FirstMatch& match = search.match;
  std::string text = match.event == 0
                         ? fmt::format("No event gives it {}.", gain)
                         : fmt::format("Event {} is the first to give it {}.", match.event, gain);
  if (match.unknown_events == 0) return text;
  return fmt::format("{} Events with unknown contents: {}.", text,
                     format_count(match.unknown_events));
}

void draw_naming(Ui& ui, const std::string& name) {
  const Workspace& workspace = ui.workspace();
  const Naming* naming = workspace.recording.naming_near(name, workspace.cursor);
  if (naming == nullptr) return;
  row_label("Named after");
  if (link_text(fmt::format("event {}", naming->after), "Seek to where the program named it")) {
    ui.post(fmt::format("seek {}", naming->after));
  }
  if (naming->after != workspace.cursor)
    hint("At other events, a pool may have given its memory to another array.");
}

void draw_life(Ui& ui, const Array& array) {
  const Workspace& workspace = ui.workspace();
  if (!array.title.empty() && array.title != array.name)
    fact(array.title.find(':') != std::string::npos ? "Made at" : "Known as", array.title);
  if (array.from == 0 || array.from > workspace.present()) return;
  row_label("Alive");
  const auto seeking = [&](const char* words, EventId event) {
    if (link_text(fmt::format("{} {}", words, event), "Seek there"))
      ui.post(fmt::format("seek {}", event));
  };
  seeking("from event", array.from);
  if (array.until == 0) return;
  ImGui::SameLine();
  seeking("to", array.until);
}

void draw_type_choices(Ui& ui, const Array& array) {
  if (!array.is_inferred &&
      !(ui.workspace().recording.is_unnamed(array.name) && array.type == Type()))
    return;
  row_label("Type");
  chip(array.is_inferred ? "inferred" : "not known", theme().dim);
  tooltip(
      "The program did not say. A guess comes from kernels' parameters, textures, copies and "
      "launch sizes.");
  row_label("Read as", true);
  ImGui::BeginGroup();
  bool is_first = true;
  for (const char* type : {"float", "int", "half", "double", "uchar"}) {
    if (array.type == Type::parse(type)) continue;
    if (!std::exchange(is_first, false)) same_line_if_fits(text_size(type).x + px(18));
    if (button(type)) ui.post(fmt::format("reinterpret {} --type {}", quote(array.name), type));
  }
  ImGui::EndGroup();
}

void mark_block(Ui& ui, const Json& writer) {
  std::vector<MarkedBoxes::Box> boxes;
  for (const char* key : {"block_reads", "block_writes"}) {
    for (const Json& part : writer.value(key, Json::array()))
      boxes.push_back({part["array"], part["from"].get<Index>(), part["to"].get<Index>()});
  }
  ui.shared<MarkedBoxes>().mark(ui, std::move(boxes));
}

void draw_colorings(Ui& ui, const Array& array) {
  row_label("Colour by", true);
  for (const std::string_view kind : {"Block", "Thread", "Line"}) {
    if (kind != "Block") ImGui::SameLine();
    if (button(kind, "Show beside it who last wrote each element"))
      ui.post(fmt::format("writers {} --by {}", quote(array.name), lower_case(kind)));
  }
}

void draw_writer_facts(Ui& ui, const Json& writer) {
  mark_block(ui, writer);
  if (writer["event"].is_null()) return;
  if (!writer["source"].is_null()) {
    row_label("Stored at");
    source_link(ui, {"", writer["source"]["file"], writer["source"]["line"]}, writer["event"]);
  }
  if (!writer.contains("block") || writer["block"].is_null()) return;
  std::string text = fmt::format("block ({})", fmt::join(writer["block"].get<Index>(), ", "));
  if (writer.contains("thread"))
    text += fmt::format(", thread ({})", fmt::join(writer["thread"].get<Index>(), ", "));
  fact("Written by", text);
  for (const auto& [label, key] :
       {std::pair("That block read", "block_reads"), std::pair("and wrote", "block_writes")}) {
    if (!writer.contains(key)) continue;
    const UseId id(key);
    row_label(label);
    ImGui::BeginGroup();
    for (const Json& part : writer[key] | std::views::take(8)) {
      const std::string array = part["array"];
      if (link_text(array + part["box"].get<std::string>(), "Show it beside"))
        ui.post(
            fmt::format("seek {}\nshow {} --pane 2", writer["event"].get<EventId>(), quote(array)));
    }
    ImGui::EndGroup();
  }
}

class SearchPanel final : public Panel {
 public:
  bool applies(const Ui& ui) const override {
    const Workspace& workspace = ui.workspace();
    return !workspace.recording.program.empty() &&
           workspace.arrays.find(ui.focused_pane().subject) != nullptr;
  }

  void draw(Ui& ui) override {
    const Workspace& workspace = ui.workspace();
    const std::string name = ui.focused_pane().subject;
    const Array& array = workspace.arrays.at(name);
    draw_life(ui, array);
    draw_type_choices(ui, array);
    row_label("Find first", true);
    constexpr std::array labels{"NaN", "Inf", "Change"};
    for (std::size_t i = 0; i < labels.size(); ++i) {
      if (i > 0) ImGui::SameLine();
      if (button(labels[i], "Seek to the first event that gives this array one")) {
        ui.post(fmt::format("first {} --where {}", quote(name), name_of(static_cast<Symptom>(i))));
      }
    }
    if (const auto& search = workspace.get<LastSearch>(); search.array == name)
      hint(outcome_of(search));
    draw_colorings(ui, array);
    draw_naming(ui, name);
    draw_change(ui, name);
    draw_writer(ui);
    plot_.draw(ui, array);
  }

 private:
  void draw_change(Ui& ui, const std::string& name) {
    const Change* change =
        change_.get(ui, key_of(ui.workspace().data_revision, name), [name](Engine& engine) {
          return change_at_cursor(engine.workspace, engine.workspace.arrays.at(name));
        });
    if (change == nullptr) return;
    if (!change->text.empty()) fact("Changed here", change->text);
    if (change->unknown_bytes == 0) return;
    notice(Severity::warning, fmt::format("{} of its bytes were not captured at this event.",
                                          format_count(change->unknown_bytes)));
  }

  void draw_writer(Ui& ui) {
    const Workspace& workspace = ui.workspace();
    const Selection selection = workspace.selection;
    const Array* selected = workspace.arrays.find(selection.array);
    if (selected == nullptr || selection.flat < 0) return;
    const Json* writer = writer_.get(
        ui, key_of(workspace.data_revision, selection.array, selection.offset_bytes),
        [selection](Engine& engine) {
          return describe_writer(engine.workspace, engine.workspace.arrays.at(selection.array),
                                 selection.offset_bytes);
        });
    if (writer != nullptr) draw_writer_facts(ui, *writer);
    row_label("Selected", true);
    if (button("Why", "Follow this element's value back through the events that made it")) {
      ui.post(fmt::format(
          "why {} --at={}", quote(selection.array),
          quote(fmt::to_string(fmt::join(selected->layout.index_of_flat(selection.flat), ",")))));
    }
  }

  Query<Change> change_;
  Query<Json> writer_;
  RangePlot plot_;
};

}  // namespace

void add_search_panel(Parts& parts) { parts.add_panel<SearchPanel>("Over time", Place::inspector); }

}  // namespace gridscope
