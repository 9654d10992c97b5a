// Wavefront OBJ: its `v` and `f` lines. Everything else in it is about looks.
#include <algorithm>

#include "app/files/known_formats.hpp"
#include "app/files/plain_text.hpp"
#include "app/files/polygons.hpp"
#include "gpu/core/progress.hpp"
#include "gpu/core/text.hpp"

namespace gridscope {
namespace {

// A weight or a colour may follow the position.
glm::vec3 read_obj_vertex(std::string_view words, int64_t line) {
  std::vector<double> numbers;
  for (std::string_view word = take_word(words); !word.empty(); word = take_word(words)) {
    const std::optional<double> number = read_real(word);
    if (!number)
      refuse("line {} has {:.40?} where a vertex needs a number with a decimal point", line, word);
    numbers.push_back(*number);
  }
  if (numbers.size() < 3)
    refuse("line {} gives a vertex {} numbers, and it needs 3", line, numbers.size());
  const double weight = numbers.size() == 4 ? numbers[3] : 1;
  return {numbers[0] / weight, numbers[1] / weight, numbers[2] / weight};
}

// A corner is "vertex/texture/normal". Vertices count from 1, or back from the newest.
void read_obj_face(std::string_view words, int64_t line, Polygons& mesh) {
  int32_t& size = mesh.sizes.emplace_back();
  for (std::string_view word = take_word(words); !word.empty(); word = take_word(words), ++size) {
    const auto number = read_whole_number(word.substr(0, word.find('/')));
    if (!number || number->magnitude == 0 ||
        number->magnitude > (number->negative ? mesh.vertices.size() : INT32_MAX)) {
      refuse("line {} has {:.40?} where a face needs the number of a vertex", line, word);
    }
    mesh.corners.push_back(static_cast<int32_t>(
        number->negative ? mesh.vertices.size() - number->magnitude : number->magnitude - 1));
  }
}

// Such a vertex would count when the mesh is fitted into a size.
void drop_unused_vertices(Polygons& mesh) {
  std::vector<int32_t> renamed(mesh.vertices.size(), -1);
  std::vector<glm::vec3> used;
  for (int32_t& corner : mesh.corners) {
    if (corner >= std::ssize(renamed))
      refuse("a face names vertex {}, and there are {}", corner + 1, renamed.size());
    if (renamed[corner] < 0) {
      renamed[corner] = static_cast<int32_t>(used.size());
      used.push_back(mesh.vertices[corner]);
    }
    corner = renamed[corner];
  }
  mesh.vertices = std::move(used);
}

}  // namespace

Polygons polygons_of_obj(std::string_view text) {
  if (text.substr(0, sniffed_bytes).find('\0') != std::string_view::npos)
    refuse("it is not UTF-8 text, as an OBJ is; save it as that");
  text = without_byte_order_mark(text);
  Polygons mesh;
  std::string statement;
  for (int64_t line = 1; !text.empty(); ++line) {
    stop_if_cancelled();
    const std::string_view part = take_line(text);
    statement += trimmed(part.substr(0, part.find('#')));
    if (statement.ends_with('\\')) {
      statement.back() = ' ';
      if (!text.empty()) continue;
    }
    std::string_view words = statement;
    const std::string keyword = lower_case(take_word(words));
    if (keyword == "v") mesh.vertices.push_back(read_obj_vertex(words, line));
    if (keyword == "f") read_obj_face(words, line, mesh);
    statement.clear();
  }
  if (!mesh.sizes.empty()) drop_unused_vertices(mesh);
  return mesh;
}

}  // namespace gridscope
