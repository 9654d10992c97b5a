// The program's textures and surfaces, and the kernels that are given them.
#include <ranges>

#include "app/analysis/folded_findings.hpp"
#include "app/record/finding_texts.hpp"
#include "app/record/reviewer.hpp"
#include "gpu/texture/effective.hpp"

namespace gridscope::record {
namespace {

// The levels within its clamps, and of each the layers that it sees.
std::vector<Footprint> reach_of(const TextureDescription& texture) {
  if (texture.resource == Resource::pitch2d) {
    return {{texture.offset_bytes, texture.size[0] * texture.format.size_bytes(), texture.size[1],
             texture.pitch_bytes}};
  }
  const Sampler sampler = effective_sampler(texture);
  const ResourceView& view = texture.view;
  const int last = view.first_level + static_cast<int>(std::ceil(sampler.max_lod));
  std::vector<Footprint> reach;
  for (int level = view.first_level + static_cast<int>(sampler.min_lod); level <= last; ++level) {
    const int64_t level_bytes = texture.offset_of_level(level + 1) - texture.offset_of_level(level);
    const int64_t layer_bytes = level_bytes / std::max(texture.layers, 1);
    const Footprint part{texture.offset_of_level(level) + view.first_layer * layer_bytes,
                         view.layers != 0 ? view.layers * layer_bytes : level_bytes};
    if (!reach.empty() && reach.back().span().end == part.offset_bytes) {
      reach.back().width_bytes += part.width_bytes;
    } else {
      reach.push_back(part);
    }
  }
  return reach;
}

}  // namespace

TextureMade Reviewer::cut_to_fit(const Region& region, TextureMade made) {
  if (region.made.kind == MemoryKind::array) return made;
  const auto offset_bytes = static_cast<int64_t>(made.address - region.made.address);
  const int64_t room_bytes = region.whole().width_bytes - offset_bytes;
  Footprint texels{offset_bytes, static_cast<int64_t>(made.size_bytes)};
  if (made.pitch_bytes != 0) {
    const Texels& format = made.texels;
    texels = {offset_bytes,
              static_cast<int64_t>(format.size[0] * format.lanes * lane_bytes_of(format.format)),
              static_cast<int64_t>(format.size[1]), static_cast<int64_t>(made.pitch_bytes)};
  }
  if (texels.size_bytes() != 0 && texels.span().size() > room_bytes) {
    if (region.made.is_mapping == 0) {
      const Finding finding =
          texture_overrun(region, texels, made.pitch_bytes != 0, trace_.present());
      report_.raise(finding, finding.message);
    }
    if (made.pitch_bytes == 0) made.size_bytes = room_bytes;
    if (made.pitch_bytes != 0)
      made.texels.size[1] =
          (room_bytes + texels.pitch_bytes - texels.width_bytes) / texels.pitch_bytes;
  }
  return made;
}

// A kernel may be given a surface in order to fill it, so none of its texels need be written.
void Reviewer::add_texture(Region& region, uint64_t handle, const Texture& texture) {
  const bool is_surface = texture.description.is_surface;
  textures_[{handle, is_surface}] = {
      &region, texture.name, is_surface ? std::vector<Footprint>() : reach_of(texture.description)};
}

void Reviewer::review_textures(const Draft& draft, const Event& event) {
  const Operation& kernel = draft.operation;
  if ((kernel.traits & (trait::textures | trait::surfaces)) == 0) return;
  if (textures_.empty() && last_given_.empty()) return;
  const CallRef call = trace_.call_of(event);
  const Call::Launch& launch = *call->launch;
  bool is_given_one = false;
  for (std::size_t i = 0; i < kernel.arguments.size(); ++i) {
    for (const auto& [at, word] : possible_handles(launch.arguments.at(i), kernel.arguments[i])) {
      if ((kernel.traits & trait::textures) != 0 &&
          review_handle(event, launch.function, {word, false}))
        is_given_one = true;
      if ((kernel.traits & trait::surfaces) != 0)
        review_handle(event, launch.function, {word, true});
    }
  }
  if (!is_given_one && (kernel.traits & trait::textures) != 0 && kernel.traits != trait::undecoded)
    review_unnamed_textures(event);
}

std::optional<Finding> Reviewer::BoundTexture::unwritten_for(const Event& event) const {
  for (const Footprint& part : texels) {
    if (const Tally unwritten = region->unwritten.within(part); unwritten.bytes != 0)
      return unwritten_texture(*region, part, unwritten, event);
  }
  return {};
}

// The kernel has its handle from memory, so only the program's one texture is surely the one.
void Reviewer::review_unnamed_textures(const Event& event) {
  auto all = textures_ | std::views::filter([](const auto& one) { return !one.first.second; }) |
             std::views::values;
  if (all.empty()) return;
  if (std::next(all.begin()) != all.end()) {
    report_.note_limit(
        "A kernel has its textures from memory and not from its arguments, so they were not "
        "checked for unwritten texels.");
  } else if (const auto finding = all.front().unwritten_for(event)) {
    report_.raise(*finding, place_of(trace_, event, finding->subject));
  }
}

// Returns whether the handle is one.
bool Reviewer::review_handle(const Event& event, const std::string& kernel, const Handle& handle) {
  const auto found = textures_.find(handle);
  const std::string name = found != textures_.end() ? found->second.name : "";
  const auto last = last_given_.find({kernel, handle});
  if (name != (last != last_given_.end() ? last->second : "")) {
    last_given_[{kernel, handle}] = name;
    trace_.edit<Textures>().handles.push_back(
        {event.id, kernel, handle.first, handle.second, name});
  }
  if (found == textures_.end()) return false;
  if (const auto finding = found->second.unwritten_for(event))
    report_.raise(*finding, place_of(trace_, event, finding->subject));
  return true;
}

}  // namespace gridscope::record
