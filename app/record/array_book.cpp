#include "app/record/array_book.hpp"

#include <filesystem>

#include "app/capture/names.hpp"
#include "app/record/declarations.hpp"
#include "app/record/inference.hpp"
#include "app/record/write_summaries.hpp"

namespace gridscope::record {
namespace {

// It has the allocation to itself, but for padding.
bool fills(const Array& array, const Region& region) {
  const ByteRange span = array.layout.span();
  const int64_t slack_bytes = region.made.pitch_bytes - region.made.row_bytes;
  return span.begin == 0 && span.end + slack_bytes >= region.whole().width_bytes;
}

// The shape is that of all the allocation's elements, those in its padding too.
Layout layout_in(const Region& region, int64_t element_bytes, Index shape) {
  const auto pitch_bytes = static_cast<int64_t>(region.made.pitch_bytes);
  if (pitch_bytes == 0)
    return Layout::dense(element_bytes,
                         shape.empty() ? Index{region.bytes.end / element_bytes} : shape);
  if (shape.size() != 3 || shape[2] * element_bytes != pitch_bytes)
    shape = {region.bytes.end / pitch_bytes, 0};
  shape.back() = static_cast<int64_t>(region.made.row_bytes) / element_bytes;
  return Layout::pitched(element_bytes, shape, pitch_bytes);
}

bool is_open_to_inference(const Region& region) {
  return region.allocation != 0 && !region.is_named && !region.is_frameworks &&
         region.tenants.empty() && region.made.kind != MemoryKind::array;
}

}  // namespace

std::string ArrayBook::automatic_name(const std::string& wanted) {
  std::string name = wanted;
  while (names_.contains(name) || trace_.arrays.find(name) != nullptr || name == "grid")
    name = fmt::format("{}@{}", wanted, ++counts_["automatic@" + wanted] + 1);
  return name;
}

// Scripts rely on these, so an array that gridscope named gives way.
std::string ArrayBook::programs_name(const std::string& wanted) {
  std::string name = wanted;
  while (!names_.insert(name).second)
    name = fmt::format("{}@{}", wanted, ++counts_["@" + wanted] + 1);
  if (const Array* other = trace_.arrays.find(name)) {
    Array moved = *other;
    moved.name = automatic_name(name + ".other");
    if (const TenantRef tenant = living_[name].lock(); tenant && tenant->name == name) {
      rename(tenant, moved);
    } else {
      trace_.arrays.replace(name, moved);
      report_.rename(name, moved.name);
    }
  }
  return name;
}

std::string ArrayBook::next_name(std::string_view stem) {
  return programs_name(fmt::format("{}{}", stem, ++counts_[std::string(stem)]));
}

std::string ArrayBook::title_at(const SourcePlace& place) {
  if (place.file.empty()) return "";
  return fmt::format("{}:{}", std::filesystem::path(place.file).filename().string(), place.line);
}

void ArrayBook::add(const Region& region) {
  Array array = array_of(region);
  const SourcePlace place = callers_.stack_of(region.made.stack)->source();
  // What a line of Python assigns is not the memory that a library takes on the way.
  if (!place.file.ends_with(".py")) array.title = sources_.variable_at(place);
  if (array.title.empty()) array.title = region.is_frameworks ? "pool" : title_at(place);
  trace_.arrays.put(std::move(array));
}

void ArrayBook::rename(Region& region, const Array& array) {
  report_.rename(region.name, array.name);
  trace_.arrays.replace(std::exchange(region.name, array.name), array);
  region.is_named = true;
  EventRef& maker = trace_.allocations.edit(region.allocation - 1).made_by;
  Event renamed = *maker;
  renamed.name = array.name;
  maker = std::make_shared<const Event>(std::move(renamed));
  trace_.events.replace(maker->id - 1, maker);
}

const Array* ArrayBook::show(Region* region, const TenantRef& tenant, const Shown& shown) {
  const std::string key =
      fmt::format("{} {} {} {} {} {} {}", region != nullptr ? region->made.region : 0,
                  tenant ? tenant->number : 0, shown.address, shown.shape, shown.strides_bytes,
                  shown.type, shown.name);
  const auto [entry, is_new] = declared_.try_emplace(key);
  if (is_new) entry->second = declare(region, tenant, shown);
  last_shown_[shown.name] = entry->second;
  if (shown.lasting == 0 && !entry->second.empty() && !tenant)
    trace_.recording.namings.push_back({trace_.present(), entry->second});
  return is_new ? trace_.arrays.find(entry->second) : nullptr;
}

std::string ArrayBook::reserve_name(const std::string& wanted) {
  return *names_.insert(automatic_name(wanted)).first;
}

std::string ArrayBook::add_bytes(Region& region, ByteRange bytes, const std::string& wanted) {
  Array array{reserve_name(wanted), region.allocation, Type(),
              Layout::strided(1, Index{bytes.size()}, Index{1}, bytes.begin)};
  if (const TenantRef tenant = region.tenants.find(bytes.begin);
      tenant && !tenant->is_dead && tenant->until == 0) {
    enter(region, tenant);
    array.from = tenant->from;
    tenant->views.push_back(array.name);
  }
  trace_.arrays.put(array);
  return array.name;
}

std::string ArrayBook::declare(Region* region, const TenantRef& tenant, const Shown& shown) {
  try {
    check_spelling(shown.name);
    if (region == nullptr) refuse("{:#x} is not in memory that CUDA allocated", shown.address);
    Array array = array_of(*region, shown);
    if (tenant) enter(*region, tenant);
    const bool is_tenants = tenant && !tenant->name.empty() &&
                            tenant->named_by != Tenant::NamedBy::program &&
                            array.layout.span() == tenant->bytes && !fills(array, *region);
    if (is_tenants && tenant->name == shown.name && names_.insert(shown.name).second) {
      array.name = shown.name;
    } else {
      array.name = programs_name(shown.name);
    }
    if (!region->is_named && fills(array, *region)) {
      rename(*region, array);
      if (region->tenants.empty()) set_type(*region, array.type, {});
    } else if (is_tenants) {
      tenant->named_by = Tenant::NamedBy::program;
      rename(tenant, array);
    } else {
      if (tenant) {
        array.from = tenant->from;
        tenant->views.push_back(array.name);
      } else if (!region->is_named &&
                 std::exchange(region->type_clue, clue::none_wanted) != clue::none_wanted) {
        region->scalar.reset();  // an allocation that holds several arrays has no one type
        add(*region);
      }
      trace_.arrays.put(array);
    }
    return array.name;
  } catch (const Error& error) {
    report_.raise(
        {.kind = "not-shown",
         .message = fmt::format("The array {:?} was left out: {}.", shown.name, error.what()),
         .event = trace_.present()},
        shown.name);
    return "";
  }
}

void ArrayBook::set_type(Region& region, const Type& type, const Index& shape) {
  Array array = trace_.arrays.at(region.name);
  if (!region.is_named) {
    if (region.made.pitch_bytes != 0 && std::cmp_less(region.made.row_bytes, type.size_bytes()))
      return;
    if (static_cast<int64_t>(region.made.pitch_bytes) % type.align_bytes() != 0) return;
    array.type = type;
    array.layout = layout_in(region, type.size_bytes(), shape);
    array.is_inferred = true;
  }
  const bool is_sure = region.is_named || region.type_clue == clue::signature;
  const std::optional<Scalar> scalar = is_sure ? common_scalar(type) : std::nullopt;
  if (std::exchange(region.scalar, scalar) != scalar)
    array.is_summarised = is_summed_up(scalar) && !std::exchange(region.lacks_summaries, true);
  trace_.arrays.put(std::move(array));
  if (!scalar) return;
  for (const Onset& onset : take_untyped(region)) add_onset(trace_.recording, onset);
}

void ArrayBook::infer(Region& region, const Draft& draft, const Call& call) {
  if (!is_open_to_inference(region) || region.type_clue == clue::none_wanted) return;
  Type type = trace_.arrays.at(region.name).type;
  bool has_news = false;
  const auto found = draft.is_kernel() && region.type_clue < clue::signature
                         ? infer_type(draft, call, region, callers_)
                         : std::nullopt;
  if (found && found->clue > region.type_clue) {
    region.type_clue = found->clue;
    type = found->type;
    has_news = true;
  }
  // A copy tells the length of a row in bytes, whatever the type turns out to be.
  if (region.shape_bytes.empty() && (region.type_clue != 0 || !draft.is_kernel())) {
    const int64_t unit_bytes = draft.is_kernel() ? type.size_bytes() : 1;
    region.shape_bytes = infer_shape(draft, call, region, unit_bytes);
    if (!region.shape_bytes.empty()) region.shape_bytes.back() *= unit_bytes;
    has_news = has_news || !region.shape_bytes.empty();
  }
  if (!has_news) return;
  Index shape = region.shape_bytes;
  if (!shape.empty() && shape.back() % type.size_bytes() != 0) shape.clear();
  if (!shape.empty()) shape.back() /= type.size_bytes();
  set_type(region, type, shape);
}

void ArrayBook::infer_from_texture(Region& region, const Array& elements) {
  if (!is_open_to_inference(region) || region.type_clue >= clue::signature) return;
  region.type_clue = clue::signature;
  const bool is_all = elements.layout.is_dense() && elements.layout.span() == region.bytes;
  set_type(region, elements.type, is_all ? elements.layout.shape() : Index());
}

void ArrayBook::take(const Draft& draft, const Call& call) {
  if (draft.operation.place.graph == 0) reach_line(call.stack->source());
  std::set<Region*> plain;
  for (const RegionAccess& one : draft.accesses) {
    if (!one.tenant) plain.insert(one.region);
    if (one.tenant && one.tenant->is_found && one.access.writes()) end(*one.tenant);
    if (one.tenant) use(*one.region, one.tenant, draft.operation.place);
  }
  for (const Pointer& pointer : draft.pointers) {
    if (!pointer.tenant) plain.insert(pointer.region);
  }
  for (const Stray& stray : draft.strays) {
    if (stray.tenant) enter(*stray.region, stray.tenant);
    if (stray.victim_tenant)
      enter(stray.victim != nullptr ? *stray.victim : *stray.region, stray.victim_tenant);
  }
  if (draft.operation.kind > Operation::Kind::copy) return;
  for (Region* region : plain) infer(*region, draft, call);
}

}  // namespace gridscope::record
