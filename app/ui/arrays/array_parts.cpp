#include "app/ui/arrays/array_parts.hpp"

#include "app/workspace/arrays/file_watch.hpp"

namespace gridscope {
namespace {

// Reloads the files that have changed on disk.
class FileWatcher : public Panel {
 public:
  void draw(Ui& /*ui*/) override {}
  void poll(Ui& ui) override {
    for (const std::string& name : watch_.poll(ui.workspace())) ui.post("reload " + quote(name));
  }

 private:
  FileWatch watch_;
};

}  // namespace

void add_array_parts(Parts& parts) {
  add_array_view(parts);
  add_plot_view(parts);
  add_format_panel(parts);
  add_axes_panel(parts);
  add_values_panel(parts);
  add_hex_panel(parts);
  add_layout_panel(parts);
  add_compare_panel(parts);
  add_raw_dialog(parts);
  parts.add_panel<FileWatcher>("File watcher", Place::nowhere);
}

}  // namespace gridscope
