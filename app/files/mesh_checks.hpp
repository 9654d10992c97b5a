// Guards for Assimp, which believes a header's counts and makes up what a mesh file lacks.
#pragma once

#include <string>
#include <string_view>

namespace gridscope {

// The same PLY with its vertices and faces alone, and no blank lines: Assimp reads both other
// elements and blank lines as vertices. Refuses a file that holds less than its header says.
std::string tidy_ply(std::string_view bytes);

// Refuses an STL that is cut short, or of another size than its count of triangles needs.
void check_stl(std::string_view bytes);

}  // namespace gridscope
