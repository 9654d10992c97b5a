// Everything that the window says about a texture's probe, worked out once for all who ask.
#pragma once

#include "app/workspace/textures/textures.hpp"
#include "gpu/texture/element_fetch.hpp"
#include "gpu/texture/explanation.hpp"

namespace gridscope {

struct ProbeReport {
  Texture texture;    // as it was then
  Explanation fetch;  // of an element that travels in parts, the first
  // On a linear resource, the element that the probe is on; -1 between and beyond the elements.
  int64_t flat = -1;
  ElementFetch element;
  std::vector<Explanation> parts;  // its first few fetches, unless `fetch` is all there is to it

  std::vector<Number> value() const;
  std::string call() const;     // "tex2D(0.8, 0.5)"
  std::string program() const;  // CUDA source that repeats the fetch
};

ProbeReport report_probe(Engine& engine, const Texture& texture);

}  // namespace gridscope
