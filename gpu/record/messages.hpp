// What the injected library tells `gridscope record`. Both are built together, so this may change.
#pragma once

#include <array>
#include <optional>
#include <span>
#include <string>
#include <tuple>
#include <variant>
#include <vector>

#include "gpu/core/thread_runs.hpp"
#include "gpu/record/kernel_lines.hpp"
#include "gpu/record/kernel_traits.hpp"
#include "gpu/record/tiles.hpp"

namespace gridscope::record {

inline constexpr uint32_t protocol_version = 4;

// The environment that `gridscope record` gives the program.
namespace variable {
inline constexpr const char* socket = "GRIDSCOPE_RECORD";
// One library a line, newest first: its level, a space and its path.
inline constexpr const char* sanitizer = "GRIDSCOPE_RECORD_SANITIZER";
inline constexpr const char* no_patch = "GRIDSCOPE_RECORD_NO_PATCH";
inline constexpr const char* kernels = "GRIDSCOPE_RECORD_KERNELS";  // one a line
inline constexpr const char* ask = "GRIDSCOPE_RECORD_ASK";
inline constexpr const char* no_contents = "GRIDSCOPE_RECORD_NO_CONTENTS";
inline constexpr const char* wait_ms = "GRIDSCOPE_RECORD_WAIT_MS";
inline constexpr const char* watch = "GRIDSCOPE_RECORD_WATCH";
inline constexpr const char* watch_offset = "GRIDSCOPE_RECORD_WATCH_OFFSET";
}  // namespace variable

// The only bytes that go the other way: what is wanted of the calls from here on.
enum class Wanted : char {
  nothing = 'n',
  checks = 'c',
  contents = 'y',
  no_more_contents = 'f',  // checks; the one that comes without an Ask
  evidence = 'e'  // checks, and first the bytes that the last call touched, or at the end all
};

struct Hello {
  uint32_t version = protocol_version;
  int64_t process = 0;
  std::string command;
  std::string rank;  // under torchrun, mpirun or srun
  auto fields() { return std::tie(version, process, command, rank); }
};

struct Trouble {
  enum class Kind : uint32_t {
    incomplete,  // something is missing from the capture
    unchecked,   // kernels ran unchecked that the user had not left out
    limit        // a kind of mistake could not have been found; the text is a sentence
  };
  std::string text;
  Kind kind = Kind::incomplete;
  auto fields() { return std::tie(text, kind); }
};

struct Frame {
  std::string file;
  uint64_t offset = 0;  // from where the file is loaded
  auto fields() { return std::tie(file, offset); }
};

struct PythonFrame {
  std::string function;
  std::string file;
  int64_t line = 0;
  auto fields() { return std::tie(function, file, line); }
};

// Stacks are numbered from 1, in the order in which they are sent.
struct Stack {
  std::vector<Frame> frames;  // innermost first
  std::vector<PythonFrame> python;
  std::string module;  // the innermost of PyTorch's that is running, by its path in the model
  auto fields() { return std::tie(frames, python, module); }
};

// The source lines of a kernel and of what it may call. They are numbered from 1, as they are sent.
struct Code {
  std::vector<FunctionLines> functions;
  auto fields() { return std::tie(functions); }
};

enum class MemoryKind : uint32_t { device, pooled, managed, pinned, module, array };

// Pinned host memory and the variables of modules are many, and mostly of no interest. They join
// the capture when the device first uses them.
constexpr bool is_dormant(MemoryKind kind) {
  return kind == MemoryKind::pinned || kind == MemoryKind::module;
}

struct Texels {
  uint32_t format = 0;  // a CUarray_format
  uint32_t lanes = 0;
  std::array<uint64_t, 3> size{};  // x first; 0 past the rank
  uint32_t levels = 0;             // 0 unless mipmapped
  uint32_t layered = 0;            // CUDA's flags for layers and cubes
};

// A CUDA array has no address, so it gets one that no memory has. Its texels count as dense, one
// level after another.
inline constexpr uint64_t first_array_address = uint64_t{1} << 58;

enum class StreamKind : uint64_t { legacy, blocking, non_blocking };

struct Stream {
  uint64_t id = 0;
  uint64_t context = 0;
  StreamKind kind = StreamKind::legacy;
  uint64_t green_context = 0;  // a part of that context; 0 for none

  auto operator<=>(const Stream&) const = default;
};

struct Allocated {
  uint64_t region = 0;  // never recurs, as an address may
  uint64_t address = 0;
  uint64_t size_bytes = 0;
  uint64_t pitch_bytes = 0;
  uint64_t row_bytes = 0;
  MemoryKind kind = MemoryKind::device;
  uint32_t stack = 0;
  Texels texels;
  uint32_t is_mapping = 0;       // of virtual memory, so one array may go on in the next
  std::optional<Stream> stream;  // from whose order on it may be used
};

struct Freed {
  // cudaFree of a pool's memory waits for nothing, and so is as if on a stream of its own.
  static constexpr Stream at_once{.id = ~uint64_t{0}, .kind = StreamKind::non_blocking};

  uint64_t region = 0;
  std::optional<Stream> stream;  // in whose order it goes
  uint32_t stack = 0;
};

// Kernels may use it for a sync of the grid, a library's tables and the like.
struct DriversMemory {
  uint64_t address = 0;
  uint64_t size_bytes = 0;
};

// A framework hands out a part of one of its allocations.
struct BlockTaken {
  uint64_t address = 0;
  uint64_t size_bytes = 0;   // that was asked for, as far as is known
  uint64_t block_bytes = 0;  // with the pool's rounding
  std::optional<Stream> stream;
  uint32_t is_for_graph = 0;  // taken while a graph was being captured
};

struct BlockReturned {
  uint64_t address = 0;
};

// Work has become a node of a graph. These are numbered from 1, as they are sent.
struct Captured {};

struct Ordering {
  enum class Kind : uint64_t {
    record,
    wait,
    // These two are for all the streams of the stream's context.
    context_record,
    context_wait,
    // The host has waited.
    stream_done,
    event_done,
    context_done,
    event_may_be_done,  // a host function after the event has run, and may have told the host
    host_function       // it will run after the event, and may then write the host's memory
  };
  Kind kind = Kind::context_done;
  Stream stream;
  uint64_t event = 0;
  uint64_t stack = 0;  // of a free, which waits without being asked to
};

// A node of the graph that was just launched records an event.
struct NodeRecord {
  Stream stream;
  uint64_t event = 0;
  uint32_t operations = 0;  // of that launch
  // As in Operation.
  std::vector<uint32_t> after;
  std::vector<uint64_t> waits;
  auto fields() { return std::tie(stream, event, operations, after, waits); }
};

struct Box {
  uint64_t address = 0;
  uint64_t width_bytes = 0;
  uint64_t rows = 1;
  uint64_t pitch_bytes = 0;
  uint64_t slices = 1;
  uint64_t slice_pitch_bytes = 0;

  bool empty() const { return width_bytes == 0 || rows == 0 || slices == 0; }
  uint64_t end() const {
    return address + (slices - 1) * slice_pitch_bytes + (rows - 1) * pitch_bytes + width_bytes;
  }
};

struct GraphPlace {
  uint32_t graph = 0;  // instances count from 1; 0 outside a graph
  uint32_t replay = 0;
  uint32_t updates = 0;  // of the instance, so far
  uint32_t node = 0;     // counts the operations of this launch from 0
  uint32_t capture = 0;  // stream captures count from 1; 0 if none made the graph
};

struct Operation {
  // The last four are no calls of the program's: they bring in what changed between calls.
  // Evidence is a catch-up that is kept whatever the budget.
  enum class Kind : uint32_t {
    kernel,
    memset,
    copy,
    host_write,
    outside_write,
    catch_up,
    evidence
  };

  Kind kind = Kind::kernel;
  std::string name;  // a kernel's is mangled
  Stream stream;
  uint32_t stack = 0;
  Box from;
  Box to;
  uint32_t value = 0;
  uint32_t element_bytes = 0;
  uint32_t launch = 0;         // its number in TileReports; 0 if no hook watched it
  uint32_t traits = 0;         // of its code
  uint32_t unseen_traits = 0;  // those of them that the hooks in use do not report
  std::array<uint32_t, 3> grid{};
  std::array<uint32_t, 3> block{};
  std::vector<std::string> arguments;  // the bytes of each
  GraphPlace place;
  std::vector<uint32_t> after;  // the nodes that it depends on
  std::string refusal;          // CUDA's error, if the call failed
  std::vector<uint64_t> waits;  // the CUDA events that a node waits for
  uint64_t serial = 0;          // of a copy whose pinned memory is watched; 0 otherwise
  uint32_t watches_target = 0;  // and not its source
  uint32_t grid_id = 0;
  uint32_t is_conditional = 0;      // in the body of such a node, so it may not have run
  uint32_t may_repeat = 0;          // or have run many times
  uint32_t continues_call = 0;      // a later item of a batch of copies
  uint32_t escapes = 0;             // the capture that its thread was making on another stream
  uint32_t captured = 0;            // for a node, its Captured
  uint32_t code = 0;                // 0 without line information
  uint32_t has_blocks = 0;          // see notes_blocks
  uint32_t copy_number = 0;         // of its summaries; 0 if it has none
  std::vector<std::string> ranges;  // NVTX's that are open, outermost first

  auto fields() {
    return std::tie(kind, name, stream, stack, from, to, value, element_bytes, launch, traits,
                    unseen_traits, grid, block, arguments, place, after, refusal, waits, serial,
                    watches_target, grid_id, is_conditional, may_repeat, continues_call, escapes,
                    captured, code, has_blocks, copy_number, ranges);
  }
};

// The host has changed the memory that is watched for the copy with this serial.
struct BufferChanged {
  uint64_t serial = 0;
  uint64_t is_unknown = 0;  // it may from here on, since the watch has ended
};

struct Shown {
  enum class By : uint32_t {
    program,
    maker,  // the framework has just made it, and it has no name
    finder  // it was found among the framework's objects
  };

  std::string name;
  std::string type;
  uint64_t address = 0;
  std::vector<int64_t> shape;
  std::vector<int64_t> strides_bytes;  // empty for a dense array
  int64_t element_bytes = 0;           // 0 if only the type says
  uint32_t lasting = 0;                // the memory stays this array's until it is freed
  By by = By::program;
  uint32_t stack = 0;
  auto fields() {
    return std::tie(name, type, address, shape, strides_bytes, element_bytes, lasting, by, stack);
  }
};

// The program reads the arrays that it has just shown as NAME.blocks and NAME.nodes as a grid.
struct GridShown {
  std::string name;
  std::string columns;     // of a list of voxels; empty for blocks
  uint64_t cell_bits = 0;  // of a double
  auto fields() { return std::tie(name, columns, cell_bits); }
};

// The fields of a CUDA_RESOURCE_VIEW_DESC that are not the array's own.
struct ViewMade {
  uint32_t format = 0;
  std::array<uint32_t, 2> levels{};  // the first and the last
  std::array<uint32_t, 2> layers{};
};

// Or a surface, which has only a handle, an address and perhaps a level.
struct TextureMade {
  uint64_t handle = 0;
  uint32_t is_surface = 0;
  uint32_t resource = 0;  // a CUresourcetype
  uint64_t address = 0;
  uint64_t size_bytes = 0;   // of linear memory
  uint64_t pitch_bytes = 0;  // of pitched memory
  Texels texels;
  int32_t level = -1;  // where the resource is one level of a mipmapped array
  uint32_t has_view = 0;
  ViewMade view;
  // These are CUDA_TEXTURE_DESC's.
  std::array<uint32_t, 3> address_modes{};
  uint32_t filter = 0;
  uint32_t flags = 0;
  uint32_t mip_filter = 0;
  float lod_bias = 0;
  float min_lod = 0;
  float max_lod = 0;
  std::array<float, 4> border{};
  uint32_t max_anisotropy = 0;
};

struct TextureGone {
  uint64_t handle = 0;
  uint64_t is_surface = 0;
};

// The messages from here to Settled tell what all the operations since the last Settled did.

struct WitnessedTile {
  uint64_t key = 0;  // as in its report
  TileWitnesses witnesses{};
};

struct HashedSiteSheet {
  uint64_t hash = 0;
  SiteSheet sheet{};
};

struct Tiles {
  std::vector<TileReport> reports;
  std::vector<TileBits> bits;
  std::vector<Summary> summaries;
  std::vector<WitnessedTile> witnesses;
  std::vector<HashedSiteSheet> site_sheets;  // that later messages may refer to as well
  // A loop's launches touch the same bytes again and again. These two count from 1, and are 0 for
  // none: the place that keeps these tiles, and the place whose tiles are to be taken again.
  uint32_t kept_at = 0;
  uint32_t repeats = 0;
  auto fields() {
    return std::tie(reports, bits, summaries, witnesses, site_sheets, kept_at, repeats);
  }
};
inline constexpr uint32_t most_kept_tiles = 32;

// The region may have been written in ways that no hook sees, perhaps with the values that it held.
// All its bytes follow, if contents are wanted.
struct Exposed {
  uint64_t region = 0;
};

// The region may have changed, and there was no way to tell where.
struct Lost {
  uint64_t region = 0;
};

// A region gets all that was written in it, or nothing. For a repeat it may get only what changed,
// which can be no bytes at all.
struct Bytes {
  uint64_t region = 0;
  uint64_t offset_bytes = 0;
  std::span<const std::byte> data;  // points into the message's frame
  auto fields() { return std::tie(region, offset_bytes, data); }
};

// The same, with the data in the ring's next slot.
struct RingBytes {
  uint64_t region = 0;
  uint64_t offset_bytes = 0;
  uint64_t size_bytes = 0;
};

// Who wrote the watched bytes in one launch. The runs have addresses for their offsets.
struct Writers {
  uint32_t launch = 0;
  std::vector<ThreadRun> runs;
  auto fields() { return std::tie(launch, runs); }
};

struct Conflicts {
  std::vector<Conflict> all;
  auto fields() { return std::tie(all); }
};

// Kernels can reach the region without being given it, since its address is in memory.
struct PointedTo {
  uint64_t region = 0;
};

struct Settled {
  uint32_t overflowed = 0;    // the hooks missed some accesses
  uint32_t collected = 1;     // 0 if nothing is known of what the operations did
  std::string fault;          // the device's error
  uint32_t saw_pointers = 0;  // each region that kernels could find an address of has had PointedTo
  uint32_t dropped_blocks = 0;  // see TableCounts
  auto fields() { return std::tie(overflowed, collected, fault, saw_pointers, dropped_blocks); }
};

// The program enters or leaves a stretch whose contents it wants kept.
struct CaptureStretch {
  uint32_t is_open = 0;
};

// Wants a reply.
struct Ask {
  uint32_t is_last = 0;  // the program is ending, or giving up its memory
};

using Message =
    std::variant<Hello, Trouble, Stack, Allocated, Freed, Ordering, Operation, Shown, TextureMade,
                 Tiles, Exposed, Lost, Bytes, Writers, Settled, Ask, RingBytes, NodeRecord,
                 BufferChanged, TextureGone, Conflicts, PointedTo, DriversMemory, Code, BlockTaken,
                 BlockReturned, Captured, CaptureStretch, GridShown>;

// 0 for a format whose texels are not plain lanes.
constexpr uint32_t lane_bytes_of(uint32_t format) {
  if (format == 0x01 || format == 0x08) return 1;
  if (format == 0x02 || format == 0x09 || format == 0x10) return 2;
  return format == 0x03 || format == 0x0a || format == 0x20 ? 4 : 0;
}

}  // namespace gridscope::record
