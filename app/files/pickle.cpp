// A pickle is a program for a stack machine. Python's pickletools module lists its instructions.
#include "app/files/pickle.hpp"

#include <cstring>
#include <unordered_map>

#include "gpu/core/progress.hpp"
#include "gpu/core/scalar.hpp"
#include "gpu/core/text.hpp"

namespace gridscope {
namespace {

class PickleMachine {
 public:
  PickleMachine(const std::function<std::string(uint64_t)>& take, std::deque<PickledValue>& values)
      : take_(take), values_(values) {}

  const PickledValue* run() {
    while (true) {
      stop_if_cancelled();
      const auto code = static_cast<unsigned char>(take_(1).front());
      if (code == '.') return pop();
      if (!(literal(code) || container(code) || object(code) || housekeeping(code))) {
        refuse("its pickle has the instruction 0x{:02X}, which torch.save does not write", code);
      }
    }
  }

 private:
  [[noreturn]] static void refuse_damage() { refuse("its pickle is damaged; save it again"); }

  uint64_t little_endian(int size_bytes) {
    uint64_t number = 0;
    std::memcpy(&number, take_(size_bytes).data(), size_bytes);
    return number;
  }

  std::string line() {
    constexpr std::size_t longest = 1024;
    std::string text;
    for (std::string letter = take_(1); letter != "\n"; letter = take_(1)) {
      if (text.size() == longest) refuse_damage();
      text += letter;
    }
    return text;
  }

  bool push(PickledValue value) {
    if (std::ssize(values_) == Pickle::most_values) {
      refuse("its pickle has over {} values; save the tensors alone",
             format_count(Pickle::most_values));
    }
    stack_.push_back(&values_.emplace_back(std::move(value)));
    return true;
  }
  bool push_integer(int64_t number) {
    return push({.kind = PickledValue::Kind::integer, .number = number});
  }
  bool push_text(uint64_t size) {
    return push({.kind = PickledValue::Kind::text, .text = take_(size)});
  }
  bool push_other(uint64_t size) { return take_(size), push({}); }

  bool push_long(uint64_t size) {
    if (size == 0) return push_integer(0);
    if (size > 8) return push_other(size);
    return push_integer(sign_extend(little_endian(static_cast<int>(size)), static_cast<int>(size)));
  }

  PickledValue* top() {
    if (stack_.size() <= (marks_.empty() ? 0 : marks_.back())) refuse_damage();
    return stack_.back();
  }
  PickledValue* pop() {
    PickledValue* value = top();
    stack_.pop_back();
    return value;
  }
  std::vector<const PickledValue*> pop_last(std::size_t count) {
    std::vector<const PickledValue*> values(count);
    while (count > 0) values[--count] = pop();
    return values;
  }
  std::vector<const PickledValue*> pop_to_mark() {
    if (marks_.empty()) refuse_damage();
    std::vector<const PickledValue*> values = pop_last(stack_.size() - marks_.back());
    marks_.pop_back();
    return values;
  }

  bool append(const std::vector<const PickledValue*>& values) {
    top()->items.insert(top()->items.end(), values.begin(), values.end());
    return true;
  }
  bool set_entries(const std::vector<const PickledValue*>& pairs) {
    if (pairs.size() % 2 != 0) refuse_damage();
    for (std::size_t i = 0; i < pairs.size(); i += 2)
      top()->entries.emplace_back(pairs[i], pairs[i + 1]);
    return true;
  }

  bool literal(unsigned char code) {
    switch (code) {
      case 'N':
        return push({});
      case 0x88:
        return push_integer(1);
      case 0x89:
        return push_integer(0);
      case 'K':
        return push_integer(static_cast<int64_t>(little_endian(1)));
      case 'M':
        return push_integer(static_cast<int64_t>(little_endian(2)));
      case 'J':
        return push_long(4);
      case 0x8A:
        return push_long(little_endian(1));
      case 0x8B:
        return push_long(little_endian(4));
      case 'G':
        return push_other(8);
      case 'U':
      case 0x8C:
        return push_text(little_endian(1));
      case 'T':
      case 'X':
        return push_text(little_endian(4));
      case 0x8D:
        return push_text(little_endian(8));
      case 'C':
        return push_other(little_endian(1));
      case 'B':
        return push_other(little_endian(4));
      case 0x8E:
      case 0x96:
        return push_other(little_endian(8));
      default:
        return false;
    }
  }

  bool container(unsigned char code) {
    switch (code) {
      case ')':
      case ']':
      case 0x8F:
        return push({.kind = PickledValue::Kind::sequence});
      case 0x85:
      case 0x86:
      case 0x87:
        return push({.kind = PickledValue::Kind::sequence, .items = pop_last(code - 0x84)});
      case 't':
      case 'l':
      case 0x91:
        return push({.kind = PickledValue::Kind::sequence, .items = pop_to_mark()});
      case 'a':
        return append(pop_last(1));
      case 'e':
      case 0x90:
        return append(pop_to_mark());
      case '}':
        return push({.kind = PickledValue::Kind::dictionary});
      case 's':
        return set_entries(pop_last(2));
      case 'u':
        return set_entries(pop_to_mark());
      default:
        return false;
    }
  }

  bool push_call(const std::vector<const PickledValue*>& parts) {
    constexpr std::size_t longest_name = 256;  // one name may be called any number of times
    const std::string name =
        parts[0]->kind == PickledValue::Kind::global ? parts[0]->text.substr(0, longest_name) : "";
    return push({.kind = PickledValue::Kind::call, .text = name, .arguments = parts[1]});
  }

  bool object(unsigned char code) {
    switch (code) {
      case 'c': {
        const std::string module = line();
        return push({.kind = PickledValue::Kind::global, .text = module + '.' + line()});
      }
      case 0x93: {
        const auto parts = pop_last(2);
        return push({.kind = PickledValue::Kind::global,
                     .text = fmt::format("{:.256}.{:.256}", parts[0]->text, parts[1]->text)});
      }
      case 'R':
      case 0x81:
        return push_call(pop_last(2));
      case 0x92:
        return push_call(pop_last(3));
      case 'b': {
        const PickledValue* state = pop();
        top()->state = state;
        return true;
      }
      case 'Q':
        return push({.kind = PickledValue::Kind::persistent, .arguments = pop()});
      default:
        return false;
    }
  }

  bool recall(uint64_t number) {
    const auto found = memo_.find(number);
    if (found == memo_.end()) refuse_damage();
    stack_.push_back(found->second);
    return true;
  }
  bool remember(uint64_t number) { return memo_[number] = top(), true; }

  bool housekeeping(unsigned char code) {
    switch (code) {
      case 0x80:
        return take_(1), true;  // the protocol
      case 0x95:
        return take_(8), true;  // a frame's size
      case '(':
        return marks_.push_back(stack_.size()), true;
      case '0':
        return pop(), true;
      case '1':
        return pop_to_mark(), true;
      case '2':
        return stack_.push_back(top()), true;
      case 'h':
        return recall(little_endian(1));
      case 'j':
        return recall(little_endian(4));
      case 'q':
        return remember(little_endian(1));
      case 'r':
        return remember(little_endian(4));
      case 0x94:
        return remember(memo_.size());
      default:
        return false;
    }
  }

  const std::function<std::string(uint64_t)>& take_;
  std::deque<PickledValue>& values_;
  std::vector<PickledValue*> stack_;
  std::vector<std::size_t> marks_;
  std::unordered_map<uint64_t, PickledValue*> memo_;
};

}  // namespace

Pickle::Pickle(const std::function<std::string(uint64_t)>& take) {
  root_ = PickleMachine(take, values_).run();
}

}  // namespace gridscope
