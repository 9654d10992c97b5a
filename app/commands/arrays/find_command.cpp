// `find`: the next element that holds a value, or that differs from its reference.
#include "app/commands/arrays/array_commands.hpp"
#include "app/workspace/arrays/array_picture.hpp"
#include "app/workspace/known_part.hpp"
#include "gpu/array/find.hpp"

namespace gridscope {
namespace {

// The part of an array that `find` goes through.
struct Haystack {
  ArrayView view;
  std::vector<Component> components;
  int64_t first_channel = 0;                  // the view may hold only some of an image's channels
  std::optional<ArrayStatistics> statistics;  // if they are known already
};

Haystack shown_part(Engine& engine, const Array& array, const ArrayView& whole) {
  const ArrayPicture& picture = ArrayPicture::of(engine, array);
  const Slicing& slicing = picture.appearance().slicing;
  const std::vector<int> bands = shown_bands(array, picture.appearance());
  Haystack part{.view = whole, .statistics = picture.statistics()};
  if (bands_are_channels(array, slicing)) {
    Layout& layout = part.view.layout;
    part.first_channel = bands.front();
    layout.offset_bytes += part.first_channel * layout.strides_bytes[layout.rank - 1];
    layout.extents[layout.rank - 1] = std::ssize(bands);
    part.components = components_of(array.type);
  } else {
    for (const int band : bands) part.components.push_back(component_of_band(array, slicing, band));
  }
  return part;
}

Scalar scalar_of(const Component& component) {
  return component.magnitude ? Scalar::f64 : component.scalar;
}

// A float stands for the numbers that round to it, but infinity and zero only for themselves.
std::optional<Number> as_typed(Scalar scalar, const std::string& text) {
  if (const auto whole = read_whole_number(text); whole && !is_float(scalar)) {
    return Number::exactly(scalar, (whole->negative ? -1.0L : 1.0L) * whole->magnitude);
  }
  const double typed = Number::parse(Scalar::f64, text).to_double();
  if (std::isinf(typed) && text.find("inf") == std::string::npos) return std::nullopt;
  if (!is_float(scalar) || std::isinf(typed) || typed == 0) return Number::exactly(scalar, typed);
  const Number nearest = Number::nearest(scalar, typed);
  const bool is_near = std::abs(nearest.to_double() - typed) <= std::abs(typed) / 2;
  return is_near ? std::optional(nearest) : std::nullopt;
}

// `in_format` gives what to look for in lanes of one format, or nothing if they cannot hold it.
Search search_in_each_format(const Haystack& haystack,
                             const std::function<std::optional<Number>(Scalar)>& in_format) {
  Search search;
  for (const Component& component : haystack.components) {
    if (std::ranges::count(search.equal_to, scalar_of(component), &Number::scalar) != 0) continue;
    if (const auto number = in_format(scalar_of(component))) search.equal_to.push_back(*number);
  }
  return search;
}

Search search_for(const std::string& what, Engine& engine, const Haystack& haystack) {
  if (what == "nan" || what == "-nan" || what == "inf" || what == "nonfinite") {
    return {.nan = what != "inf", .inf = !what.ends_with("nan")};
  }
  if (what == "nonzero") return {.nonzero = true};
  if (what == "min" || what == "max") {
    const ArrayStatistics all =
        haystack.statistics ? *haystack.statistics
                            : statistics_of(engine.device(), haystack.view, engine.progress());
    if (all.finite == 0) return {};
    const long double extreme = (what == "min" ? all.min : all.max).exact_value();
    return search_in_each_format(haystack,
                                 [&](Scalar scalar) { return Number::exactly(scalar, extreme); });
  }
  if (what.find_first_of("+-.0123456789") != 0) {
    refuse("cannot find '{}': give nan, inf, nonfinite, nonzero, min, max, mismatch or a number",
           what);
  }
  const Search search =
      search_in_each_format(haystack, [&](Scalar scalar) { return as_typed(scalar, what); });
  // Among integers alone, a number that none can hold is a slip, and this refuses it with the
  // range.
  const auto is_whole = [](const Component& component) { return !is_float(component.scalar); };
  if (search.equal_to.empty() && std::ranges::all_of(haystack.components, is_whole)) {
    Number::parse(haystack.components.front().scalar, what);
  }
  return search;
}

// The flat index in the haystack from which a search goes on: just past the selection.
int64_t start_in(const Haystack& haystack, const Workspace& workspace, const Array& array,
                 bool backwards) {
  const std::optional<Index> selected = selected_index(workspace, array);
  if (!selected || array.layout.rank == 0) return backwards ? -1 : 0;
  const int last = array.layout.rank - 1;
  const int64_t kept = haystack.view.layout.extents[last];
  const int64_t channel = selected->back() - haystack.first_channel;
  const int64_t next = backwards ? std::clamp<int64_t>(channel - 1, -1, kept - 1)
                                 : std::clamp<int64_t>(channel + 1, 0, kept);
  return array.layout.flat_of(*selected) / array.layout.extents[last] * kept + next;
}

// `index` may have an axis more or less than the array, where one side has lanes for it.
Json describe_match(Engine& engine, const Array& array, int64_t matches, int64_t unknown_bytes,
                    const std::function<Index()>& index_of_match) {
  Json reply{{"index", nullptr}};
  if (matches != 0) {
    Index index = index_of_match();
    index.resize(array.layout.rank);
    reply = jump_to(engine, array, array.layout.flat_of(index));
  }
  reply["matches"] = matches;
  note_unknown_bytes(reply, unknown_bytes);
  return reply;
}

// It compares the arrays as they are at the cursor: the errors show them as they once were.
Json next_mismatch(Engine& engine, const Array& named, bool backwards) {
  const Comparison comparison = engine.workspace.get<ArrayState>().comparison;
  if (!comparison.involves(named.name)) {
    refuse("'{}' is not being compared; `compare {} REFERENCE` first", named.name,
           quote(named.name));
  }
  const HeldView array = known_part(engine, comparison.array);
  const HeldView reference = known_part(engine, comparison.reference);
  const Layout elements = Layout::dense(1, compared_shape(array.view, reference.view));
  if (named.name == comparison.errors && named.layout.shape() != elements.shape()) {
    refuse("'{}' is of an earlier shape of the arrays; `compare` them again", named.name);
  }
  int64_t start = backwards ? -1 : 0;
  if (std::optional<Index> selected = selected_index(engine.workspace, named)) {
    selected->resize(elements.rank);
    start = elements.flat_of(*selected) + (backwards ? -1 : 1);
  }
  const Found found = find_mismatch(engine.device(), array.view, reference.view,
                                    comparison.tolerance, start, backwards, engine.progress());
  return describe_match(engine, named, found.matches, array.unknown_bytes + reference.unknown_bytes,
                        [&] { return elements.index_of_flat(found.flat); });
}

Json find(Engine& engine, const Arguments& arguments) {
  const Array array = engine.workspace.arrays.at(arguments.text("NAME"));
  const std::string what = lower_case(arguments.text("WHAT"));
  if (what == "mismatch") return next_mismatch(engine, array, arguments.has("--backwards"));
  const HeldView known = known_part(engine, array);
  const Haystack haystack = arguments.has("--shown")
                                ? shown_part(engine, array, known.view)
                                : Haystack{known.view, components_of(array.type)};
  Search search = search_for(what, engine, haystack);
  search.within = haystack.components;
  search.backwards = arguments.has("--backwards");
  search.start = start_in(haystack, engine.workspace, array, search.backwards);
  const Found found = find_element(engine.device(), haystack.view, search, engine.progress());
  return describe_match(engine, array, found.matches, known.unknown_bytes, [&] {
    Index index = haystack.view.layout.index_of_flat(found.flat);
    if (!index.empty()) index.back() += haystack.first_channel;
    return index;
  });
}

}  // namespace

void add_find_command(CommandTable& table) {
  table.add(
      {"find NAME WHAT [--backwards] [--shown]",
       "Jumps to the next element after the selection that holds WHAT: nan, inf, nonfinite, "
       "nonzero, min, max, a number, or after `compare` a mismatch. --shown keeps to the lanes in "
       "the picture, and takes min "
       "and max from its written values. Replies as `jump`, with the count of `matches`; `index` "
       "is null if there are none.",
       Effect::views, find});
}

}  // namespace gridscope
