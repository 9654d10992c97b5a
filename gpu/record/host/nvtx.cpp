#include "gpu/record/host/nvtx.hpp"

#define NVTX_NO_IMPL
#include <nvtx3/nvToolsExt.h>

#include <algorithm>
#include <filesystem>
#include <map>
#include <mutex>
#include <set>
#include <thread>

namespace gridscope::record {
namespace {

// A program that never closes its ranges must not make every event long.
constexpr std::size_t most_ranges = 32;

struct Pushed {
  nvtxDomainHandle_t domain;
  std::string name;
};

struct Ranges {
  std::mutex mutex;
  std::set<std::string> registered;  // a handle points to one
  std::map<std::thread::id, std::vector<Pushed>> pushed;
  std::map<nvtxRangeId_t, std::string> started;
  nvtxRangeId_t last_id = 0;
};

// The program may still use NVTX while its destructors run.
Ranges& ranges() {
  static auto* const all = new Ranges;
  return *all;
}

std::string name_of(const char* text) { return text != nullptr ? text : ""; }

std::string name_of(const wchar_t* text) {
  try {
    return std::filesystem::path(text != nullptr ? text : L"");
  } catch (const std::exception&) {
    return "?";
  }
}

std::string name_of(const nvtxEventAttributes_t* event) {
  if (event == nullptr) return "";
  if (event->messageType == NVTX_MESSAGE_TYPE_ASCII) return name_of(event->message.ascii);
  if (event->messageType == NVTX_MESSAGE_TYPE_UNICODE) return name_of(event->message.unicode);
  const auto* registered = reinterpret_cast<const std::string*>(event->message.registered);
  return event->messageType == NVTX_MESSAGE_TYPE_REGISTERED && registered != nullptr ? *registered
                                                                                     : "";
}

template <class Text>
const void* make_handle(const Text* text) {
  const std::scoped_lock lock(ranges().mutex);
  return &*ranges().registered.insert(name_of(text)).first;
}

template <class Text>
const void* register_text(nvtxDomainHandle_t /*domain*/, const Text* text) {
  return make_handle(text);
}

// These two return what the program gets when it has no tool.
template <class Text>
int push_in(nvtxDomainHandle_t domain, const Text* text) {
  const std::scoped_lock lock(ranges().mutex);
  ranges().pushed[std::this_thread::get_id()].push_back({domain, name_of(text)});
  return NVTX_NO_PUSH_POP_TRACKING;
}

int pop_in(nvtxDomainHandle_t domain) {
  const std::scoped_lock lock(ranges().mutex);
  std::vector<Pushed>& own = ranges().pushed[std::this_thread::get_id()];
  const auto last = std::ranges::find(own.rbegin(), own.rend(), domain, &Pushed::domain);
  if (last != own.rend()) own.erase(std::prev(last.base()));
  return NVTX_NO_PUSH_POP_TRACKING;
}

template <class Text>
nvtxRangeId_t start_in(nvtxDomainHandle_t /*domain*/, const Text* text) {
  const std::scoped_lock lock(ranges().mutex);
  ranges().started[++ranges().last_id] = name_of(text);
  return ranges().last_id;
}

void end_in(nvtxDomainHandle_t /*domain*/, nvtxRangeId_t id) {
  const std::scoped_lock lock(ranges().mutex);
  ranges().started.erase(id);
}

template <auto Function, class... Parameters>
auto in_default_domain(Parameters... parameters) {
  return Function(nullptr, parameters...);
}

class Table {
 public:
  Table(const NvtxExportTableCallbacks& callbacks, NvtxCallbackModule module) {
    if (callbacks.GetModuleFunctionTable(module, &table_, &size_) == 0) size_ = 0;
  }

  template <class Function>
  void put(unsigned id, Function* function) const {
    if (id < size_ && table_[id] != nullptr)
      *table_[id] = reinterpret_cast<NvtxFunctionPointer>(function);
  }

 private:
  NvtxFunctionTable table_ = nullptr;
  unsigned size_ = 0;
};

void attach(const NvtxExportTableCallbacks& callbacks) {
  using Event = nvtxEventAttributes_t;
  const Table core(callbacks, NVTX_CB_MODULE_CORE);
  core.put(NVTX_CBID_CORE_RangePushA, &in_default_domain<push_in<char>, const char*>);
  core.put(NVTX_CBID_CORE_RangePushW, &in_default_domain<push_in<wchar_t>, const wchar_t*>);
  core.put(NVTX_CBID_CORE_RangePushEx, &in_default_domain<push_in<Event>, const Event*>);
  core.put(NVTX_CBID_CORE_RangePop, +[] { return pop_in(nullptr); });
  core.put(NVTX_CBID_CORE_RangeStartA, &in_default_domain<start_in<char>, const char*>);
  core.put(NVTX_CBID_CORE_RangeStartW, &in_default_domain<start_in<wchar_t>, const wchar_t*>);
  core.put(NVTX_CBID_CORE_RangeStartEx, &in_default_domain<start_in<Event>, const Event*>);
  core.put(NVTX_CBID_CORE_RangeEnd, +[](nvtxRangeId_t id) { end_in(nullptr, id); });
  const Table domains(callbacks, NVTX_CB_MODULE_CORE2);
  domains.put(NVTX_CBID_CORE2_DomainCreateA, &make_handle<char>);
  domains.put(NVTX_CBID_CORE2_DomainCreateW, &make_handle<wchar_t>);
  domains.put(NVTX_CBID_CORE2_DomainRegisterStringA, &register_text<char>);
  domains.put(NVTX_CBID_CORE2_DomainRegisterStringW, &register_text<wchar_t>);
  domains.put(NVTX_CBID_CORE2_DomainRangePushEx, &push_in<Event>);
  domains.put(NVTX_CBID_CORE2_DomainRangePop, &pop_in);
  domains.put(NVTX_CBID_CORE2_DomainRangeStartEx, &start_in<Event>);
  domains.put(NVTX_CBID_CORE2_DomainRangeEnd, &end_in);
}

}  // namespace

std::vector<std::string> open_nvtx_ranges() {
  const std::scoped_lock lock(ranges().mutex);
  std::vector<std::string> names;
  for (const auto& [id, name] : ranges().started) {
    if (names.size() == most_ranges) break;
    names.push_back(name);
  }
  for (const Pushed& range : ranges().pushed[std::this_thread::get_id()]) {
    if (names.size() == 2 * most_ranges) break;
    names.push_back(range.name);
  }
  return names;
}

}  // namespace gridscope::record

// NOLINTNEXTLINE(readability-identifier-naming): NVTX looks for this name
extern "C" __attribute__((visibility("default"))) int InitializeInjectionNvtx2(
    NvtxGetExportTableFunc_t export_table) {
  const auto* callbacks =
      static_cast<const NvtxExportTableCallbacks*>(export_table(NVTX_ETID_CALLBACKS));
  if (callbacks != nullptr) gridscope::record::attach(*callbacks);
  return callbacks != nullptr ? 1 : 0;
}
