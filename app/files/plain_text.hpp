// Lines, words and numbers of the text formats, as programs in any language print them.
#pragma once

#include <optional>
#include <string_view>

namespace gridscope {

// Each moves its argument past what it returns. A line may end in LF, CR LF or CR.
std::string_view take_line(std::string_view& rest);
std::string_view take_word(std::string_view& line);  // empty past the last

std::string_view trimmed(std::string_view text);
std::string_view without_byte_order_mark(std::string_view text);

// All of the word as a number: ".5", "+1e-3", "1.0D+02", "0x1.8p1", "1.5f", "-nan(ind)", "1.#INF".
std::optional<double> read_real(std::string_view word);

}  // namespace gridscope
