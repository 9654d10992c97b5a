// Puts a function of the recorder's in the place of one that loaded libraries import.
#pragma once

#include <string_view>

namespace gridscope::record {

// The address of a symbol in the loaded library of this name, or in one that it needs; or null.
void* loaded_symbol(const char* library, const char* symbol);

// In all the libraries whose file names start like this. Returns whether any imports the symbol.
bool replace_import(std::string_view libraries, std::string_view symbol, void* replacement);

}  // namespace gridscope::record
