// The arrays of a recording: their names, types and lives. Those of tensors are in
// array_book_tenants.cpp.
#pragma once

#include "app/record/callers.hpp"
#include "app/record/draft.hpp"
#include "app/record/report.hpp"
#include "app/record/sources.hpp"

namespace gridscope::record {

class ArrayBook {
 public:
  ArrayBook(Trace& trace, Report& report, Callers& callers, Sources& sources)
      : trace_(trace), report_(report), callers_(callers), sources_(sources) {}

  // "alloc3", "texture1".
  std::string next_name(std::string_view stem);
  // Once the region has its name and its allocation.
  void add(const Region& region);

  // The region is null if the address is in none, and the tenant if it is in no block. Returns null
  // if the array is left out or was shown before.
  const Array* show(Region* region, const TenantRef& tenant, const Shown& shown);
  // The name that the array got which the program last showed under this one; empty if none.
  std::string last_shown(const std::string& name) { return last_shown_[name]; }
  // Names some bytes of a region, which live as long as the tensor that holds them, if any does.
  std::string add_bytes(Region& region, ByteRange bytes, const std::string& wanted);
  // A name that no array has or will get.
  std::string reserve_name(const std::string& wanted);
  void infer_from_texture(Region& region, const Array& elements);
  // Before an operation is logged: gives arrays to the tensors that it uses, and infers the others.
  void take(const Draft& draft, const Call& call);

  void begin(const TenantRef& tenant, int64_t stream);
  // What a framework says of a tensor, as it makes it or later.
  void describe(Region& region, const TenantRef& tenant, const Shown& shown);
  void end(Tenant& tenant);

 private:
  std::string programs_name(const std::string& wanted);
  std::string automatic_name(const std::string& wanted);
  std::string declare(Region* region, const TenantRef& tenant, const Shown& shown);
  void rename(Region& region, const Array& array);
  void set_type(Region& region, const Type& type, const Index& shape);
  void infer(Region& region, const Draft& draft, const Call& call);

  void enter(const Region& region, const TenantRef& tenant);
  void use(const Region& region, const TenantRef& tenant, const GraphPlace& place);
  void rename(const TenantRef& tenant, Array array);
  void reach_line(const SourcePlace& place);
  static std::string title_at(const SourcePlace& place);

  Trace& trace_;
  Report& report_;
  Callers& callers_;
  Sources& sources_;
  std::map<std::string, int64_t> counts_;  // of the names that are numbered
  std::set<std::string> names_;            // of allocations and textures, and the program's own
  std::map<std::string, std::string> declared_;  // the names that they were given
  std::map<std::string, std::string> last_shown_;
  std::unordered_map<std::string, std::weak_ptr<Tenant>> living_;  // by automatic name
  // The line that the program is at, and the tensors that it has made there.
  SourcePlace line_;
  std::vector<std::pair<const Region*, TenantRef>> made_there_;
};

}  // namespace gridscope::record
