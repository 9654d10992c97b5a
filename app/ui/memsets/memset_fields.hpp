// A memset's arguments as rows of a form, and what they amount to.
#pragma once

#include "app/workspace/memsets/action.hpp"

namespace gridscope {

const char* label_of(MemsetField field);  // "Element size"

struct FieldEdit {
  MemsetField field;
  std::string text;  // as typed
};

// The fields that its call takes, apart from the value.
std::optional<FieldEdit> memset_rows(const Array& array, const Memset& memset);

// These two need a memset that CUDA accepts.
void draw_effect(const Array& array, const Memset& memset);
void draw_node_parameters(const Array& array, const Memset& memset);

}  // namespace gridscope
