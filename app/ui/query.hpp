// A value that the worker works out from the device, while the window goes on drawing.
#pragma once

#include "app/ui/ui.hpp"

namespace gridscope {

// Everything that a result depends on: a revision of the workspace, names, sizes, a camera.
template <class... Parts>
std::string key_of(const Parts&... parts) {
  return fmt::to_string(std::tuple<const Parts&...>(parts...));
}

inline auto format_as(const Viewport& view) {
  return std::array{view.left, view.top, view.cell_width, view.cell_height};
}

// The job runs later and on another thread, so it captures by value and looks names up in
// `engine.workspace`. A result outlives what it was made from, so it holds all that drawing needs.
template <class T>
class Query {
 public:
  // The latest result, which may be for an earlier key; null if there is none, or it failed.
  const T* get(Ui& ui, const std::string& key, std::function<T(Engine&)> job) {
    collect();
    wanted_key_ = key;
    ask(ui, std::move(job));
    collect();
    return result();
  }

  const T* result() const { return result_ ? result_->get() : nullptr; }
  const std::string& error() const { return error_; }  // of the latest job
  bool is_current() const { return !pending_.valid() && asked_key_ == wanted_key_; }

 private:
  template <class>
  friend class Painted;

  // True if a job has just finished.
  bool collect() {
    if (!pending_.valid()) return false;
    if (pending_.wait_for(std::chrono::seconds(0)) != std::future_status::ready) return false;
    error_ = pending_.get();
    result_ = error_.empty() ? std::move(slot_) : nullptr;
    return true;
  }

  void ask(Ui& ui, std::function<T(Engine&)> job) {
    if (pending_.valid() || asked_key_ == wanted_key_) return;
    asked_key_ = wanted_key_;
    slot_ = std::make_shared<std::unique_ptr<T>>();
    pending_ = ui.link().ask([slot = slot_, job = std::move(job)](Engine& engine) {
      *slot = std::make_unique<T>(job(engine));
    });
  }

  std::optional<std::string> asked_key_;
  std::string wanted_key_;
  std::future<std::string> pending_;
  std::shared_ptr<std::unique_ptr<T>> slot_;
  std::shared_ptr<std::unique_ptr<T>> result_;
  std::string error_;
};

}  // namespace gridscope
