// A small plot over an array's life: its range after each write, and its selected element.
#pragma once

#include "app/ui/query.hpp"

namespace gridscope {

class RangePlot {
 public:
  void draw(Ui& ui, const Array& array);

  struct Point {
    EventId event = 0;
    double least = 0;  // above `most` where there is no finite value
    double most = 0;
    bool has_nan = false;
  };

 private:
  Query<std::vector<Point>> range_;
  Query<std::vector<Point>> element_;
  bool shows_element_ = false;
};

}  // namespace gridscope
