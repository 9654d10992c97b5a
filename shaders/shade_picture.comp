// Unpacks a picture that CUDA painted, and darkens pixels that lie behind their neighbours.
#version 430 core

layout(local_size_x = 16, local_size_y = 16) in;
layout(binding = 0, rg32ui) uniform readonly uimage2D picture;  // colour, and the bits of depth
layout(binding = 1, rgba8) uniform writeonly image2D shaded;

// Each is used with its opposite, which cancels the slope of a flat surface.
const ivec2 taps[6] =
    ivec2[](ivec2(2, 0), ivec2(0, 2), ivec2(4, 4), ivec2(-4, 4), ivec2(10, 3), ivec2(-3, 10));

float depth_at(ivec2 pixel, float otherwise) {
  float depth = uintBitsToFloat(imageLoad(picture, pixel).y);  // 0 outside the picture too
  return depth > 0.0 ? depth : otherwise;
}

void main() {
  ivec2 pixel = ivec2(gl_GlobalInvocationID.xy);
  ivec2 size = imageSize(picture);
  if (any(greaterThanEqual(pixel, size))) return;
  uvec2 bits = imageLoad(picture, pixel).xy;
  vec3 color = unpackUnorm4x8(bits.x).rgb;
  float depth = uintBitsToFloat(bits.y);

  if (depth > 0.0) {
    float spread = max(1.0, float(size.y) / 800.0);
    float hidden = 0.0;
    for (int i = 0; i < taps.length(); ++i) {
      ivec2 tap = ivec2(vec2(taps[i]) * spread);
      float around = 0.5 * (depth_at(pixel + tap, depth) + depth_at(pixel - tap, depth));
      // How far the pixel lies below its neighbours, in units of its distance from them.
      float hollow = (1.0 - around / depth) * float(size.y) / length(vec2(tap));
      hidden += clamp(0.6 * hollow, 0.0, 1.0);
    }
    color *= 1.0 - 0.55 * hidden / float(taps.length());
  }
  imageStore(shaded, pixel, vec4(color, 1.0));
}
