// The shaders of the picture for people. Layers and their vertices are described in picture/mesh.h.
// They are also GLSL ES, which takes no int for a float outside a constructor.
// A software renderer must keep up with play, so they avoid pow() and integers where they can.

#ifndef XWORLD_RENDER_PICTURE_SHADERS_H_
#define XWORLD_RENDER_PICTURE_SHADERS_H_

namespace xworld::render::shaders {

inline constexpr char kCommon[] = R"(
uniform vec4 eye;      // w: 1 in rain
uniform vec4 right;    // w: the focal length in half widths
uniform vec4 up;       // w: the focal length in half heights, negative to paint upside down
uniform vec4 forward;
uniform vec4 cover;    // Whole road lies from z = x to z = y. z: its half width
uniform vec4 drift;    // x: the player's z, y: the frame, both modulo a period of the sea; z: sea level

const vec3 kSun = vec3(-0.4729, 0.1245, 0.8722);

float Fourth(float x) { return x * x * (x * x); }

// Two fields that are smooth, from 0 to 1, and repeat every 256.
vec2 Noises(vec2 p) {
  vec2 cell = floor(p), f = p - cell;
  f *= f * (3.0 - 2.0 * f);
  vec4 lines = fract((cell.xxyy + vec4(0, 1, 0, 1)) * (vec4(159, 159, 97, 97) / 256.0));
  lines = lines * (lines * 83.7 + 19.3) + 31.9;
  vec4 corners = fract(lines.xyxy * lines.zzww), others = fract(corners * 37.0);
  vec4 sides = mix(vec4(corners.xy, others.xy), vec4(corners.zw, others.zw), f.y);
  return mix(sides.xz, sides.yw, f.x);
}

float Noise(vec2 p) { return Noises(p).x; }

// Dusk, or an overcast, without the clouds. `rise` goes from 0 at the horizon towards 1.
vec3 Air(vec3 ray, float rise, float overhead) {
  float sunward = Fourth(max(dot(ray, kSun), 0.0)), near = Fourth(sunward);
  vec3 dusk = mix(mix(vec3(0.72, 0.5, 0.56), vec3(1, 0.66, 0.38), sunward), vec3(0.2, 0.3, 0.58), rise);
  dusk = mix(dusk, vec3(0.05, 0.1, 0.3), overhead) + vec3(0.5, 0.3, 0.1) * (Fourth(near) * near * near);
  return mix(dusk, mix(vec3(0.4, 0.44, 0.5), vec3(0.13, 0.15, 0.21), rise), eye.w);
}

vec3 Sky(vec3 ray) {
  float height = max(ray.y, 0.0);
  return Air(ray, 1.0 - Fourth(1.0 / (1.0 + height * (1.35 + 1.1 * height))), smoothstep(0.2, 0.9, height));
}

vec3 Hazed(vec3 colour, vec3 place) {
  vec2 sight = place.xz - eye.xz + vec2(0, 1e-3);
  float square = dot(sight, sight);
  vec3 haze = Air(vec3(sight.x, 0, sight.y) * inversesqrt(square), 0.0, 0.0);
  return mix(haze, colour, exp(-square * mix(1.0 / 384400.0, 1.0 / 160000.0, eye.w)));
}
)";

inline constexpr char kVertex[] = R"(
layout(location = 0) in vec3 in_place;
layout(location = 1) in vec4 in_detail;
layout(location = 2) in vec4 in_colour;
out vec3 place;
centroid out vec4 detail;
out vec4 colour;
void main() {
  place = in_place;
  detail = in_detail;
  colour = in_colour;
  vec3 sight = place - eye.xyz;
  float depth = dot(sight, forward.xyz);
  gl_Position = vec4(dot(sight, right.xyz) * right.w, dot(sight, up.xyz) * up.w, depth - 1.6, depth);
})";

inline constexpr char kBackdropVertex[] = R"(
out vec3 sight;
void main() {
  vec2 corner = vec2(gl_VertexID & 1, gl_VertexID >> 1) * 4.0 - 1.0;
  sight = forward.xyz + right.xyz * corner.x / right.w + up.xyz * corner.y / up.w;
  gl_Position = vec4(corner, 1.0, 1.0);
})";

inline constexpr char kBackdrop[] = R"(
in vec3 sight;
out vec4 pixel;

vec3 Heavens(vec3 ray) {
  vec2 p = ray.xz / (ray.y + 0.12) * vec2(1.1, 2) + 7.0;
  float cloud = 0.55 * Noise(p) + 0.3 * Noise(p * 2.3) + 0.15 * Noise(p * 5.1);
  vec3 lit = mix(mix(vec3(1, 0.62, 0.48), vec3(0.42, 0.33, 0.5), smoothstep(0.02, 0.35, ray.y)), vec3(0.1, 0.11, 0.15), eye.w);
  vec3 sky = Sky(ray) + (1.0 - eye.w) * vec3(1, 0.85, 0.55) * smoothstep(0.9993, 0.9996, dot(ray, kSun));
  return mix(sky, lit, 0.8 * smoothstep(0.5 - 0.2 * eye.w, 0.8, cloud) * smoothstep(0.0, 0.08, ray.y));
}

vec3 Sea(vec3 ray) {
  float reach = max(eye.y - drift.z, 0.3) / max(-ray.y, 1e-4);
  vec2 p = eye.xz + ray.xz * reach + vec2(0.0, drift.x);
  vec2 swell = p / 16.0 + drift.y / 128.0, chop = p / vec2(4, 2) - drift.y / 32.0;
  vec2 slope = (Noises(swell) - 0.5) * 0.26 / (1.0 + reach / 900.0) +
               (Noises(chop) - 0.5) * 0.22 / (1.0 + reach * reach / 40000.0);
  vec3 normal = normalize(vec3(slope.x, 1.0, slope.y)), mirrored = reflect(ray, normal);
  mirrored.y = abs(mirrored.y);
  float grazing = 1.0 - clamp(dot(-ray, normal), 0.0, 1.0), fresnel = 0.05 + 0.85 * Fourth(grazing) * grazing;
  vec3 deep = mix(vec3(0.02, 0.14, 0.26), vec3(0.03, 0.09, 0.12), eye.w) * (1.0 - 2.0 * slope.y);
  vec3 water = mix(deep, Sky(mirrored), fresnel) + (1.0 - eye.w) * vec3(1, 0.7, 0.35) * Fourth(Fourth(Fourth(Fourth(max(dot(mirrored, kSun), 0.0)))));
  return mix(Air(ray, 0.0, 0.0), water, exp(-reach / mix(4000.0, 900.0, eye.w)));
}

void main() {
  // Some software renderers shade what is hidden too.
  vec2 ground = eye.xz - sight.xz * (eye.y / sight.y);
  pixel = vec4(0, 0, 0, 1);
  if (sight.y > 0.0) {
    pixel.rgb = Heavens(normalize(sight));
  } else if (eye.y < 1.0 || abs(ground.x) > cover.z || ground.y < cover.x || ground.y > cover.y) {
    pixel.rgb = Sea(normalize(sight));
  }
})";

inline constexpr char kRoad[] = R"(
in vec3 place;
centroid in vec4 detail;
in vec4 colour;
out vec4 pixel;

// How much of a pixel lies within `half_width` of a line, at `offset` from it.
float Stripe(float offset, float half_width, float blur) {
  return clamp((half_width - abs(offset)) / blur + 0.5, 0.0, min(2.0 * half_width / blur, 1.0));
}

float Crack(float offset, float half_width) { return Stripe(offset, half_width, max(fwidth(offset), 1e-4)); }

void main() {
  vec2 p = detail.xy, grain = p + round(detail.z) * vec2(37, 16);
  vec2 blur = max(fwidth(p), 1e-4);
  vec2 streaks = Noises(grain * vec2(1.3, 0.12));
  float wear = detail.w;
  vec3 surface = colour.rgb * (0.88 + 0.14 * streaks.x + 0.1 * Noise(grain * 5.0) / (1.0 + 30.0 * blur.y));
  float dashes = Stripe(p.x - 8.0 * round(clamp(p.x / 8.0, -1.0, 1.0)), 0.11, blur.x) * Stripe(p.y, 3.5, blur.y);
  surface = mix(surface, vec3(0.85), max(0.8 * dashes, Stripe(abs(p.x) - 14.9, 0.14, blur.x)));
  surface = mix(surface, mix(vec3(0.8, 0.16, 0.1), vec3(0.9), Stripe(p.y, 4.0, blur.y)), Stripe(abs(p.x) - 16.0, 0.65, blur.x));
  surface *= 1.0 - 0.5 * Stripe(abs(p.y) - 8.0, 0.1, blur.y);

  // Cracks follow contours of noise, and spread with wear.
  float cracks = 0.0;
  if (wear > 0.01) {
    float jag = 0.09 * Noise(grain * 1.7);
    cracks = max(Crack(Noise(grain * 0.21) + jag - 0.54, 0.022 * wear), Crack(Noise(grain * 0.33 + 50.0) + jag - 0.54, 0.02 * wear * wear));
    cracks *= smoothstep(0.0, 0.2, 1.2 * wear - Noise(grain * 0.15 + 20.0));
    surface *= 1.0 - 0.3 * wear * Noise(grain * 0.4);
  }
  surface *= mix(vec3(1.08, 0.98, 0.98), vec3(0.62, 0.68, 0.76), eye.w);
  surface = mix(surface + colour.a * vec3(0.2, 0.05, 0), mix(vec3(0.02), vec3(1.6, 0.6, 0.1), colour.a), cracks);

  vec3 ray = normalize(place - eye.xyz);
  float grazing = max(1.0 - abs(ray.y), 0.0);
  float sheen = mix(0.22, 0.5 + 0.35 * streaks.y, eye.w) * Fourth(grazing * grazing) * grazing;
  pixel = vec4(Hazed(mix(surface, Sky(vec3(ray.x, abs(ray.y), ray.z)), sheen * (1.0 - colour.a)), place), 1.0);
})";

inline constexpr char kSolid[] = R"(
in vec3 place;
centroid in vec4 detail;
in vec4 colour;
out vec4 pixel;
void main() {
  if (place.y < drift.z) discard;
  vec3 ray = normalize(place - eye.xyz), normal = faceforward(detail.xyz, ray, detail.xyz);
  vec3 light = mix(vec3(0.42, 0.4, 0.46), vec3(0.9, 0.9, 1), 0.5 + 0.5 * normal.y) * (1.0 - 0.25 * eye.w) +
               (1.0 - eye.w) * vec3(1, 0.7, 0.4) * max(dot(normal, kSun), 0.0);
  float mirror = detail.w * (0.06 + 0.4 * Fourth(1.0 - abs(dot(ray, normal))));
  vec3 lit = mix(colour.rgb * light, Sky(reflect(ray, normal)), mirror);
  pixel = vec4(Hazed(mix(lit, colour.rgb, colour.a), place), 1.0);
})";

// A dark crust with molten veins. It rolls as it drifts across.
inline constexpr char kMeteor[] = R"(
in vec3 place;
centroid in vec4 detail;
out vec4 pixel;
float Rock(vec3 p) { return (Noise(p.xy + 9.0) + Noise(p.yz + 31.0) + Noise(p.zx + 57.0)) / 3.0; }
void main() {
  if (place.y < drift.z) discard;
  vec3 normal = normalize(detail.xyz), p = normal;
  p.xy = mat2(cos(detail.w), sin(detail.w), -sin(detail.w), cos(detail.w)) * p.xy;
  float rough = Rock(p * 8.0), vein = 1.0 - smoothstep(0.0, 0.075, abs(Rock(p * 2.6) + 0.16 * rough - 0.58));
  float rim = pow(max(1.0 - abs(dot(normal, normalize(place - eye.xyz))), 0.0), 2.0);
  vec3 crust = vec3(0.26, 0.12, 0.08) * (0.3 + 1.2 * rough) * (0.8 + 0.4 * normal.y);
  vec3 hot = crust + vein * vec3(1.3, 0.7 * vein, 0.15 * vein * vein) + rim * vec3(1, 0.36, 0.05);
  pixel = vec4(mix(hot, Hazed(hot, place), 0.35), 1.0);
})";

inline constexpr char kSprite[] = R"(
in vec3 place;
centroid in vec4 detail;
in vec4 colour;
out vec4 pixel;
void main() {
  float radius = length(detail.xy), soft = max(1.0 - radius, 0.0);
  float sharp = clamp((1.0 - radius) / max(length(fwidth(detail.xy)) * 0.6, 1e-4), 0.0, 1.0);
  vec2 far = (place.xz - eye.xz) / 1700.0;
  pixel = colour * mix(soft * soft * (3.0 - 2.0 * soft) * sqrt(soft), sharp, detail.w) * Fourth(1.0 / (1.0 + dot(far, far)));
})";

}  // namespace xworld::render::shaders

#endif  // XWORLD_RENDER_PICTURE_SHADERS_H_
