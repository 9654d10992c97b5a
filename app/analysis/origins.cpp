#include "app/analysis/origins.hpp"

namespace gridscope {

LivingArrays::LivingArrays(const Trace& trace, EventId event) : trace_(trace), event_(event) {
  for (const Array& array : trace.arrays) {
    if (array.from == 0 || trace.is_alive(array, event)) arrays_.emplace(array.allocation, &array);
  }
}

const Array* LivingArrays::holding(AllocationId allocation, ByteRange bytes) const {
  const Array* best = nullptr;
  std::pair<EventId, int64_t> best_rank;
  const auto [first, end] = arrays_.equal_range(allocation);
  for (const Array* array : std::ranges::subrange(first, end) | std::views::values) {
    const ByteRange span = array->layout.span();
    if (bytes.begin < span.begin || bytes.end > span.end) continue;
    // Where a recording has no lives, it has at least when the program named each array.
    std::pair<EventId, int64_t> rank(array->from, -span.size());
    if (const Naming* naming = trace_.recording.naming_near(array->name, event_))
      rank.first = naming->after <= event_ ? std::max(naming->after, array->from) : array->from - 1;
    if (best != nullptr && rank < best_rank) continue;
    best = array;
    best_rank = rank;
  }
  if (best != nullptr || allocation < 1 || allocation > trace_.allocations.size()) return best;
  best = trace_.arrays.find(trace_.allocation(allocation).made_by->name);
  return best != nullptr && best->allocation == allocation ? best : nullptr;
}

std::string place_text(const SourcePlace& place) {
  return place.file.empty() ? "" : fmt::format("{}:{}", place.file, place.line);
}

bool is_users_file(std::string_view path) {
  constexpr std::array parts{"/site-packages/", "/dist-packages/",  "/lib/python3",
                             "/include/c++/",   "/usr/include/",    "-linux/include/",
                             "/torchinductor_", "/tmpxft_",         "/_gridscope_recorded/",
                             "/include/cccl/",  "/include/thrust/", "/include/cub/",
                             "/include/cuda/",  "/include/crt/",    "/sysdeps/"};
  const auto has = [&](std::string_view part) { return path.find(part) != path.npos; };
  return !path.empty() && (!path.starts_with('<') || path == "<string>" || path == "<stdin>") &&
         std::ranges::none_of(parts, has) && !(has("/cuda") && has("/include/cuda_"));
}

bool is_frameworks_scratch(const CallStack& maker, const CallStack& reader) {
  const auto is_tuning = [](const SourcePlace& place) {
    return place.file.ends_with("_inductor/runtime/triton_heuristics.py");
  };
  return !reader.op.empty() && ((maker.op == reader.op && maker.source() == reader.source()) ||
                                std::ranges::any_of(reader.places, is_tuning));
}

SourcePlace source_of(const Trace& trace, EventId event) {
  const CallRef call =
      event >= 1 && event <= trace.present() ? trace.call_of(*trace.event(event)) : nullptr;
  return call ? call->stack->source() : SourcePlace();
}

SourcePlace source_of_write(const Trace& trace, EventId event, AllocationId allocation,
                            int64_t offset_bytes) {
  const CallRef call = trace.call_of(*trace.event(event));
  if (!call) return {};
  SourcePlace store = store_of(*call, allocation, offset_bytes);
  return is_users_file(store.file) ? store : call->stack->source();
}

std::vector<ThreadRun> thread_runs(const Trace& trace, const Event& event,
                                   AllocationId allocation) {
  if (const CallRef call = trace.call_of(event); call && call->launch) {
    for (const Call::Threads& threads : call->launch->threads) {
      if (threads.allocation == allocation) return threads.runs;
    }
  }
  const SharedList<ThreadWrite>& early = trace.recording.thread_writes;
  std::vector<ThreadRun> runs;
  for (int64_t i = count_while(early.size(), [&](int64_t k) { return early[k].event < event.id; });
       i < early.size() && early[i].event == event.id; ++i) {
    const auto [id, written, offset_bytes, size_bytes, block, thread] = early[i];
    if (written == allocation && size_bytes > 0 && block <= UINT32_MAX)
      runs.push_back({offset_bytes, size_bytes, block * most_block_threads + thread_of(thread)});
  }
  return runs;
}

std::optional<int64_t> watched_writer(const Trace& trace, const Event& event,
                                      AllocationId allocation, int64_t offset_bytes) {
  for (const ThreadRun& run : thread_runs(trace, event, allocation)) {
    if (run.offset_bytes <= offset_bytes && offset_bytes < run.end_bytes())
      return run.writer_at(offset_bytes);
  }
  return {};
}

std::string missing_lines(const Call& call) {
  if (call.site == 0 || !call.stack->op.empty()) return "";
  const bool lacks_own = call.stack->own < 0;
  const bool lacks_kernels = call.launch && !call.launch->has_lines && call.is_checked == true &&
                             (lacks_own || call.stack->own == 0);
  if (lacks_own && lacks_kernels) return "For source lines, compile with `nvcc -g -lineinfo`.";
  if (lacks_own) return "For the line of this call, compile with -g.";
  return lacks_kernels ? "For the lines of this kernel's stores, compile it with -lineinfo." : "";
}

std::array<int64_t, 3> coordinates_of(int64_t number, const std::array<int64_t, 3>& sizes) {
  std::array<int64_t, 3> at{};
  for (int axis = 0; axis < 3; ++axis) {
    at.at(axis) = number % std::max<int64_t>(sizes.at(axis), 1);
    number /= std::max<int64_t>(sizes.at(axis), 1);
  }
  return at;
}

void add_origins(Finding& finding, const Trace& trace, const Culprit* culprit) {
  if (trace.recording.program.empty()) return;
  finding.source = source_of(trace, finding.event);
  finding.other_source = source_of(trace, finding.other_event);
  if (culprit == nullptr) return;
  finding.kernel_source = culprit->place;
  const CallRef call = trace.call_of(*trace.event(culprit->event));
  if (!call || !call->launch || culprit->block < 0 || culprit->thread < 0) return;
  finding.block = coordinates_of(culprit->block, call->launch->grid);
  finding.thread = coordinates_of(culprit->thread, call->launch->block);
}

}  // namespace gridscope
