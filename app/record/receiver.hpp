// Takes one process's messages, in order, and builds its timeline from them.
#pragma once

#include "app/record/timeline.hpp"

namespace gridscope::record {

class Receiver {
 public:
  explicit Receiver(Spool& spool) : spool_(spool), timeline_(spool) {}

  // Refuses a message that makes no sense; what came before it stands.
  void take(Message message);
  // No more will come. Operations that were never settled are logged with unknown effects.
  void finish();

  Timeline& timeline() { return timeline_; }
  const Hello& hello() const { return hello_; }

 private:
  // See Tiles::kept_at.
  struct KeptTiles {
    Tiles tiles;
    int64_t revision = -1;  // of the memory, when `draft` was worked out
    Draft draft;
  };
  // What is known of the operations that are waiting.
  struct Batch {
    std::vector<Message> waiting;
    Tiles tiles;
    KeptTiles* repeated = nullptr;
    std::vector<Region*> exposed;
    std::vector<Region*> lost;
    std::set<Region*> received;
    std::vector<FoundBuffer> vdb_buffers;
    std::vector<Writers> writers;
    std::vector<Conflict> conflicts;
  };
  using Steps = std::vector<std::function<void()>>;

  // Whether the operations that are waiting will surely take all these addresses.
  bool will_keep(const Region& region, uint64_t begin, uint64_t end) const;
  void take_tiles(Tiles tiles);
  void settle(const Settled& settled);
  // These are in receiver_plans.cpp.
  void resolve_accesses(Draft& draft, const Settled& settled);
  void plan(Message& message, const Settled& settled, std::vector<Draft>& drafts, Steps& steps);
  void plan_operation(Operation operation, const Settled& settled, std::vector<Draft>& drafts,
                      Steps& steps);
  // These are in receiver_pools.cpp.
  void plan_block(const BlockTaken& block, Steps& steps);
  void plan_return(uint64_t address, Steps& steps);
  void plan_shown(const Shown& shown, Steps& steps);
  TenantRef add_tenant(Region& region, ByteRange bytes, int64_t block_end, Steps& steps,
                       const std::optional<Stream>& stream = {});
  // Returns the writes that came from outside the batch.
  Draft blame(std::span<Draft> drafts, const Settled& settled, bool overlapped);
  void note_gaps(std::span<const Draft> drafts, const Settled& settled, EventId first);

  Spool& spool_;
  Hello hello_;
  Timeline timeline_;
  Regions regions_;
  Batch batch_;
  int64_t operations_ = 0;
  int64_t captured_ = 0;
  int64_t tenants_ = 0;
  int64_t revision_ = 0;  // changes with the regions and their tenants
  std::array<KeptTiles, most_kept_tiles> kept_tiles_;
};

}  // namespace gridscope::record
