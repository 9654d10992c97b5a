// The source lines of a module's instructions, from its DWARF line programs.
//
// libdw cannot do this. It would have to be loaded into the user's program, it does not relocate a
// cubin, and it misreads NVIDIA's opcode for the caller of an inlined function.
#pragma once

#include <map>
#include <set>
#include <string>
#include <tuple>

#include "gpu/record/cubin.hpp"

namespace gridscope::record {

// It holds up to the next row's offset. Of several at one offset, the last is the innermost.
struct LineRow {
  uint32_t offset_bytes = 0;
  uint32_t file = 0;  // its position in `files`
  uint32_t line = 0;
  uint32_t caller = 0;  // if inlined, the row that called it, counting from 1
};

struct FunctionLines {
  uint64_t pc = 0;
  uint64_t size_bytes = 0;
  std::vector<std::string> files;
  std::vector<LineRow> rows;
  auto fields() { return std::tie(pc, size_bytes, files, rows); }
};

class ModuleLines {
 public:
  ModuleLines() = default;
  explicit ModuleLines(const Cubin& cubin) : all_(cubin.section(".debug_line")) {
    if (all_.empty()) return;
    read_starts(cubin, ".rela.debug_line", sizeof(Elf64_Rela));
    read_starts(cubin, ".rel.debug_line", sizeof(Elf64_Rel));
    while (at_ + 10 < all_.size()) read_unit();
    for (const auto& [name, bytes] : cubin.sections) {
      if (constexpr std::string_view start = ".nv.constant0."; name.starts_with(start))
        kernels.emplace(name.substr(start.size()));
    }
    all_ = {};
    starts_.clear();
  }

  std::map<std::string, FunctionLines> functions;  // with no addresses yet
  std::set<std::string> kernels;

 private:
  template <class T>
  T take() {
    at_ += sizeof(T);
    return read_at<T>(all_, at_ - sizeof(T));
  }

  int64_t take_number(bool is_signed = false) {
    uint64_t number = 0;
    for (int shift = 7; shift < 64; shift += 7) {
      const auto byte = take<uint8_t>();
      number |= uint64_t{byte & 0x7FU} << (shift - 7);
      if (byte >= 0x80) continue;
      if (is_signed && byte >= 0x40) number |= ~uint64_t{0} << shift;
      break;
    }
    return static_cast<int64_t>(number);
  }

  std::string take_text() {
    const std::string_view text = text_at(all_, at_);
    at_ += text.size() + 1;
    return std::string(text);
  }

  // Each sequence starts at address 0, with a relocation that names its function.
  void read_starts(const Cubin& cubin, const char* section, uint64_t entry_bytes) {
    const std::string_view entries = cubin.section(section);
    const std::string_view symbols = cubin.section(".symtab");
    const std::string_view names = cubin.section(".strtab");
    for (uint64_t at = 0; at < entries.size(); at += entry_bytes) {
      const auto entry = read_at<Elf64_Rel>(entries, at);
      const auto symbol =
          read_at<Elf64_Sym>(symbols, ELF64_R_SYM(entry.r_info) * sizeof(Elf64_Sym));
      starts_[entry.r_offset] = text_at(names, symbol.st_name);
    }
  }

  std::vector<std::string> read_files() {
    std::vector<std::string> folders{""};
    for (std::string name; !(name = take_text()).empty();) folders.push_back(name + '/');
    std::vector<std::string> files{""};
    for (std::string name; !(name = take_text()).empty(); take_number(), take_number()) {
      const auto folder = static_cast<uint64_t>(take_number());
      files.push_back(folder < folders.size() && name[0] != '/' ? folders[folder] + name : name);
    }
    return files;
  }

  void read_unit() {
    const uint64_t length = take<uint32_t>();
    const uint64_t end = std::min<uint64_t>(at_ + length, all_.size());
    const auto version = take<uint16_t>();
    const uint64_t header_bytes = take<uint32_t>();
    const uint64_t program = at_ + header_bytes;
    if (version >= 2 && version <= 4) {
      step_bytes_ = take<uint8_t>();
      at_ += version == 4 ? 2 : 1;
      line_base_ = take<int8_t>();  // NOLINT(bugprone-signed-char-misuse): it is a number
      line_range_ = std::max<int>(take<uint8_t>(), 1);
      operands_.assign(std::max<int>(take<uint8_t>(), 1), 0);
      for (std::size_t i = 1; i < operands_.size(); ++i) operands_[i] = take<uint8_t>();
      files_ = read_files();
      for (at_ = program; at_ < end;) run(take<uint8_t>());
    }
    at_ = end;
  }

  void add_row() {
    if (function_ == nullptr) return;
    std::vector<std::string>& files = function_->files;
    const std::string& file = files_[row_.file < files_.size() ? row_.file : 0];
    const auto position = static_cast<uint32_t>(std::ranges::find(files, file) - files.begin());
    if (position == files.size()) files.push_back(file);
    function_->rows.push_back({row_.offset_bytes, position, row_.line, row_.caller});
  }

  void run_extended() {
    const uint64_t length = std::min<uint64_t>(take_number(), all_.size());
    const uint64_t end = at_ + length;
    const auto opcode = take<uint8_t>();
    if (opcode == 1) {  // end of a sequence
      row_ = {0, 1, 1, 0};
      function_ = nullptr;
    } else if (opcode == 2 && starts_.contains(at_)) {  // set the address
      function_ = &functions[starts_.at(at_)];
    } else if (opcode == 0x90) {  // NVIDIA's inlined call
      row_.caller = take_number();
    }
    at_ = end;
  }

  void run(uint32_t opcode) {
    const auto first_special = static_cast<uint32_t>(operands_.size());
    if (opcode >= first_special) {
      row_.offset_bytes += (opcode - first_special) / line_range_ * step_bytes_;
      row_.line += line_base_ + (opcode - first_special) % line_range_;
      return add_row();
    }
    switch (opcode) {
      case 0:
        return run_extended();
      case 1:
        return add_row();
      case 2:
        row_.offset_bytes += take_number() * step_bytes_;
        return;
      case 3:
        row_.line += take_number(true);
        return;
      case 4:
        row_.file = take_number();
        return;
      case 8:
        row_.offset_bytes += (255 - first_special) / line_range_ * step_bytes_;
        return;
      case 9:
        row_.offset_bytes += take<uint16_t>();
        return;
      default:
        for (int i = 0; i < operands_[opcode]; ++i) take_number();
    }
  }

  // These are for reading alone.
  std::string_view all_;
  uint64_t at_ = 0;
  std::map<uint64_t, std::string> starts_;
  uint32_t step_bytes_ = 1;
  int line_base_ = 0;
  uint32_t line_range_ = 1;
  std::vector<uint8_t> operands_;  // how many each standard opcode has
  std::vector<std::string> files_;
  LineRow row_{0, 1, 1, 0};
  FunctionLines* function_ = nullptr;
};

}  // namespace gridscope::record
