// Splits a line into words as a shell would, and joins words into a line. Nothing is expanded.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace gridscope {

using Words = std::vector<std::string>;

// Refuses a quote that is not closed. A `#` that starts a word starts a comment.
Words split_words(std::string_view line);

// Text as one word of a command. Every name and path that goes into a line goes through this.
std::string quote(std::string_view text);
std::string join_words(std::span<const std::string> words);

}  // namespace gridscope
