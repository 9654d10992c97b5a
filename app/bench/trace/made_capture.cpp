#include "app/bench/trace/made_capture.hpp"

#include "app/trace/recipe.hpp"

namespace gridscope {

MadeCapture::MadeCapture(std::filesystem::path path, int64_t pool_bytes, int64_t tensor_bytes)
    : path_(std::move(path)), spool_(path_, INT64_MAX) {
  constexpr int kinds_of_chunk = 61;
  std::vector<float> values(chunk_bytes / sizeof(float));
  for (int kind = 1; kind <= kinds_of_chunk; ++kind) {
    for (int i = 0; i < std::ssize(values); ++i)
      values[i] = std::sin(1e-4F * static_cast<float>(kind * i));
    chunks_.push_back(spool_.keep(std::array{std::as_bytes(std::span(values))}).front());
  }
  pool_bytes = round_up(pool_bytes, chunk_bytes);
  workspace_.recording.program = "bench";
  const EventRef maker =
      workspace_.append({.kind = EventKind::alloc, .name = "alloc1", .stream = -1});
  workspace_.allocations.push_back({.id = 1, .size_bytes = pool_bytes, .made_by = maker});
  workspace_.arrays.put(
      {"alloc1", 1, Type::vector(Scalar::u8), Layout::dense(1, Index{pool_bytes})});
  workspace_.arrays.put(
      {"tensor", 1, Type::vector(Scalar::f32), Layout::dense(4, Index{tensor_bytes / 256, 64})});
  Array tensor = workspace_.arrays.at("tensor");
  tensor.is_summarised = true;
  workspace_.arrays.put(std::move(tensor));
  workspace_.panes[0].subject = "tensor";
  workspace_.panel = "Timeline";
}

Access MadeCapture::write(const Footprint& where, int64_t variant) {
  Access access{.allocation = 1, .footprint = where, .contents = std::make_shared<Contents>()};
  const ChunkRun run = chunks_of(where);
  for (int64_t number = run.begin; number < run.end; ++number) {
    access.contents->chunks[number] = chunks_[(next_id() + number + variant) % chunks_.size()];
  }
  return access;
}

void MadeCapture::add(Event event) {
  constexpr int64_t most_in_memory = 100'000;
  workspace_.recording.event_count = workspace_.append(std::move(event))->id;
  if (workspace_.events.size_in_memory() < most_in_memory) return;
  const auto archive = spool_.archive(workspace_);
  if (!archive) refuse("{}", spool_.why_full());
  workspace_.leave_to(archive, workspace_.present(), 0);
}

void MadeCapture::save() { spool_.save(workspace_, path_); }

}  // namespace gridscope
