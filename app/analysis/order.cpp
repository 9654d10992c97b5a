#include "app/analysis/order.hpp"

#include <algorithm>

namespace gridscope {
namespace {

constexpr int digit_bits = 3;
constexpr int fan = 1 << digit_bits;

using NodeRef = std::shared_ptr<const VectorClock::Node>;

}  // namespace

// A node of height 0 has the events of `fan` streams, and any other has nodes one lower. A clock
// with few streams has a low root, which stands for the first branch of a higher one.
struct VectorClock::Node {
  int height = 0;
  EventId newest = 0;
  std::array<EventId, fan> events{};
  std::unique_ptr<std::array<NodeRef, fan>> branches;
  // The last node that was found to be nowhere further than this one. After a wait for all streams,
  // each of them joins the same two clocks, and only the first has to compare them.
  mutable std::weak_ptr<const Node> behind;
};

namespace {

int height_of(const NodeRef& node) { return node ? node->height : 0; }

// Of the node, as if it had this height.
NodeRef branch_of(const NodeRef& node, int height, int digit) {
  if (node && node->height == height) return (*node->branches)[digit];
  return digit == 0 ? node : nullptr;
}

NodeRef leaf_of(const std::array<EventId, fan>& events) {
  return std::make_shared<VectorClock::Node>(0, std::ranges::max(events), events);
}

NodeRef node_of(int height, std::array<NodeRef, fan> branches) {
  EventId newest = 0;
  for (const NodeRef& branch : branches) newest = std::max(newest, branch ? branch->newest : 0);
  return std::make_shared<VectorClock::Node>(
      height, newest, std::array<EventId, fan>{},
      std::make_unique<std::array<NodeRef, fan>>(std::move(branches)));
}

bool is_known_behind(const NodeRef& node, const NodeRef& of) {
  return !of->behind.owner_before(node) && !node.owner_before(of->behind);
}

NodeRef combined(const NodeRef& own, const NodeRef& other, bool takes_later) {
  if (own == other) return other;
  if (!own || !other) return takes_later == !own ? other : own;
  if (takes_later && is_known_behind(own, other)) return other;
  if (takes_later && is_known_behind(other, own)) return own;
  const int height = std::max(own->height, other->height);
  if (height == 0) {
    std::array<EventId, fan> events{};
    for (int i = 0; i < fan; ++i) {
      events[i] =
          takes_later == (own->events[i] > other->events[i]) ? own->events[i] : other->events[i];
    }
    if (events == other->events) return other;
    return events == own->events ? own : leaf_of(events);
  }
  std::array<NodeRef, fan> branches;
  bool is_own = true;
  bool is_other = true;
  for (int i = 0; i < fan; ++i) {
    const NodeRef left = branch_of(own, height, i);
    const NodeRef right = branch_of(other, height, i);
    branches[i] = combined(left, right, takes_later);
    is_own = is_own && branches[i] == left;
    is_other = is_other && branches[i] == right;
  }
  if (takes_later && (is_other || is_own))
    (is_other ? other : own)->behind = is_other ? own : other;
  if (is_other) return other;
  return is_own ? own : node_of(height, std::move(branches));
}

NodeRef with_event(const NodeRef& node, int64_t stream, EventId event) {
  int height = height_of(node);
  while (stream >> digit_bits * (height + 1) != 0) ++height;
  if (height == 0) {
    std::array<EventId, fan> events = node ? node->events : std::array<EventId, fan>{};
    events[stream] = event;
    return leaf_of(events);
  }
  std::array<NodeRef, fan> branches;
  for (int i = 0; i < fan; ++i) branches[i] = branch_of(node, height, i);
  const int shift = digit_bits * height;
  branches[stream >> shift] =
      with_event(branches[stream >> shift], stream % (int64_t{1} << shift), event);
  return node_of(height, std::move(branches));
}

bool visit_ahead(const NodeRef& own, const NodeRef& other, int64_t first,
                 const std::function<bool(int64_t, EventId)>& visit) {
  if (!own || own == other) return true;
  const int height = std::max(own->height, height_of(other));
  for (int i = 0; i < fan; ++i) {
    const bool goes_on =
        height > 0
            ? visit_ahead(branch_of(own, height, i), branch_of(other, height, i),
                          first + (int64_t{i} << digit_bits * height), visit)
            : own->events[i] <= (other ? other->events[i] : 0) || visit(first + i, own->events[i]);
    if (!goes_on) return false;
  }
  return true;
}

}  // namespace

EventId VectorClock::at(int64_t stream) const {
  for (const Node* node = root_.get(); node != nullptr;) {
    const int shift = digit_bits * node->height;
    if (stream >> shift >= fan) break;
    if (node->height == 0) return node->events[stream];
    node = (*node->branches)[stream >> shift].get();
    stream %= int64_t{1} << shift;
  }
  return 0;
}

VectorClock VectorClock::with(int64_t stream, EventId event) const {
  VectorClock clock = *this;
  if (at(stream) < event) clock.root_ = with_event(root_, stream, event);
  return clock;
}

VectorClock VectorClock::joined(const VectorClock& other) const {
  VectorClock clock;
  clock.root_ = combined(root_, other.root_, true);
  return clock;
}

VectorClock VectorClock::met(const VectorClock& other) const {
  VectorClock clock;
  clock.root_ = combined(root_, other.root_, false);
  return clock;
}

bool VectorClock::ahead_of(const VectorClock& other,
                           const std::function<bool(int64_t, EventId)>& visit) const {
  return visit_ahead(root_, other.root_, 0, visit);
}

EventId VectorClock::newest() const { return root_ ? root_->newest : 0; }

VectorClock EventOrder::after(EventId event) const {
  const auto next =
      std::ranges::upper_bound(moments_, event, {}, &std::pair<EventId, Moment>::first);
  if (next == moments_.begin()) return {};
  const Moment& moment = std::prev(next)->second;
  return moment.clock.with(moment.stream, event);
}

EventOrder::Moment EventOrder::add(const Event& event) {
  Moment& now = streams_.try_emplace(event.stream, Moment{std::ssize(streams_)}).first->second;
  VectorClock waited;
  if (const auto shared = long_waits_.find(event.waits_as); shared != long_waits_.end())
    waited = shared->second;
  for (const EventId earlier : event.dependencies) waited = waited.joined(after(earlier));
  if (event.dependencies.size() >= least_shared_wait) long_waits_[event.id] = waited;
  now.clock = now.clock.joined(waited);
  if (moments_.empty() || moments_.back().second.stream != now.stream ||
      !moments_.back().second.clock.is_same_object(now.clock)) {
    moments_.emplace_back(event.id, now);
  }
  return now;
}

}  // namespace gridscope
