#include "tests/support/commands/command_test.hpp"

#include "app/analysis/byte_history.hpp"
#include "app/capture/workspace_json.hpp"
#include "app/commands/subject.hpp"

namespace gridscope {

void CommandTest::SetUp() {
  OnEachDevice::SetUp();
  if (IsSkipped() || HasFatalFailure()) return;
  engine_.emplace(take_device());
  interpreter_.emplace(*engine_, display());
}

Json CommandTest::run(const std::string& lines) {
  Json last;
  for (const std::string& line : split(lines, '\n')) {
    if (Json reply = interpreter_->run(line, folder.path()); !reply.is_null())
      last = std::move(reply);
  }
  return last;
}

bool CommandTest::has_bytes_now(const Array& array) {
  const Allocation& allocation = workspace().allocation_of(array);
  const EventId now = workspace().cursor;
  return allocation.owner.empty() && std::max(allocation.made_by->id, array.from - 1) <= now &&
         reused_by(workspace(), array, now) == 0;
}

Json CommandTest::fingerprint() {
  constexpr int64_t most_bytes = 1 << 20;
  Json all{workspace_to_json(workspace()), all_names(workspace()), workspace().present(),
           interpreter_->journal().entries().size()};
  for (const Array& array : workspace().arrays) {
    const Allocation& allocation = workspace().allocation_of(array);
    all.push_back(array_to_json(array));
    if (!has_bytes_now(array)) continue;
    all.push_back(hash_of(engine_->read(array, {0, std::min(allocation.size_bytes, most_bytes)})));
  }
  return all;
}

testing::AssertionResult CommandTest::refused(const std::string& line,
                                              std::initializer_list<std::string_view> parts) {
  const Json before = fingerprint();
  testing::AssertionResult result = refuses([&] { run(line); }, parts);
  if (result && fingerprint() != before) {
    return testing::AssertionFailure() << "it changed " << Json::diff(before, fingerprint());
  }
  return result;
}

Words CommandTest::finding_kinds() {
  Words kinds;
  for (const Finding& finding : all_findings(workspace())) kinds.push_back(finding.kind);
  return kinds;
}

}  // namespace gridscope
