// Makes a texture of the array that is shown, repacking it first where the hardware needs that.
#include "app/ui/textures/shown_texture.hpp"
#include "app/ui/textures/texture_parts.hpp"
#include "gpu/texture/binding.hpp"

namespace gridscope {
namespace {

const Array* focused_array(const Ui& ui) {
  return ui.workspace().arrays.find(ui.focused_pane().subject);
}

// Why the array does not bind; empty if it does.
std::string objection(const Ui& ui, const ArrayView& array, Resource resource) {
  try {
    describe_texture({&array, 1}, resource, {}, 0, ui.device().limits);
    return {};
  } catch (const Error& error) {
    return error.what();
  }
}

bool binds_once_repacked(const Ui& ui, const ArrayView& array, Resource resource) {
  try {
    const TexelGrid grid = TexelGrid::of(array);
    ArrayView packed{.type = nearest_format(grid.type).type()};
    packed.layout = Layout::dense(packed.type.size_bytes(), grid.layout.shape());
    if (packed.layout.rank == 2) {
      int64_t& pitch_bytes = packed.layout.strides_bytes[0];
      pitch_bytes = round_up(pitch_bytes, ui.device().limits.malloc_pitch_multiple_bytes);
    }
    return objection(ui, packed, resource).empty();
  } catch (const Error&) {
    return false;
  }
}

class BindPanel : public Panel {
 public:
  bool applies(const Ui& ui) const override { return focused_array(ui) != nullptr; }

  void draw(Ui& ui) override {
    constexpr std::array summaries{
        "The array's own memory, read by index with tex1Dfetch.",
        "The array's own rows, with filtering and address modes.",
        "A copy in a CUDA array, with filtering and address modes.",
        "A copy with generated levels, each half the size of the one before."};
    const Array& array = *focused_array(ui);
    resource_ = choice_row("Resource", resource_).value_or(resource_);
    hint(summaries.at(static_cast<std::size_t>(resource_)));
    const ArrayView shape = shape_of(resource_ == Resource::linear ? as_pixels(array) : array);
    const std::string refusal = objection(ui, shape, resource_);
    if (refusal.empty()) {
      if (primary_button("Make a texture")) ui.post(lines_for(ui, array, array.name));
      return;
    }
    notice(Severity::warning, refusal);
    if (binds_once_repacked(ui, shape, resource_) && primary_button("Repack and make a texture")) {
      const std::string packed = unused_name(ui.workspace(), array.name + "_packed");
      ui.post(fmt::format("repack {} --of {}\n{}", quote(packed), quote(array.name),
                          lines_for(ui, array, packed)));
    }
  }

 private:
  std::string lines_for(const Ui& ui, const Array& array, const std::string& source) const {
    const std::string name = quote(unused_name(ui.workspace(), array.name + "_texture"));
    return fmt::format("texture {} --of {} --resource {}{}\nshow {} --pane {}", name, quote(source),
                       name_of(resource_),
                       resource_ == Resource::mipmapped ? " --normalized-coords" : "", name,
                       ui.focus() + 1);
  }

  Resource resource_ = Resource::array;
};

}  // namespace

void add_bind_panel(Parts& parts) { parts.add_panel<BindPanel>("As a texture", Place::folded); }

}  // namespace gridscope
