#include "app/files/torch_tensors.hpp"

#include <fmt/ranges.h>

#include <map>
#include <set>

#include "gpu/core/progress.hpp"
#include "gpu/core/text.hpp"

namespace gridscope {
namespace {

using Value = PickledValue;
using ValueKind = PickledValue::Kind;

constexpr std::string_view fp4_dtype = "float4_e2m1fn_x2";

std::string_view last_word(std::string_view dotted) { return dotted.substr(dotted.rfind('.') + 1); }

std::optional<Type> type_of_dtype(std::string_view dtype) {
  if (dtype == fp4_dtype) return Type::vector(Scalar::e4m3);
  if (dtype == "complex32") return Type::vector(Scalar::f16, 2);
  for (const char* start : {"int", "uint", "float", "bfloat", "complex", "bool"}) {
    if (!dtype.starts_with(start)) continue;
    try {
      Type type = Type::parse(dtype);
      // PyTorch's int4 is four bits, and CUDA's four integers.
      if (type.lane_count() == 1 && !dtype.ends_with("t1")) return type;
      return type.is_complex() ? std::optional(type) : std::nullopt;
    } catch (const Error&) {
      return std::nullopt;
    }
  }
  return std::nullopt;
}

const Value& argument(const Value& call, std::size_t position) {
  if (call.arguments == nullptr || position >= call.arguments->items.size()) {
    refuse("its pickle is damaged: {} lacks an argument", call.text);
  }
  return *call.arguments->items[position];
}

int64_t whole_number(const Value& value) {
  if (value.kind != ValueKind::integer || value.number < 0)
    refuse("its pickle has a size that is no whole number");
  return value.number;
}

// Older pickles hold a torch.Size, which is a call with the tuple.
Index whole_numbers_in(const Value& value) {
  Index numbers;
  for (const Value* item : (value.kind == ValueKind::call ? argument(value, 0) : value).items) {
    numbers.push_back(whole_number(*item));
  }
  return numbers;
}

std::string key_text(const Value& key) {
  if (key.kind == ValueKind::integer) return std::to_string(key.number);
  if (key.kind != ValueKind::sequence) return key.text.empty() ? "?" : key.text;
  std::vector<std::string> parts;
  parts.reserve(key.items.size());
  for (const Value* part : key.items)
    parts.push_back(part->kind == ValueKind::sequence ? "?" : key_text(*part));
  return fmt::to_string(fmt::join(parts, "_"));
}

class TensorSearch {
 public:
  TensorSearch(bool is_big_endian, const std::function<ByteSource(const TorchStorage&)>& source_for)
      : is_big_endian_(is_big_endian), source_for_(source_for) {}

  ArrayFile file{.has_members = true};

  void visit(const Value& value, const std::string& path) {
    constexpr std::size_t most_depth = 256;
    constexpr std::size_t longest_path = 1000;
    stop_if_cancelled();
    if (barren_.contains(&value) || !on_the_way_.insert(&value).second) return;
    if (on_the_way_.size() > most_depth || path.size() > longest_path) {
      refuse("it nests over {} deep, or has keys of over {} bytes; save the tensors alone",
             most_depth, longest_path);
    }
    const std::size_t found_before = names_.size();
    if (value.kind != ValueKind::call || !visit_known_call(value, path)) visit_parts(value, path);
    on_the_way_.erase(&value);
    // Whatever is shared is searched again only if it holds a tensor, which then has two names.
    if (names_.size() == found_before) barren_.insert(&value);
  }

 private:
  void visit_parts(const Value& value, const std::string& path) {
    const auto inside = [&](const std::string& key) {
      // Left out, a whole module's tensors are named as in its state_dict.
      if (key == "_modules" || key == "_parameters" || key == "_buffers") return path;
      return path.empty() ? key : path + '.' + key;
    };
    for (std::size_t i = 0; i < value.items.size(); ++i)
      visit(*value.items[i], inside(std::to_string(i)));
    for (const auto& [key, held] : value.entries) visit(*held, inside(key_text(*key)));
    if (value.state != nullptr) visit(*value.state, path);
    if (value.kind != ValueKind::call || value.arguments == nullptr) return;
    // Python 2 made an OrderedDict from a list of pairs. A named tuple's fields are its arguments.
    if (value.text != "collections.OrderedDict") return visit(*value.arguments, path);
    for (const Value* list : value.arguments->items) {
      for (const Value* pair : list->items) {
        if (pair->items.size() == 2) visit(*pair->items[1], inside(key_text(*pair->items[0])));
      }
    }
  }

  bool visit_known_call(const Value& call, const std::string& path) {
    const std::string_view name = last_word(call.text);
    if (call.text.starts_with("numpy.") && (name == "_reconstruct" || name == "_frombuffer")) {
      skip(path, "a NumPy array inside the pickle; make it a tensor, or save it with numpy.save");
      return true;
    }
    if (!call.text.starts_with("torch.") || !name.starts_with("_rebuild_")) return false;
    if (name.starts_with("_rebuild_parameter") ||
        name == "_rebuild_device_tensor_from_cpu_tensor") {
      visit(argument(call, 0), path);
    } else if (name.starts_with("_rebuild_from_type")) {  // a subclass: function, class, arguments
      visit_known_call({.kind = ValueKind::call,
                        .text = plain_function(argument(call, 0)),
                        .arguments = &argument(call, 2)},
                       path);
    } else if (name.starts_with("_rebuild_tensor")) {
      add_tensor(call, path);
    } else {
      skip(path,
           fmt::format("a tensor that is sparse, quantised or without data ({}); save a dense one",
                       name));
    }
    return true;
  }

  // One subclass that claimed to wrap another could lead in a circle.
  static std::string plain_function(const Value& function) {
    return last_word(function.text).starts_with("_rebuild_from_type") ? "torch._rebuild_wrapper"
                                                                      : function.text;
  }

  std::string unused(const std::string& path) {
    constexpr std::size_t most_tensors = 1 << 20;
    if (names_.size() == most_tensors) refuse("it has over {} tensors", format_count(most_tensors));
    std::string name = path;
    while (!names_.insert(name).second) name = fmt::format("{}@{}", path, ++repeats_[path] + 1);
    return name;
  }

  void skip(const std::string& path, std::string reason) {
    file.skipped.push_back({unused(path), std::move(reason)});
  }

  std::shared_ptr<const ByteSource> source_of_storage(const TorchStorage& storage, const Type& type,
                                                      bool is_fp4) {
    const int64_t swapped_bytes = is_big_endian_ ? size_of(type.scalar()) : 1;
    auto& shared = sources_[{storage.key, is_fp4 ? 0 : swapped_bytes}];
    if (shared) return shared;
    ByteSource source = source_for_(storage);
    if (swapped_bytes > 1) {
      if (source.size_bytes % swapped_bytes != 0)
        refuse("storage '{}' ends inside a number", storage.key);
      source = {source.size_bytes, swapped_bytes, [open = source.open, swapped_bytes] {
                  return swapping_byte_order(open(), swapped_bytes);
                }};
    }
    return shared =
               is_fp4 ? widened_from_fp4(source) : std::make_shared<ByteSource>(std::move(source));
  }

  // The arguments are the storage, the offset, the shape and the strides, all counted in elements;
  // two that concern gradients; from version 3 the dtype; and perhaps flags.
  void add_tensor(const Value& call, const std::string& path) {
    const std::optional<TorchStorage> storage = TorchStorage::of(argument(call, 0));
    if (!storage) refuse("its pickle is damaged: tensor '{}' has no storage", path);
    const bool names_dtype = call.text.ends_with("_v3");
    const std::string dtype(names_dtype ? last_word(argument(call, 6).text) : storage->dtype);
    const std::optional<Type> type = type_of_dtype(dtype);
    if (!type) return skip(path, fmt::format("dtype {}, which gridscope cannot show", dtype));
    if (const std::size_t flags = names_dtype ? 7 : 6;
        call.arguments->items.size() > flags && !argument(call, flags).entries.empty()) {
      return skip(
          path,
          "a view that is conjugated or negated lazily; save its resolve_conj().resolve_neg()");
    }
    Index shape = whole_numbers_in(argument(call, 2));
    Index strides = whole_numbers_in(argument(call, 3));
    if (shape.size() > max_rank)
      return skip(path, fmt::format("a tensor of over {} axes", max_rank));
    const bool is_fp4 = dtype == fp4_dtype;
    const int64_t step_bytes = is_fp4 ? 2 : type->size_bytes();
    for (int64_t& stride : strides) stride = checked_multiply(stride, step_bytes, "a stride");
    if (is_fp4) {
      if (!shape.empty() && strides.size() == shape.size() && strides.back() == 2) {
        shape.back() = checked_multiply(shape.back(), 2, "the shape");
        strides.back() = 1;
      } else {
        shape.push_back(2);
        strides.push_back(1);
      }
      file.notes.push_back(fmt::format("{}: {}", path, fp4_note));
    }
    Layout layout =
        Layout::strided(type->size_bytes(), shape, strides,
                        checked_multiply(whole_number(argument(call, 1)), step_bytes, "an offset"));
    if (layout.count() == 0) layout.offset_bytes = 0;
    const auto source = source_of_storage(*storage, *type, is_fp4);
    if (layout.span().end > source->size_bytes) {
      refuse("tensor '{}' ends at byte {} of a storage of {}; save it again", path,
             format_count(layout.span().end), format_count(source->size_bytes));
    }
    file.arrays.push_back({unused(path), *type, layout, source});
  }

  bool is_big_endian_;
  const std::function<ByteSource(const TorchStorage&)>& source_for_;
  std::map<std::pair<std::string, int64_t>, std::shared_ptr<const ByteSource>> sources_;
  std::set<const Value*> on_the_way_;
  std::set<const Value*> barren_;
  std::set<std::string> names_;
  std::map<std::string, int64_t> repeats_;
};

}  // namespace

// Its id is ("storage", class, key, device, count).
std::optional<TorchStorage> TorchStorage::of(const PickledValue& value) {
  static const std::map<std::string_view, std::pair<const char*, int>> classes{
      {"UntypedStorage", {"uint8", 1}},
      {"ByteStorage", {"uint8", 1}},
      {"CharStorage", {"int8", 1}},
      {"BoolStorage", {"bool", 1}},
      {"ShortStorage", {"int16", 2}},
      {"IntStorage", {"int32", 4}},
      {"LongStorage", {"int64", 8}},
      {"HalfStorage", {"float16", 2}},
      {"BFloat16Storage", {"bfloat16", 2}},
      {"FloatStorage", {"float32", 4}},
      {"DoubleStorage", {"float64", 8}},
      {"QInt32Storage", {"qint32", 4}},
      {"ComplexFloatStorage", {"complex64", 8}},
      {"ComplexDoubleStorage", {"complex128", 16}}};
  if (value.kind != ValueKind::persistent) return std::nullopt;
  const std::vector<const Value*>& id = value.arguments->items;
  if (id.size() < 5 || id[0]->text != "storage") return std::nullopt;
  if (id.size() > 5 && !id[5]->items.empty())
    refuse("it has views of storages, from before PyTorch 0.4; load and save it with a later one");
  const auto found = classes.find(last_word(id[1]->text));
  if (found == classes.end())
    return TorchStorage{id[2]->text, 1, whole_number(*id[4]), id[1]->text};
  return TorchStorage{id[2]->text, found->second.second, whole_number(*id[4]), found->second.first};
}

ArrayFile tensors_in(const PickledValue& root, bool is_big_endian,
                     const std::function<ByteSource(const TorchStorage&)>& source_for) {
  TensorSearch search(is_big_endian, source_for);
  search.visit(root, "");
  ArrayFile& file = search.file;
  const auto is_bare = [](const auto& members) {
    return members.size() == 1 && members[0].member.empty();
  };
  file.has_members = !(file.arrays.size() + file.skipped.size() == 1 &&
                       (is_bare(file.arrays) || is_bare(file.skipped)));
  return std::move(file);
}

}  // namespace gridscope
