#include "app/analysis/races.hpp"

#include <algorithm>
#include <ranges>
#include <utility>

#include "gpu/core/text.hpp"

namespace gridscope {

std::string Race::describe(std::string_view earlier_name, std::string_view later_name,
                           std::string_view array) const {
  if (shared.bytes == 1) {
    return fmt::format("{} {}s and {} {}s byte {} of {}", earlier_name, name_of(earlier_mode),
                       later_name, name_of(later->mode), shared.first_byte, array);
  }
  return fmt::format("{} {}s and {} {}s the same {} bytes of {}, from byte {} on", earlier_name,
                     name_of(earlier_mode), later_name, name_of(later->mode), shared.bytes, array,
                     shared.first_byte);
}

void RaceFinder::Pile::add(const Past& past) {
  constexpr std::ptrdiff_t fewest_recent = 32;
  newest = past.event;
  while (!recent_.empty() && surely_contains(past.footprint, recent_.back().footprint))
    recent_.pop_back();
  recent_.push_back(past);
  if (std::ssize(recent_) < 2 * fewest_recent) return;
  unindexed_.insert(unindexed_.end(), recent_.begin(), recent_.begin() + fewest_recent);
  newest_older_ = unindexed_.back().event;
  recent_.erase(recent_.begin(), recent_.begin() + fewest_recent);
  if (unindexed_.size() > 4 * distinct_) drop_repeats();
}

// Of equal footprints only the newest matters. One pass over many costs far less than a look-up for
// each as it comes, which would miss the cache.
void RaceFinder::Pile::drop_repeats() {
  std::vector<const Past*> kept(std::bit_ceil(2 * unindexed_.size()));
  auto first = unindexed_.end();
  for (const Past& past : unindexed_ | std::views::reverse) {
    std::size_t slot = FootprintHash()(past.footprint) & (kept.size() - 1);
    while (kept[slot] != nullptr && kept[slot]->footprint != past.footprint)
      slot = (slot + 1) & (kept.size() - 1);
    if (kept[slot] == nullptr) kept[slot] = &(*--first = past);
  }
  unindexed_.erase(unindexed_.begin(), first);
  distinct_ = unindexed_.size();
}

void RaceFinder::Pile::index_older() {
  drop_repeats();
  distinct_ = 0;
  for (const Past& past : std::exchange(unindexed_, {})) {
    older_.erase_starting_at(past.footprint.offset_bytes, [&](const Past& other) {
      return surely_contains(past.footprint, other.footprint);
    });
    older_.put(past.footprint.span(), footprint_shape(past.footprint), past);
  }
}

std::optional<Race> RaceFinder::Pile::race_with(const Footprint& footprint, EventId finished) {
  std::optional<Race> race;
  const auto consider = [&](const Past& past) {
    if (past.event <= finished || (race && past.event < race->earlier)) return;
    Tally shared = shared_bytes(past.footprint, footprint);
    // Of one event's accesses, the one at the lowest address speaks for all.
    const bool is_better =
        !race || past.event > race->earlier || shared.first_byte < race->shared.first_byte;
    if (shared.bytes > 0 && is_better) race = {.earlier = past.event, .shared = std::move(shared)};
  };
  for (const Past& past : recent_ | std::views::reverse) {
    if (past.event <= finished) break;
    consider(past);
  }
  if (newest_older_ <= (race ? race->earlier - 1 : finished)) return race;
  index_older();
  older_.each_meeting(footprint.span(), consider);
  return race;
}

void RaceFinder::search(Piles& piles, const Access& access, const Footprint& part, AccessMode mode,
                        const EventOrder::Moment& now, std::map<int64_t, Race>& by_stream) const {
  // Among a few streams, each keeps its own races, since each needs its own fix.
  constexpr std::size_t few_streams = 16;
  std::vector<int64_t> spent;
  piles.by_bounds.each_meeting(part.span(), [&](int64_t stream) {
    if (stream == now.stream) return;
    Pile& pile = piles.by_stream.at(stream);
    const EventId finished = now.clock.at(stream);
    if (pile.newest <= finished) {
      // Whatever races with this pile from now on, races with this write too.
      if (piles.by_stream.size() > few_streams && access.writes() && !access.is_atomic &&
          surely_contains(part, footprint_of(pile.bounds))) {
        spent.push_back(stream);
      }
    } else if (std::optional<Race> race = pile.race_with(part, finished)) {
      Race& newest = by_stream[stream];
      if (race->earlier > newest.earlier)
        newest = {race->earlier, mode, &access, std::move(race->shared),
                  race->earlier <= may_be_done_.at(stream)};
    }
  });
  for (const int64_t stream : spent) {
    piles.by_bounds.erase(piles.by_stream.at(stream).bounds, stream);
    piles.by_stream.erase(stream);
  }
}

void RaceFinder::add_part(const Access& access, const Footprint& part,
                          const EventOrder::Moment& now, EventId event,
                          std::map<int64_t, Race>& by_stream) {
  Kinds& kinds = accesses_[access.allocation];
  for (int kind = access.writes() ? 0 : 2; kind < 4; ++kind) {
    if (access.is_atomic && kind % 2 == 1) continue;
    search(kinds.at(kind), access, part, kind < 2 ? AccessMode::read : AccessMode::write, now,
           by_stream);
  }
  Piles& own = kinds.at((access.writes() ? 2 : 0) + (access.is_atomic ? 1 : 0));
  Pile& pile = own.by_stream[now.stream];
  const ByteRange span = part.span();
  const ByteRange bounds = pile.newest == 0 ? span
                                            : ByteRange{std::min(span.begin, pile.bounds.begin),
                                                        std::max(span.end, pile.bounds.end)};
  if (bounds != pile.bounds) {
    own.by_bounds.erase(std::exchange(pile.bounds, bounds), now.stream);
    own.by_bounds.put(bounds, now.stream, now.stream);
  }
  pile.add({part, event});
}

std::vector<Race> RaceFinder::add(const Event& event) {
  if (event.stream == 0) {
    if (order_.empty()) return {};
    order_ = {};
    may_be_done_ = {};
    accesses_ = decltype(accesses_)();
    return {};
  }
  for (const EventId earlier : event.may_follow)
    may_be_done_ = may_be_done_.joined(order_.after(earlier));
  const EventOrder::Moment now = order_.add(event);
  std::vector<Race> races;
  for (const Access& access : event.accesses) {
    if (access.footprint.size_bytes() == 0 || ignored_.contains(access.allocation)) continue;
    std::map<int64_t, Race> by_stream;
    access.each_sure_part(
        [&](const Footprint& part) { add_part(access, part, now, event.id, by_stream); });
    std::ranges::move(by_stream | std::views::values, std::back_inserter(races));
  }
  return races;
}

}  // namespace gridscope
