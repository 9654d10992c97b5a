// Which slice and which bands of an array are shown, and what is chosen when nobody has said.
#pragma once

#include "app/workspace/arrays/array_state.hpp"

namespace gridscope {

// Always valid for the array as it is now. The slice is the one that holds the selection.
Appearance appearance_of(const Workspace& workspace, const Array& array);
bool suits(const Appearance& appearance, const Array& array);

// Whether the last axis holds a pixel's channels, and has no other role.
bool bands_are_channels(const Array& array, const Slicing& slicing);
int band_count(const Array& array, const Slicing& slicing);
std::string band_name(const Workspace& workspace, const Array& array, const Slicing& slicing,
                      int band);
// Those that colour a cell: one, or up to four for RGB.
std::vector<int> shown_bands(const Array& array, const Appearance& appearance);
// Counts from the element of channel 0.
Component component_of_band(const Array& array, const Slicing& slicing, int band);

// What a line plot shows of a slice: the one row that holds `at`.
Slicing line_through(const Slicing& slicing);

// The cells' byte offsets, and their flat indices; of channel 0 where bands are channels.
CellPlane byte_plane(const Array& array, const Slicing& slicing, bool may_fold = true);
CellPlane flat_plane(const Array& array, const Slicing& slicing, bool may_fold = true);

// The index in `array` of an element of `other`: the same array, or one that is compared with it.
std::optional<Index> counterpart(const Workspace& workspace, const Array& array, const Array& other,
                                 int64_t flat);
std::optional<Index> selected_index(const Workspace& workspace, const Array& array);

// Keeps the appearance, and gives its axes and slice to the arrays that are compared with this one.
void set_appearance(Workspace& workspace, const Array& array, const Appearance& appearance);

// Selects the element, and brings it into the views of its array, near enough to read its value.
void reveal_element(Workspace& workspace, const Array& array, int64_t flat);

}  // namespace gridscope
