#include "app/commands/textures/sampler_flags.hpp"
#include "app/ui/textures/pages.hpp"
#include "app/ui/textures/text_table.hpp"
#include "gpu/texture/effective.hpp"

namespace gridscope {
namespace {

std::string setting_text(const Json& value) {
  if (value.is_string()) return value;
  if (value.is_boolean()) return value ? "on" : "off";
  if (value.is_number_float()) return fmt::format("{:.8g}", value.get<double>());
  if (!value.is_array()) return value.dump();
  Words lanes;
  for (const Json& lane : value) lanes.push_back(setting_text(lane));
  return fmt::to_string(fmt::join(lanes, ", "));
}

Json effective_settings(const TextureDescription& description) {
  return sampler_to_json(effective_sampler(description), description);
}

}  // namespace

void draw_settings_page(Ui& ui, const Texture& texture) {
  const TextureDescription& description = texture.description;
  const Json requested = sampler_to_json(description.sampler, description);
  const Json effective = effective_settings(description);
  const std::vector<InertSetting> inert = inert_settings(description);
  const Texture* other = compared_texture(ui);
  const Json others = other != nullptr ? effective_settings(other->description) : Json();

  std::vector<TextColumn> columns{{"Setting", 1.4F}, {"Requested"}, {"Effective"}};
  if (other != nullptr) columns.push_back({other->name});
  columns.push_back({"Without effect, because", 6, Font::body});
  std::vector<TextRow> rows;
  for (const auto& [flag, value] : requested.items()) {
    TextRow& row =
        rows.emplace_back(Words{flag, setting_text(value), setting_text(effective[flag])});
    if (other != nullptr) row.cells.push_back(setting_text(others[flag]));
    // A clamp at 0 works as it says; it is the level of each fetch that then goes unheard.
    const auto found = std::ranges::find_if(inert, [&](const InertSetting& setting) {
      return setting.flag == flag || (setting.flag == "lod" && flag == "max-lod");
    });
    if (found == inert.end()) continue;
    row.cells.push_back(found->reason);
    row.color = row.label_color = found->requested ? theme().warning : theme().faint;
  }
  text_table(columns, rows);
}

}  // namespace gridscope
