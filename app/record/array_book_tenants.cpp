// The arrays of the tensors in pools.
#include "app/capture/names.hpp"
#include "app/record/array_book.hpp"
#include "app/record/declarations.hpp"
#include "app/record/write_summaries.hpp"

namespace gridscope::record {
namespace {

// "transformer.h.7.mlp.div"
std::string name_from(const CallStack& stack) {
  const std::string op = stack.op.empty() ? "tensor" : stack.op.substr(stack.op.rfind(':') + 1);
  return stack.module.empty() ? op : stack.module + '.' + op;
}

std::string spellable(const std::string& name) {
  constexpr std::size_t most_bytes = 900;
  std::string plain = as_utf8(name.substr(0, most_bytes));
  std::ranges::replace_if(
      plain, [](unsigned char letter) { return letter == ',' || letter < ' '; }, '_');
  return plain.starts_with("--") ? '_' + plain : plain;
}

// Bytes, if gridscope has no such type.
Array array_in(const Region& region, const Tenant& tenant) {
  try {
    if (tenant.tensor) return array_of(region, *tenant.tensor);
  } catch (const Error&) {  // NOLINT(bugprone-empty-catch)
  }
  return {.allocation = region.allocation,
          .layout = Layout::strided(1, Index{tenant.bytes.size()}, Index{1}, tenant.bytes.begin)};
}

}  // namespace

void ArrayBook::begin(const TenantRef& tenant, int64_t stream) {
  tenant->from = trace_.present() + 1;
  tenant->stream_number = stream;
}

// Most tensors get their array when they are first used, since a graph's never are where it is
// made.
void ArrayBook::enter(const Region& region, const TenantRef& tenant) {
  if (!tenant->name.empty() || region.allocation == 0) return;
  Array array = array_in(region, *tenant);
  const auto stack = tenant->maker ? tenant->maker : callers_.stack_of(0);
  array.name = tenant->name =
      automatic_name(tenant->tensor ? spellable(name_from(*stack)) : "block");
  array.title = title_at(stack->source());
  array.is_summarised = is_summed_up(tenant->scalar) && !tenant->is_found;
  array.from = tenant->from;
  array.until = tenant->until;
  array.block_bytes = tenant->is_checked ? tenant->block_end - tenant->bytes.begin : 0;
  array.stream = tenant->stream_number;
  if (tenant->until == 0) living_[array.name] = tenant;
  trace_.arrays.put(std::move(array));
}

// What a graph allocated for itself is dead to the pool, and lives again at each launch.
void ArrayBook::use(const Region& region, const TenantRef& tenant, const GraphPlace& place) {
  const bool is_revived = tenant->until != 0 && region.tenants.is_for_graphs;
  const EventId event = trace_.present() + 1;
  const std::pair replay(place.graph, place.replay);
  if (is_revived && (tenant->name.empty() ||
                     (place.graph != 0 && std::exchange(tenant->replay, replay) != replay))) {
    tenant->replay = replay;
    tenant->name.clear();
    tenant->from = tenant->until = event;
  }
  enter(region, tenant);
  if (!is_revived || tenant->until == event || tenant->name.empty()) return;
  Array array = trace_.arrays.at(tenant->name);
  array.until = tenant->until = event;
  trace_.arrays.put(std::move(array));
}

void ArrayBook::rename(const TenantRef& tenant, Array array) {
  Array changed = trace_.arrays.at(tenant->name);
  changed.is_summarised = changed.is_summarised && array.type == changed.type;
  changed.name = std::move(array.name);
  changed.type = array.type;
  changed.layout = array.layout;
  if (tenant->is_mentioned) report_.rename(tenant->name, changed.name);
  living_.erase(tenant->name);
  if (tenant->until == 0) living_[changed.name] = tenant;
  trace_.arrays.replace(std::exchange(tenant->name, changed.name), changed);
}

// A line that assigns to a variable, and leaves one new tensor alive, has put it there.
void ArrayBook::reach_line(const SourcePlace& place) {
  if (place == line_ || place.file.empty()) return;
  const SourcePlace left = std::exchange(line_, place);
  auto made = std::exchange(made_there_, {});
  std::erase_if(made, [](const auto& one) { return one.second->until != 0; });
  if (made.size() != 1) return;
  const auto& [region, tenant] = made[0];
  const std::string variable = sources_.variable_at(left);
  if (variable.empty() || tenant->named_by != Tenant::NamedBy::maker) return;
  enter(*region, tenant);
  if (tenant->name.empty()) return;
  Array array = trace_.arrays.at(tenant->name);
  array.title = variable;
  trace_.arrays.put(array);
  if (!tenant->maker->module.empty() || variable == tenant->name) return;
  array.name = automatic_name(variable);
  rename(tenant, array);
}

void ArrayBook::describe(Region& region, const TenantRef& tenant, const Shown& shown) {
  Array array;
  try {
    array = array_of(region, shown);
  } catch (const Error&) {
    return;
  }
  const bool is_whole = array.layout.span().begin == tenant->bytes.begin;
  if (is_whole && (shown.by == Shown::By::maker || !tenant->tensor)) {
    if (shown.by == Shown::By::maker) reach_line(callers_.stack_of(shown.stack)->source());
    if (!tenant->tensor && made_there_.size() < 4096) made_there_.emplace_back(&region, tenant);
    tenant->tensor = shown;
    tenant->maker = callers_.stack_of(shown.stack);
    tenant->scalar = common_scalar(array.type);
    array.name = tenant->name;
    if (!array.name.empty() && tenant->named_by == Tenant::NamedBy::maker) rename(tenant, array);
  }
  if (tenant->bytes == region.bytes && array.layout.span() == region.bytes && !region.is_named) {
    array.name = region.name;
    array.title = trace_.arrays.at(region.name).title;
    array.is_summarised = is_summed_up(tenant->scalar);
    trace_.arrays.put(array);
  }
  if (shown.by == Shown::By::maker) return;
  enter(region, tenant);
  const std::string wanted = spellable(shown.name);
  const auto has_it = [&](const std::string& name) {
    return name.substr(0, name.rfind('@')) == wanted;
  };
  if (wanted.empty() || has_it(tenant->name) || std::ranges::any_of(tenant->views, has_it)) return;
  array.name = automatic_name(wanted);
  if (array.layout.span() == tenant->bytes && tenant->named_by == Tenant::NamedBy::maker) {
    tenant->named_by = Tenant::NamedBy::finder;
    return rename(tenant, array);
  }
  array.from = tenant->from;
  tenant->views.push_back(array.name);
  trace_.arrays.put(std::move(array));
}

void ArrayBook::end(Tenant& tenant) {
  if (tenant.until != 0) return;
  tenant.until = std::max<EventId>(trace_.present(), 1);
  tenant.unwritten = Unwritten();
  living_.erase(tenant.name);
  tenant.views.push_back(tenant.name);
  for (const std::string& name : std::exchange(tenant.views, {})) {
    const Array* found = trace_.arrays.find(name);
    if (found == nullptr || found->from != tenant.from) continue;
    Array array = *found;
    array.until = tenant.until;
    trace_.arrays.put(std::move(array));
  }
}

}  // namespace gridscope::record
