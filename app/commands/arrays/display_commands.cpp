// display, reinterpret and jump.
#include "app/commands/arrays/array_commands.hpp"
#include "app/commands/core/array_making.hpp"
#include "app/commands/grids/volume_flags.hpp"
#include "app/workspace/arrays/array_picture.hpp"
#include "app/workspace/arrays/array_steps.hpp"
#include "app/workspace/element.hpp"

namespace gridscope {
namespace {

int axis_from(const std::string& text, const Array& array, std::string_view flag) {
  const int64_t axis = parse_integer(text, flag);
  if (axis < 0 || axis >= array.layout.rank) {
    refuse("{} is {}, and '{}' has {} axes, numbered from 0", flag, axis, array.name,
           array.layout.rank);
  }
  return static_cast<int>(axis);
}

// An axis that takes the other role swaps with it; one that was tiled is so no longer.
void choose_axes(Slicing& slicing, const Arguments& arguments, const Array& array) {
  const auto assign = [&](const char* flag, int& own, int& other) {
    if (!arguments.has(flag)) return;
    const int axis =
        arguments.text(flag) == "none" ? -1 : axis_from(arguments.text(flag), array, flag);
    if (axis == other && axis != -1) other = own;
    own = axis;
    std::erase(slicing.tiled_axes, axis);
  };
  assign("--rows", slicing.row_axis, slicing.column_axis);
  assign("--columns", slicing.column_axis, slicing.row_axis);
  if (!arguments.has("--tile")) return;
  slicing.tiled_axes.clear();
  if (arguments.text("--tile") == "none") return;
  for (const std::string& word : arguments.list("--tile")) {
    const int axis = axis_from(word, array, "--tile");
    if (!slicing.is_fixed(axis))
      refuse("axis {} is on the screen already, so it cannot be tiled", axis);
    slicing.tiled_axes.push_back(axis);
  }
}

int band_from(const std::string& text, const Workspace& workspace, const Array& array,
              const Slicing& slicing) {
  const int count = band_count(array, slicing);
  Words names;
  for (int band = array.type.is_complex() ? magnitude_band : 0; band < count; ++band) {
    names.push_back(band_name(workspace, array, slicing, band));
    if (text == names.back() || text == std::to_string(band)) return band;
  }
  refuse("'{}' has no lane '{}'; give a name or a number from 0 to {}{}", array.name, text,
         count - 1, suggest(text, names));
}

void choose_bands(Appearance& look, const Arguments& arguments, const Workspace& workspace,
                  const Array& array) {
  if (!suits(look, array)) look.band = 0, look.rgb = false;  // the channels' axis has a new role
  if (arguments.has("--lane")) {
    look.band = band_from(arguments.text("--lane"), workspace, array, look.slicing);
    look.rgb = false;
  } else if (arguments.on_off("--rgb", false) && !look.rgb) {
    look.band = 0;
  }
  look.rgb = arguments.on_off("--rgb", look.rgb);
  if (!suits(look, array)) refuse("--rgb needs two or more lanes from the first one shown on");
}

void select_element(Workspace& workspace, const Array& array, int64_t flat) {
  workspace.selection = {array.name, flat, array.layout.offset_of_flat(flat)};
}

void fit_views_of(Workspace& workspace, const std::string& name) {
  const Comparison& comparison = workspace.get<ArrayState>().comparison;
  for (Pane& pane : workspace.panes) {
    const bool follows = comparison.involves(name) && comparison.involves(pane.subject);
    if ((pane.subject == name || follows) && pane.view != "memory") pane.flat = {};
  }
}

Json display(Engine& engine, const Arguments& arguments) {
  Workspace& workspace = engine.workspace;
  const Array& array = workspace.arrays.at(arguments.text("NAME"));
  if (arguments.has("--reset")) workspace.edit<ArrayState>().appearances.erase(array.name);
  Appearance look = appearance_of(workspace, array);
  const Slicing before = look.slicing;
  choose_axes(look.slicing, arguments, array);
  choose_bands(look, arguments, workspace, array);
  if (look.slicing != before) fit_views_of(workspace, array.name);
  if (arguments.has("--at")) {
    look.slicing.at = arguments.integers("--at");
    const int64_t flat = array.layout.flat_of(look.slicing.at);
    if (selected_index(workspace, array)) select_element(workspace, array, flat);
  }
  if (arguments.has("--range")) {
    look.range.reset();
    if (arguments.text("--range") != "auto") look.range = range_from(arguments);
  }
  look.colormap = arguments.choice<Colormap>("--colormap", look.colormap);
  look.logarithmic = arguments.on_off("--log", look.logarithmic);
  look.blank_zeros = arguments.on_off("--blank-zeros", look.blank_zeros);
  look.reduction = arguments.choice<Reduction>("--reduce", look.reduction);
  set_appearance(workspace, array, look);
  Json reply = appearance_to_json(look);
  display_in_space(engine, arguments, array, reply);
  return reply;
}

// As NumPy's view: a row keeps its bytes when the type's size changes.
Layout retyped(Layout layout, int64_t element_bytes) {
  const int last = layout.rank - 1;
  if (last >= 0 && layout.strides_bytes[last] == layout.element_bytes) {
    layout.extents[last] = layout.extents[last] * layout.element_bytes / element_bytes;
    layout.strides_bytes[last] = element_bytes;
  }
  layout.element_bytes = element_bytes;
  return layout;
}

Json reinterpret(Engine& engine, const Arguments& arguments) {
  Workspace& workspace = engine.workspace;
  Array array = workspace.arrays.at(arguments.text("NAME"));
  check_layout_may_change(workspace, array);
  if (const StepList* list = workspace.get<ArraySteps>().find(array.name);
      list != nullptr && list->changes_layout) {
    if (list->is_series)
      refuse("'{}' has another shape in each file of its series; give --type to `open` instead",
             array.name);
    workspace.edit<ArraySteps>().by_array.erase(array.name);
  }
  if (arguments.has("--pitch") && arguments.has("--strides"))
    refuse("give --pitch or --strides, not both");
  if (arguments.has("--type")) array.type = Type::parse(arguments.text("--type"));
  const int64_t size = array.type.size_bytes();
  Layout layout = retyped(array.layout, size);
  if (arguments.has("--shape")) layout = Layout::dense(size, arguments.integers("--shape"));
  array.has_channels =
      array.has_channels && layout.rank == array.layout.rank && !arguments.has("--type");
  if (arguments.has("--pitch")) {
    const int row_axes = array.has_channels ? 2 : 1;
    if (layout.rank <= row_axes)
      refuse("'{}' has one row, so no pitch; give --shape too", array.name);
    layout = Layout::pitched(size, layout.shape(), arguments.integer("--pitch"), row_axes);
  }
  array.layout = Layout::strided(
      size, layout.shape(),
      arguments.has("--strides") ? arguments.integers("--strides") : layout.strides(),
      arguments.integer("--offset", array.layout.offset_bytes));
  check_fits(array, workspace.allocation_of(array).size_bytes);
  array.is_inferred = false;
  array.is_summarised = array.is_summarised && array.type == workspace.arrays.at(array.name).type;
  workspace.arrays.put(array);
  // A dump's layout was only ever the user's guess, and the new one is the better guess.
  const Origin* origin = workspace.get<ArrayState>().origins.find(array.name);
  if (origin != nullptr && origin->raw && origin->pitch.empty()) {
    Origin& guess = workspace.edit<ArrayState>().origins.edit(array.name);
    guess.type = array.type;
    guess.layout = array.layout;
  }
  return describe_array(workspace, array);
}

}  // namespace

Json jump_to(Engine& engine, const Array& array, int64_t flat) {
  reveal_element(engine.workspace, array, flat);
  const Element element = read_element(engine, array, flat);
  return {{"index", element.index}, {"value", element.lanes}, {"offset", element.offset_bytes}};
}

void check_layout_may_change(const Workspace& workspace, const Array& array, bool is_reload) {
  const std::string& owner = workspace.allocation_of(array).owner;
  if (!owner.empty())
    refuse("'{}' is memory of '{}'; make a `view` of it instead", array.name, owner);
  for (const Subject& subject : all_subjects()) {
    if (subject.check_unused && !(is_reload && subject.follows_reloads))
      subject.check_unused(workspace, array.name);
  }
}

void add_display_commands(CommandTable& table) {
  table.add(
      {"reinterpret NAME [--type T] [--shape S] [--strides S] [--pitch BYTES] [--offset BYTES]",
       "Changes how NAME reads its allocation; no byte moves. A new type keeps the bytes of a "
       "row, a new shape is dense unless told, and the offset counts from the allocation's "
       "start. Replies as `info`.",
       Effect::edits, reinterpret});
  table.add(
      {fmt::format(
           "display NAME [--rows AXIS|none] [--columns AXIS|none] [--tile AXES|none] [--at "
           "I,J,...] "
           "[--lane LANE] [--rgb on|off] [--colormap MAP] [--range LOW,HIGH|auto] [--log on|off] "
           "[--reduce outliers|mean|max|min] [--blank-zeros on|off] {} [--slice off|x|y|z] "
           "[--slice-at N] [--position FIELD] [--color-by FIELD|ARRAY|off] [--point-size S] "
           "[--reset]",
           volume_flags),
       "Chooses how an array is drawn: its axes, the slice through --at, a lane or channel by "
       "name or number, its colours, and what a pixel shows of many cells. The flags from --volume "
       "to --slice-at are for its volume view, as in `grid display`, and the next three for its "
       "points. Replies the settings.",
       Effect::views, display});
  table.add({"jump NAME --at I,J,...",
             "Selects an element and brings it into view. Replies `index`, `value` and `offset`.",
             Effect::views, [](Engine& engine, const Arguments& arguments) {
               const Array& array = engine.workspace.arrays.at(arguments.text("NAME"));
               return jump_to(engine, array, array.layout.flat_of(arguments.integers("--at")));
             }});
}

}  // namespace gridscope
