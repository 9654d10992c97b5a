// A picture that the worker paints on the device, and that the window then shows.
#pragma once

#include "app/ui/query.hpp"
#include "gpu/picture/picture.hpp"

namespace gridscope {

struct ShownPicture;

// The device's side and OpenGL's side of one picture. One job at a time paints it.
class PictureSlot {
 public:
  PictureSlot();
  ~PictureSlot();

  // For the job: it returns the picture, grown to the area's size if need be.
  std::function<PictureView(Device&)> provider(const Area& area) const;
  void take_painted(Ui& ui);
  void draw(const Area& area, const std::string& error) const;

 private:
  std::shared_ptr<Picture> picture_;
  std::unique_ptr<ShownPicture> shown_;
};

// `Notes` is what the job finds out for the overlays: the viewport it painted with, cell values, a
// colour scale. They always belong to the picture on screen, which may be a frame behind the key.
template <class Notes>
class Painted {
 public:
  using Painter = std::function<Notes(Engine&, PictureView)>;

  // Paints again when the key or the area's size changes; see Query for what a job may do. Null
  // until there is a picture, and when the job failed: its error is then drawn instead.
  const Notes* draw(Ui& ui, const Area& area, const std::string& key, Painter painter) {
    if (area.width() < 1 || area.height() < 1) return nullptr;
    collect(ui);
    query_.wanted_key_ = key_of(key, area.width(), area.height(), int(ui.workspace().theme));
    query_.ask(ui, [provide = slot_.provider(area), painter = std::move(painter)](Engine& engine) {
      return painter(engine, provide(engine.device()));
    });
    collect(ui);
    if (query_.result() != nullptr || !query_.error().empty()) slot_.draw(area, query_.error());
    return query_.result();
  }

  bool is_current() const { return query_.is_current(); }

 private:
  void collect(Ui& ui) {
    if (query_.collect() && query_.result() != nullptr) slot_.take_painted(ui);
  }

  Query<Notes> query_;
  PictureSlot slot_;
};

}  // namespace gridscope
