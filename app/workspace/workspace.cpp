#include "app/workspace/workspace.hpp"

#include <algorithm>

#include "app/workspace/history.hpp"

namespace gridscope {

const Event& Workspace::append(Event event) {
  event.id = present() + 1;
  const auto shared = std::make_shared<const Event>(std::move(event));
  events.push_back(shared);
  cursor = shared->id;
  for (int index = 0; index < std::ssize(shared->accesses); ++index) {
    const Access& access = shared->accesses[index];
    allocations.edit(access.allocation - 1)
        .touches.push_back({.event = shared,
                            .index = index,
                            .contents = access.writes() ? std::make_shared<Contents>() : nullptr});
  }
  return *shared;
}

void Workspace::raise(Finding finding) {
  if (std::ranges::find(findings, finding) == findings.end()) {
    findings.push_back(std::move(finding));
  }
}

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

}  // namespace gridscope
