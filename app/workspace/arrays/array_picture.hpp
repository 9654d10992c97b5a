// What drawing an array needs from its data. Each part is worked out once, on first use.
#pragma once

#include "app/workspace/arrays/appearance.hpp"
#include "app/workspace/engine.hpp"
#include "gpu/array/statistics.hpp"

namespace gridscope {

// The bytes of the array that nothing has written by the cursor, or that a recording lacks.
std::vector<Footprint> pieces_with_no_value(const Workspace& workspace, const Array& array);

class ArrayPicture {
 public:
  // The engine keeps those of the few arrays that were asked for last.
  static ArrayPicture& of(Engine& engine, const Array& array);

  const Appearance& appearance() const { return appearance_; }
  // Of the bands that are shown, in all slices, without elements that were never written.
  const ArrayStatistics& statistics() const { return statistics_; }
  const Gaps& gaps() const { return gaps_; }
  const ColorScale& scale() const { return scale_; }
  // Over the range of the data, whatever range the colours have.
  const ColorScale& data_scale() const { return data_scale_; }
  const Histogram& histogram(Engine& engine);

  void paint(Engine& engine, const Viewport& viewport, PictureView picture);
  // For a line plot along the column axis.
  std::vector<Summary> columns(Engine& engine, const Viewport& viewport, int width);

  // The cells of `rect`, which holds no more of them than a screen can label.
  std::vector<CellValues> read_cells(Engine& engine, const CellRect& rect, bool as_line);

 private:
  struct Drawing {
    CellPlane plane;
    bool blank_zeros = false;
    Pyramid pyramid;
  };
  struct Band {
    ArrayView view;
    std::optional<int> lane;
  };

  // While this stays the same, so do the values that are shown.
  struct Version {
    std::shared_ptr<const Event> last_write;  // or the allocation's maker
    uint64_t lent_revision = 0;               // lent memory changes without writes being logged
    Layout layout;
    std::vector<Component> components;  // of the shown bands
    bool by_channel = false;

    bool operator==(const Version&) const = default;
  };

  Version version_in(const Workspace& workspace) const;
  void update(Engine& engine, const Array& array);
  void find_gaps(Engine& engine);
  std::vector<Band> bands() const;
  void choose_scales(const Palette& palette);
  CellSource cells(bool as_line) const;
  Pyramid& pyramid_for(const CellSource& source, Drawing& drawing) const;

  Array array_;
  ArrayView view_;  // as of the last call of `of`
  Appearance appearance_;
  Version version_;
  Buffer gap_table_;
  Gaps gaps_;
  ArrayStatistics statistics_;
  ColorScale scale_;
  ColorScale data_scale_;
  int bins_ = 0;
  std::optional<Histogram> histogram_;
  Drawing picture_;
  Drawing line_;
};

}  // namespace gridscope
