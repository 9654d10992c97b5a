// Rows of a form for text and numbers. Each shows the value that it is given, and returns a new
// one. A label that starts with "##" is not drawn, and the control has ImGui's next item width.
#pragma once

#include "app/ui/ui.hpp"

namespace gridscope {

// The text, once Enter is pressed or the field is left. Post it as it is, quoted: the command's
// own refusal then explains a mistake.
std::optional<std::string> text_row(std::string_view label, const std::string& value,
                                    std::string_view unit = {}, const char* placeholder = "");

// These return a value in each frame of a drag, for Ui::post_latest. Ctrl and a click types one.
std::optional<int64_t> integer_slider(std::string_view label, int64_t value, int64_t least,
                                      int64_t most, std::string_view unit = {});
enum class SliderScale { linear, logarithmic };
std::optional<double> real_slider(std::string_view label, double value, double least, double most,
                                  std::string_view unit = {},
                                  SliderScale scale = SliderScale::linear);
// Numbers side by side, each dragged by `speed` a pixel or typed after a click.
std::optional<std::vector<double>> reals_row(std::string_view label, std::vector<double> values,
                                             double speed, std::string_view unit = {});

}  // namespace gridscope
