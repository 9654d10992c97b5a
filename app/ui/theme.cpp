#include "app/ui/theme.hpp"

#include <implot.h>

#include "app/files/assets.hpp"
#include "app/ui/ui.hpp"

namespace gridscope {
namespace {

constexpr Theme dark{.bar = rgb(0x0A0C10),
                     .panel = rgb(0x161920),
                     .raised = rgb(0x232833),
                     .hovered = rgb(0x303746),
                     .border = rgb(0x2B313E),
                     .text = rgb(0xE4E8EF),
                     .dim = rgb(0x939CAE),
                     .faint = rgb(0x5D6677),
                     .accent = rgb(0x55D6A8),
                     .selection = rgb(0xFFFFFF),
                     .error = rgb(0xFF7570),
                     .warning = rgb(0xF3BC52),
                     .note = rgb(0x74B8FF)};

constexpr Theme light{.bar = rgb(0xE2E5EB),
                      .panel = rgb(0xFFFFFF),
                      .raised = rgb(0xEDEFF4),
                      .hovered = rgb(0xDADEE7),
                      .border = rgb(0xD0D5DF),
                      .text = rgb(0x171B23),
                      .dim = rgb(0x555E70),
                      .faint = rgb(0x959DAC),
                      .accent = rgb(0x067A58),
                      .selection = rgb(0x000000),
                      .error = rgb(0xC62828),
                      .warning = rgb(0x9A6200),
                      .note = rgb(0x1663BE)};

const Theme& theme_of(ThemeName name) { return name == ThemeName::light ? light : dark; }

void set_colors(ImGuiStyle& style, const Theme& from) {
  const auto set = [&](Rgba color, std::initializer_list<ImGuiCol> places) {
    for (const ImGuiCol place : places) style.Colors[place] = ImColor(color);
  };
  set(from.text, {ImGuiCol_Text, ImGuiCol_InputTextCursor});
  set(from.dim, {ImGuiCol_TextDisabled, ImGuiCol_ScrollbarGrabActive});
  set(from.bar, {ImGuiCol_MenuBarBg});
  set(from.panel, {ImGuiCol_WindowBg, ImGuiCol_PopupBg, ImGuiCol_Tab});
  set(from.raised, {ImGuiCol_FrameBg, ImGuiCol_Button, ImGuiCol_TableHeaderBg, ImGuiCol_TitleBg,
                    ImGuiCol_TitleBgActive, ImGuiCol_TabSelected});
  set(from.hovered, {ImGuiCol_FrameBgHovered, ImGuiCol_FrameBgActive, ImGuiCol_ButtonHovered,
                     ImGuiCol_ScrollbarGrab, ImGuiCol_TabHovered});
  set(with_alpha(from.hovered, 160), {ImGuiCol_HeaderHovered});
  set(from.border,
      {ImGuiCol_Border, ImGuiCol_Separator, ImGuiCol_TableBorderLight, ImGuiCol_TableBorderStrong});
  set(from.faint, {ImGuiCol_ScrollbarGrabHovered});
  set(from.accent, {ImGuiCol_CheckMark, ImGuiCol_PlotHistogram, ImGuiCol_NavCursor,
                    ImGuiCol_TextLink, ImGuiCol_SeparatorHovered, ImGuiCol_SeparatorActive});
  set(with_alpha(from.accent, 96), {ImGuiCol_SliderGrab, ImGuiCol_SliderGrabActive});
  set(with_alpha(from.accent, 80),
      {ImGuiCol_ButtonActive, ImGuiCol_HeaderActive, ImGuiCol_TextSelectedBg});
  set(with_alpha(from.accent, 44), {ImGuiCol_Header});
  set(with_alpha(from.raised, 110), {ImGuiCol_TableRowBgAlt});
  set(rgba(0, 0, 0, 130), {ImGuiCol_ModalWindowDimBg});
  set(0, {ImGuiCol_ChildBg, ImGuiCol_ScrollbarBg, ImGuiCol_ResizeGrip});
}

void set_plot_style(const Theme& from, const Palette& palette, float scale) {
  ImPlotStyle& style = ImPlot::GetStyle();
  style = {};
  style.PlotPadding = ImVec2(4, 4) * scale;
  style.LabelPadding = ImVec2(4, 3) * scale;
  style.PlotMinSize = ImVec2(60, 40) * scale;
  style.FitPadding = {0, 0.12F};
  style.LineWeight = 1.6F * scale;
  style.MinorAlpha = 0;
  style.Colors[ImPlotCol_FrameBg] = style.Colors[ImPlotCol_PlotBorder] = {0, 0, 0, 0};
  style.Colors[ImPlotCol_AxisTick] = {0, 0, 0, 0};
  style.Colors[ImPlotCol_PlotBg] = ImColor(palette.background);
  style.Colors[ImPlotCol_AxisText] = ImColor(from.dim);
  style.Colors[ImPlotCol_AxisGrid] = ImColor(with_alpha(from.border, 170));
  style.Colormap = ImPlot::GetColormapIndex("categories");
  if (style.Colormap < 0) {
    style.Colormap =
        ImPlot::AddColormap("categories", palette.categories.data(), palette.categories.size());
  }
}

void add_font(const char* name, bool merged) {
  const std::filesystem::path path = asset_path("fonts") / name;
  if (!exists(path)) {
    throw Error(
        ErrorKind::device,
        fmt::format("the font {} is missing; build or install gridscope again", path.string()));
  }
  ImFontConfig config;
  config.MergeMode = merged;
  ImGui::GetIO().Fonts->AddFontFromFileTTF(path.c_str(), body_size, &config);
}

}  // namespace

const Theme& theme() { return theme_of(Ui::current().workspace().theme); }

UseFont::UseFont(Font font, float size) {
  // The typewriter face is drawn smaller within its line than the others.
  ImGui::PushFont(ImGui::GetIO().Fonts->Fonts[int(font)], font == Font::mono ? size + 1 : size);
}

void load_fonts() {
  constexpr const char* mono = "SourceCodePro-Regular.ttf";
  for (const char* name : {"Ubuntu-R.ttf", "Ubuntu-M.ttf"}) {
    add_font(name, false);
    add_font(mono, true);  // for arrows
  }
  add_font(mono, false);
}

void apply_theme(ThemeName name, float scale) {
  ImGuiStyle style;
  style.WindowPadding = {12, 10};
  style.FramePadding = {8, 5};
  style.ItemSpacing = {8, 6};
  style.ItemInnerSpacing = {6, 4};
  style.CellPadding = {5, 3};
  style.ScrollbarSize = 11;
  style.GrabMinSize = 7;
  style.FrameRounding = style.GrabRounding = style.TabRounding = 4;
  style.PopupRounding = style.WindowRounding = style.ScrollbarRounding = 6;
  style.DisabledAlpha = 0.4F;
  style.ScaleAllSizes(scale);
  style.FontSizeBase = body_size;
  style.FontScaleDpi = scale;
  set_colors(style, theme_of(name));
  ImGui::GetStyle() = style;
  set_plot_style(theme_of(name), palette_of(name), scale);
}

}  // namespace gridscope
