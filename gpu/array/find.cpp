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
    FindKernel::Test& test = tests.emplace_back(FindKernel::Test{component});
    for (const Number& number : search.equal_to) {
      const std::optional<uint64_t> key = component.key_of(number);
      if (key) test = {component, true, number.to_double() == 0, *key};
    }
  }
  const Buffer on_device = device.upload_vector(tests);
  const FindKernel kernel{.allocation = array.allocation,
                          .layout = merge_axes(array.layout),
                          .gaps = array.gaps,
                          .tests = on_device.data<FindKernel::Test>(),
                          .test_count = static_cast<int>(tests.size()),
                          .nan = search.nan,
                          .inf = search.inf,
                          .nonzero = search.nonzero,
                          .course = Course::through(count, search.start, search.backwards)};
  return kernel.course.outcome(reduce(device, divide_up(count, items_per_task), kernel, progress,
                                      {need_of_tasks(array.pager.get(), kernel.layout)}));
}

}  // namespace gridscope
