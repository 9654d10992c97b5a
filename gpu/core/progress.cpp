#include "gpu/core/progress.hpp"

namespace gridscope {
namespace {

const Interruptible*& innermost_scope() {
  thread_local const Interruptible* scope = nullptr;
  return scope;
}

}  // namespace

void Progress::stop_if_cancelled() const {
  if (!cancelled()) return;
  const Interruptible* scope = innermost_scope();
  if (scope == nullptr || scope->progress_ != nullptr) stop_as_cancelled();
}

Interruptible::Interruptible(const Progress* progress)
    : progress_(progress), outer_(std::exchange(innermost_scope(), this)) {}

Interruptible::~Interruptible() { innermost_scope() = outer_; }

const Progress* Interruptible::watched() {
  return innermost_scope() == nullptr ? nullptr : innermost_scope()->progress_;
}

void stop_as_cancelled() { throw Error(ErrorKind::cancelled, "cancelled"); }

}  // namespace gridscope
