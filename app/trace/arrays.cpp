#include "app/trace/arrays.hpp"

namespace gridscope {

void check_fits(const Array& array, int64_t allocation_bytes) {
  if (array.layout.count() == 0) return;
  const ByteRange span = array.layout.span();
  if (span.begin < 0) {
    refuse("'{}' would start {} bytes before its allocation; raise the offset by as much",
           array.name, format_count(-span.begin));
  }
  if (span.end > allocation_bytes) {
    refuse(
        "'{}' would end at byte {}, {} past its allocation of {} bytes; use a smaller shape, "
        "stride or offset",
        array.name, format_count(span.end), format_count(span.end - allocation_bytes),
        format_count(allocation_bytes));
  }
}

void Arrays::count(const Array& array, int64_t step) {
  while (over_.size() <= array.allocation) over_.push_back(0);
  over_.edit(array.allocation) += step;
  const std::string& name = array.name;
  for (std::size_t dot = name.find('.'); dot != name.npos; dot = name.find('.', dot + 1)) {
    Parent parent{name.substr(0, dot), step};
    if (const Parent* known = parents_.find(parent.name)) parent.members += known->members;
    if (parent.members == 0) {
      parents_.erase(parent.name);
    } else {
      parents_.put(std::move(parent));
    }
  }
}

void Arrays::put(Array array) {
  count(array, 1);
  if (const Array* old = find(array.name)) count(*old, -1);
  Catalog::put(std::move(array));
}

void Arrays::replace(const std::string& name, Array array) {
  count(array, 1);
  count(at(name), -1);
  Catalog::replace(name, std::move(array));
}

void Arrays::erase(const std::string& name) {
  const Array* old = find(name);
  if (old == nullptr) return;
  count(*old, -1);
  erased_.push_back(name);
  Catalog::erase(name);
}

std::vector<std::string> Arrays::take_erased() {
  const SharedList<std::string> erased = std::exchange(erased_, {});
  return {erased.begin(), erased.end()};
}

}  // namespace gridscope
