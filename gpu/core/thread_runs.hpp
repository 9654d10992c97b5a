// Which thread wrote each byte, in few numbers: neighbouring bytes mostly have neighbouring
// threads.
#pragma once

#include <cstdint>
#include <vector>

namespace gridscope {

inline constexpr int64_t most_block_threads = 1024;

// Consecutive bytes, as cells that one thread each wrote last. A writer is the number of its block
// times most_block_threads, plus that of its thread, and both count x first.
struct ThreadRun {
  struct Steps {
    int64_t count = 1;
    int64_t step = 0;  // from one writer to the next

    bool operator==(const Steps&) const = default;
  };

  int64_t offset_bytes = 0;
  int64_t cell_bytes = 0;
  int64_t writer = 0;  // of the first cell; it has a block of -1 if that was too large to keep
  Steps cells;         // of a row
  Steps rows;

  int64_t end_bytes() const { return offset_bytes + cell_bytes * cells.count * rows.count; }
  int64_t writer_at(int64_t byte) const {
    const int64_t cell = (byte - offset_bytes) / cell_bytes;
    return writer + cell % cells.count * cells.step + cell / cells.count * rows.step;
  }
};

constexpr int64_t block_of(int64_t writer) { return writer < 0 ? -1 : writer / most_block_threads; }
constexpr int64_t thread_of(int64_t writer) { return writer & (most_block_threads - 1); }

// Takes bytes in rising order.
class ThreadRunJoiner {
 public:
  void add(int64_t offset_bytes, int64_t writer) {
    if (cell_.writer == writer && cell_.offset_bytes + cell_.cell_bytes == offset_bytes) {
      ++cell_.cell_bytes;
      return;
    }
    end_cell();
    cell_ = {offset_bytes, 1, writer};
  }

  std::size_t size() const { return runs_.size(); }
  std::vector<ThreadRun> finish() && {
    end_cell();
    end_row();
    return std::move(runs_);
  }

 private:
  // Whether `next` is one more step of `run`, which then takes it in.
  static bool extend(ThreadRun& run, ThreadRun::Steps& steps, const ThreadRun& next) {
    if (run.end_bytes() != next.offset_bytes || run.cell_bytes != next.cell_bytes) return false;
    if (steps.count == 1) steps.step = next.writer - run.writer;
    if (next.writer != run.writer + steps.count * steps.step) return false;
    ++steps.count;
    return true;
  }

  void end_cell() {
    if (cell_.cell_bytes == 0 || extend(row_, row_.cells, cell_)) return;
    end_row();
    row_ = cell_;
  }

  void end_row() {
    if (row_.cell_bytes == 0) return;
    if (runs_.empty() || runs_.back().cells != row_.cells ||
        !extend(runs_.back(), runs_.back().rows, row_))
      runs_.push_back(row_);
  }

  ThreadRun cell_;
  ThreadRun row_;
  std::vector<ThreadRun> runs_;
};

}  // namespace gridscope
