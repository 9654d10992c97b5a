#include "gpu/array/find.hpp"

#include "gpu/array/elements.hpp"

namespace gridscope {

Found find_element(Device& device, const ArrayView& array, const Search& search,
                   Progress& progress) {
  const int64_t count = array.layout.count();
  if (count == 0) return {};
  std::vector<FindKernel::Test> tests;
  for (const Component& component :
       search.within.empty() ? components_of(array.type) : search.within) {
    const auto key = search.equal_to ? component.key_of(*search.equal_to) : std::nullopt;
    tests.push_back({component, key.has_value(), key.value_or(0)});
  }
  const Buffer on_device = device.upload_vector(tests);
  const auto wrapped = [count](int64_t flat) { return (flat % count + count) % count; };
  const FindKernel kernel{.allocation = array.allocation,
                          .layout = merge_axes(array.layout),
                          .tests = on_device.data<FindKernel::Test>(),
                          .test_count = static_cast<int>(tests.size()),
                          .nan = search.nan,
                          .inf = search.inf,
                          .nonzero = search.nonzero,
                          .start = wrapped(search.start),
                          .backwards = search.backwards};
  const auto [distance, matches] =
      reduce(device, divide_up(count, items_per_task), kernel, progress);
  if (matches == 0) return {};
  return {wrapped(kernel.start + (search.backwards ? -distance : distance)), matches};
}

}  // namespace gridscope
