// Labels and arrows over the views.
#include "app/commands/pictures/picture_commands.hpp"
#include "app/workspace/presentation.hpp"

namespace gridscope {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(PictureLabel, text, at, arrow_to)

namespace {

constexpr std::size_t max_label_bytes = 1000;

void add(Workspace& workspace, PictureLabel label) {
  std::vector<PictureLabel>& all = workspace.edit<PictureLabels>().all;
  if (all.size() == PictureLabels::most)
    refuse("there are {} labels, the limit; `label clear` removes them", all.size());
  if (label.text.size() > max_label_bytes)
    refuse("a label may have {} bytes, and this one has {}", max_label_bytes, label.text.size());
  const auto is_inside = [](double fraction) { return fraction >= 0 && fraction <= 1; };
  if (!std::ranges::all_of(label.at, is_inside) ||
      !std::ranges::all_of(label.arrow_to, is_inside) ||
      (!label.arrow_to.empty() && label.arrow_to.size() != 2)) {
    refuse("a label's places are fractions of the view, from 0,0 at its top left to 1,1");
  }
  all.push_back(std::move(label));
}

Json label(Engine& engine, const Arguments& arguments) {
  const std::vector<double> at = arguments.finite_vector("--at", 2);
  add(engine.workspace,
      {arguments.text("TEXT"),
       {at[0], at[1]},
       arguments.has("--arrow") ? arguments.finite_vector("--arrow", 2) : std::vector<double>()});
  return {{"labels", engine.workspace.get<PictureLabels>().all.size()}};
}

}  // namespace

void add_label_commands(CommandTable& table) {
  table.add({"label TEXT --at X,Y [--arrow X,Y]",
             "Writes over the views, and points an arrow from there. Places are fractions of the "
             "views' area, from 0,0 at its top left to 1,1.",
             Effect::edits, label});
  table.add(
      {"label clear", "Removes the labels.", Effect::edits, [](Engine& engine, const Arguments&) {
         engine.workspace.edit<PictureLabels>() = {};
         return Json();
       }});
}

Subject label_subject() {
  return {.key = "labels",
          .save = [](Engine& engine, CaptureWriter&) -> Json {
            return engine.workspace.get<PictureLabels>().all;
          },
          .load =
              [](Workspace& workspace, const Json& saved, CaptureReader&) {
                for (const Json& one : saved) add(workspace, one.get<PictureLabel>());
              }};
}

}  // namespace gridscope
