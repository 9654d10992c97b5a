// Compares the array in view with a reference, and steps through the mismatches.
#include "app/ui/arrays/array_parts.hpp"
#include "app/ui/arrays/shown_array.hpp"
#include "app/workspace/element.hpp"
#include "app/workspace/known_part.hpp"

namespace gridscope {
namespace {

struct Outcome {
  DiffSummary summary;
  Layout elements;
};

struct Pair {
  Element own;
  Element reference;
};

Outcome compare(Engine& engine, const Comparison& comparison) {
  const HeldView array = known_part(engine, comparison.array);
  const HeldView reference = known_part(engine, comparison.reference);
  return {diff_arrays(engine.device(), array.view, reference.view, comparison.tolerance,
                      engine.progress()),
          Layout::dense(1, compared_shape(array.view, reference.view))};
}

Element element_at(Engine& engine, const std::string& name, Index index) {
  const Array& array = engine.workspace.arrays.at(name);
  index.resize(array.layout.rank);
  return read_element(engine, array, array.layout.flat_of(index));
}

std::string command_for(const Comparison& comparison, const std::string& atol,
                        const std::string& rtol) {
  return fmt::format("compare {} {} --atol={} --rtol={} --error {} --as {}",
                     quote(comparison.array), quote(comparison.reference), quote(atol), quote(rtol),
                     name_of(comparison.measure), quote(comparison.errors));
}

EventId last_write_to(const Workspace& workspace, const std::string& name) {
  const Allocation& allocation = workspace.allocation_of(workspace.arrays.at(name));
  const EventRef version = allocation.version_of(allocation.bytes(), workspace.cursor);
  return version == allocation.made_by ? 0 : version->id;
}

// Those that have the array's shape, allowing for lanes as a last axis.
Words references_for(const Workspace& workspace, const Array& array, const std::string& errors) {
  Words names;
  for (const Array& other : workspace.arrays) {
    if (other.name != array.name && other.name != errors &&
        other.layout.count() * other.type.lane_count() ==
            array.layout.count() * array.type.lane_count() &&
        are_comparable({.type = array.type, .layout = array.layout},
                       {.type = other.type, .layout = other.layout})) {
      names.push_back(other.name);
    }
  }
  return names;
}

void draw_settings(Ui& ui, Comparison comparison, const Words& references) {
  std::string atol = fmt::to_string(comparison.tolerance.absolute);
  std::string rtol = fmt::to_string(comparison.tolerance.relative);
  bool changed = false;
  const auto take = [&](auto& setting, const auto& given) {
    changed = changed || given.has_value();
    setting = given.value_or(setting);
  };
  row_label("Reference", true);
  ImGui::SetNextItemWidth(ImGui::GetContentRegionAvail().x);
  const auto chosen = std::ranges::find(references, comparison.reference) - references.begin();
  if (const auto picked = drop_down("Reference", references, chosen)) {
    take(comparison.reference, std::optional(references[*picked]));
  }
  const UseDisabled unchosen(comparison.reference.empty());
  take(atol, text_row("atol", atol));
  take(rtol, text_row("rtol", rtol));
  take(comparison.measure, choice_row("Picture", comparison.measure));
  if (changed) ui.post(command_for(comparison, atol, rtol));
}

void draw_outcome(Ui& ui, const ShownArray& shown, const Outcome& outcome) {
  const DiffSummary& summary = outcome.summary;
  const std::string all = format_count(outcome.elements.count());
  if (summary.mismatches == 0 && summary.unknown > 0) {
    strong_text(fmt::format("{} of {} match",
                            format_count(outcome.elements.count() - summary.unknown), all),
                theme().warning);
  } else if (summary.mismatches == 0) {
    strong_text(fmt::format("All {} elements match", all));
  } else {
    strong_text(fmt::format("{} of {} differ", format_count(summary.mismatches), all),
                theme().error);
  }
  if (summary.unknown > 0) fact("Unknown", format_count(summary.unknown), "not captured");
  if (summary.special > 0) fact("NaN or Inf", format_count(summary.special), "on one side only");
  fact("Max abs",
       fitted_number(summary.max_absolute.number(), summary.max_absolute.whole != 0 ? 20 : 10));
  fact("Max rel", fmt::format("{:.4g}", summary.max_relative));
  fact("Max ULP", fitted_number(summary.max_ulp.number(), 20));
  if (summary.mismatches == 0) return;
  const auto jump = [&](int64_t flat) {
    Index index = outcome.elements.index_of_flat(flat);
    index.resize(shown.array.layout.rank);
    ui.post("jump " + shown.at(index));
  };
  const std::string find = fmt::format("find {} mismatch", quote(shown.array.name));
  if (button("First", "Jump to the first mismatch")) jump(summary.first);
  ImGui::SameLine();
  if (button("Worst", "Jump to the largest absolute error; a NaN comes first")) jump(summary.worst);
  ImGui::SameLine();
  if (icon_button("Previous mismatch", Icon::left, "Previous mismatch", "Shift+D")) {
    ui.post(find + " --backwards");
  }
  ImGui::SameLine(0, 0);
  if (icon_button("Next mismatch", Icon::right, "Next mismatch", "D")) ui.post(find);
}

void draw_element(const std::string& name, const Element& element) {
  constexpr std::size_t most_lanes = 8;
  constexpr std::size_t most_bytes = 32;
  Words values;
  for (const Number lane : element.lanes | std::views::take(most_lanes))
    values.push_back(lane.text());
  if (element.lanes.size() > most_lanes) values.emplace_back("…");
  dim_text(fmt::format("{}[{}] at byte {}", name, fmt::join(element.index, ", "),
                       format_count(element.offset_bytes)));
  const UseFont font(Font::mono);
  paragraph(fmt::to_string(fmt::join(values, ", ")));
  const std::span bytes(element.bytes.data(), std::min(element.bytes.size(), most_bytes));
  const std::string hex = format_hex(bytes, " ") + (element.bytes.size() > most_bytes ? " …" : "");
  same_line_if_fits(text_size(hex).x);
  paragraph(hex, theme().dim);
}

class ComparePanel : public Panel {
 public:
  bool applies(const Ui& ui) const override {
    return focused_array(ui) != nullptr && ui.workspace().arrays.size() > 1;
  }

  void draw(Ui& ui) override {
    const Workspace& workspace = ui.workspace();
    Comparison comparison = workspace.get<ArrayState>().comparison;
    const bool running = comparison.involves(focused_array(ui)->name);
    if (!running) {
      comparison.array = focused_array(ui)->name;
      comparison.reference.clear();
      if (comparison.errors.empty()) comparison.errors = "errors";
      while (comparison.errors == comparison.array ||
             (comparison.errors != workspace.get<ArrayState>().comparison.errors &&
              workspace.arrays.find(comparison.errors) != nullptr)) {
        comparison.errors += "_2";
      }
    }
    const Array& array = workspace.arrays.at(comparison.array);
    const Words references = references_for(workspace, array, comparison.errors);
    if (references.empty() && !running) {
      return empty_state(
          "Nothing to compare with",
          fmt::format("Open a reference of shape [{}].", fmt::join(array.layout.shape(), ", ")));
    }
    const float width = std::min(ImGui::GetContentRegionAvail().x * 0.3F, px(280));
    ImGui::BeginChild("settings", {width, 0});
    draw_settings(ui, comparison, references);
    ImGui::EndChild();
    ImGui::SameLine(0, px(22));
    if (!running) {
      return hint(
          fmt::format("Choose a reference for {}. The errors then appear beside it.", array.name));
    }
    ImGui::BeginChild("outcome", {width, 0});
    draw_summary(ui, comparison, array);
    ImGui::EndChild();
    ImGui::SameLine(0, px(22));
    ImGui::BeginChild("pair");
    draw_pair(ui, comparison, array);
    ImGui::EndChild();
  }

 private:
  void draw_summary(Ui& ui, const Comparison& comparison, const Array& array) {
    const Outcome* outcome =
        outcome_.get(ui, key_of(ui.workspace().data_revision),
                     [comparison](Engine& engine) { return compare(engine, comparison); });
    if (!outcome_.error().empty()) paragraph(outcome_.error(), theme().warning);
    if (outcome != nullptr) draw_outcome(ui, {array}, *outcome);
  }

  void draw_pair(Ui& ui, const Comparison& comparison, const Array& array) {
    const Workspace& workspace = ui.workspace();
    const EventId made = last_write_to(workspace, comparison.errors);
    if (made != 0 && made < std::max(last_write_to(workspace, comparison.array),
                                     last_write_to(workspace, comparison.reference))) {
      paragraph("The data has changed since the errors were drawn.", theme().warning);
      if (button("Compare again")) {
        ui.post(command_for(comparison, fmt::to_string(comparison.tolerance.absolute),
                            fmt::to_string(comparison.tolerance.relative)));
      }
    }
    const std::optional<Index> index = selected_index(workspace, array);
    if (!index) return hint("Select an element to see both values, and their bytes.");
    const Pair* pair =
        pair_.get(ui, key_of(workspace.data_revision, *index), [comparison, index](Engine& engine) {
          return Pair{element_at(engine, comparison.array, *index),
                      element_at(engine, comparison.reference, *index)};
        });
    if (pair == nullptr) return;
    draw_element(comparison.array, pair->own);
    draw_element(comparison.reference, pair->reference);
  }

  Query<Outcome> outcome_;
  Query<Pair> pair_;
};

}  // namespace

void add_compare_panel(Parts& parts) { parts.add_panel<ComparePanel>("Compare", Place::lower); }

}  // namespace gridscope
