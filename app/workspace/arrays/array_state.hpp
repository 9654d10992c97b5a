// What the workspace remembers about arrays beyond their layout: files, looks and a comparison.
#pragma once

#include "app/files/array_file.hpp"
#include "app/workspace/workspace.hpp"
#include "gpu/array/array_painter.hpp"
#include "gpu/array/diff.hpp"

namespace gridscope {

// How an array came from its file, Array::source, so that it can be read again.
struct Origin {
  static constexpr const char* kind = "array from a file";
  std::string name;    // the array's
  std::string opened;  // what `open` was given as --as; the members of a file share it
  std::string member;
  std::string pitch;  // as --pitch was given; empty for none
  bool raw = false;
  FileReading reading;  // what `open` was told about a file that is no raw dump
  Type type;            // and layout, as they are in the file
  Layout layout;
  std::vector<std::string> channels;  // of an image
  // Unset in a workspace that was loaded: a capture does not follow the files that it came from.
  std::optional<std::filesystem::file_time_type> modified;
};

// A band is a lane of the type, or a position on an axis of channels.
inline constexpr int magnitude_band = -1;

struct Appearance {
  Slicing slicing;
  int band = 0;
  bool rgb = false;  // `band` and the next two are red, green and blue
  Colormap colormap = Colormap::viridis;
  std::optional<std::array<double, 2>> range;  // or from the data
  bool logarithmic = false;
  Reduction reduction = Reduction::outliers;
  bool blank_zeros = false;

  bool operator==(const Appearance&) const = default;
};

struct Comparison {
  std::string array;  // empty while there is none
  std::string reference;
  std::string errors;  // the array that holds them
  Tolerance tolerance;
  ErrorMeasure measure = ErrorMeasure::absolute;

  bool involves(const std::string& name) const {
    return !array.empty() && (name == array || name == reference || name == errors);
  }
};

// What the values of an array stand for, where they are labels.
struct LabelNames {
  std::map<std::string, std::map<int64_t, std::string>> by_array;
};

struct ArrayState {
  Catalog<Origin> origins;
  std::map<std::string, Appearance> appearances;  // those that were changed, by array
  Comparison comparison;
};

}  // namespace gridscope
