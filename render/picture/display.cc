#include <algorithm>
#include <cmath>
#include <ranges>
#include <span>
#include <string>
#include <string_view>
#include <utility>

#include "render/picture/picture.h"

namespace xworld::render {
namespace {

// Strokes through the points of a grid 4 wide and 6 high, each point two digits from the bottom
// left.
std::string_view Strokes(char letter) {
  constexpr std::string_view kLetters = "0123456789SCOREBTmf/PLAJUM";
  constexpr std::string_view kStrokes[] = {"103041453616050110",
                                           "152620 1030",
                                           "05163645440100 0040",
                                           "05163645443323 334241301001",
                                           "30360242",
                                           "460604344341301001",
                                           "36160501103041423303",
                                           "064610",
                                           "13040516364544331302011030414233",
                                           "10304145361605041343",
                                           "453616050413334241301001",
                                           "4536160501103041",
                                           "103041453616050110",
                                           "00063645443303 2340",
                                           "46060040 0333",
                                           "00063645443303 3342413000",
                                           "0646 2620",
                                           "0004344340 2420",
                                           "46362520 1444",
                                           "1036",
                                           "00063645443303",
                                           "060040",
                                           "002640 1232",
                                           "4641301001",
                                           "060110304146",
                                           "0006234640"};
  return kStrokes[kLetters.find(letter)];
}

constexpr Colour kWhite = {1, 1, 1, 1};
constexpr Colour kDim = {0.72f, 0.8f, 0.9f, 1};
constexpr Colour kShade = {0, 0.01f, 0.03f, 0.55f};

// Draws on a pane in front of the lens, in hundredths of the picture's shorter side from its
// middle.
class Pane {
 public:
  Pane(const Lens& lens, Layer& layer)
      : lens_(lens),
        layer_(layer),
        pixels_(static_cast<float>(std::min(lens.width, lens.height)) / 100) {}

  float right() const { return static_cast<float>(lens_.width) / 2 / pixels_; }
  float top() const { return static_cast<float>(lens_.height) / 2 / pixels_; }

  // Where a point in front of the lens shows.
  std::pair<float, float> Project(Vec3 point) const {
    const Vec3 seen = lens_.See(point);
    const float scale = lens_.focal_y / (seen.z * pixels_);
    return {seen.x * scale, seen.y * scale};
  }

  void Line(float x0, float y0, float x1, float y1, float radius, Colour colour) {
    const Vec3 from = At(x0, y0);
    // A lens straight above each line keeps its width true in the corners of the picture.
    const Lens square_on = {.eye = from - lens_.forward};
    AddStreak(layer_, square_on, from, At(x1, y1),
              std::max(radius * pixels_, 0.8f) * kDistance / lens_.focal_y, colour, kSharp);
  }

  void Disc(float x, float y, float radius, Colour colour) {
    AddDisc(layer_, At(x, y), Offset(radius, 0), Offset(0, radius), colour, kSharp);
  }

  // `anchor` is 0 if x is the text's left end, and 0.5 if it is the middle.
  void Text(std::string_view text, float x, float y, float height, float anchor, Colour colour) {
    const float unit = height / 6;
    x -= anchor * unit * static_cast<float>(6 * text.size() - 2);
    for (const char letter : text) {
      for (const auto stroke : std::views::split(Strokes(letter), ' ')) {
        const auto digit = [&](size_t i) { return unit * static_cast<float>(stroke[i] - '0'); };
        for (size_t i = 0; i + 3 < stroke.size(); i += 2) {
          Line(x + digit(i), y + digit(i + 1), x + digit(i + 2), y + digit(i + 3), 0.5f * unit,
               colour);
        }
      }
      x += 6 * unit;
    }
  }

 private:
  static constexpr float kDistance = 2;

  Vec3 Offset(float x, float y) const {
    return (lens_.right * x + lens_.up * y) * (pixels_ * kDistance / lens_.focal_y);
  }
  Vec3 At(float x, float y) const { return lens_.eye + lens_.forward * kDistance + Offset(x, y); }

  const Lens& lens_;
  Layer& layer_;
  float pixels_;
};

void AddSpeedometer(Pane& pane, float speed) {
  constexpr int kTicks = 30;
  constexpr float kFullScale = 5;  // fm/f
  const float x = pane.right() - 16;
  const float y = 16 - pane.top();
  pane.Disc(x, y, 13.5f, kShade);
  for (int tick = 0; tick <= kTicks; ++tick) {
    const float share = static_cast<float>(tick) / kTicks;
    const float angle = 4.6f * (share - 0.5f);
    const float inner = tick % 6 == 0 ? 9.6f : 10.6f;
    const Colour lit =
        share * kFullScale > kTopSpeed ? Colour{1, 0.3f, 0.15f, 1} : Colour{1, 0.8f, 0.3f, 1};
    pane.Line(x + inner * std::sin(angle), y + inner * std::cos(angle), x + 12 * std::sin(angle),
              y + 12 * std::cos(angle), 0.42f, share * kFullScale < speed ? lit : kDim.Faded(0.3f));
  }
  pane.Text(std::to_string(std::lround(1000 * speed)), x, y - 1.2f, 4, 0.5f, kWhite);
  pane.Text("mfm/f", x, y - 6.5f, 2.4f, 0.5f, kDim);
}

// Arrows that light as far as the wheel and the pedal go, and lamps for the jump and the boost.
void AddControls(Pane& pane, Controls pressed) {
  constexpr Colour kLit = {1, 0.8f, 0.3f, 1};
  const Colour unlit = kDim.Faded(0.3f);
  const float x = 13.5f - pane.right();
  const float y = 24 - pane.top();
  pane.Line(x, y, x + 13, y, 8.5f, kShade);
  const auto arrow = [&](float dx, float dy, float share) {
    for (const Colour colour : {unlit, kLit.Faded(std::max(share, 0.0f))}) {
      for (const float side : {-1.7f, 1.7f}) {
        pane.Line(x + 5.6f * dx, y + 5.6f * dy, x + 3.6f * dx + side * dy,
                  y + 3.6f * dy + side * dx, 0.6f, colour);
      }
    }
  };
  arrow(-1, 0, -pressed.Steer());
  arrow(1, 0, pressed.Steer());
  arrow(0, 1, pressed.Pedal());
  arrow(0, -1, -pressed.Pedal());
  pane.Text("JUMP", x + 8.5f, y + 1.2f, 2.2f, 0, pressed.jump ? kLit : unlit);
  pane.Text("BOOST", x + 8.5f, y - 3.4f, 2.2f, 0, pressed.boost ? kLit : unlit);
}

void AddBadge(Pane& pane, const Scene& scene, const Scene::Car& car, float x, float y,
              float radius) {
  Colour paint = PaintOf(scene, car);
  paint.alpha = 1;
  const bool light = paint.red + 2 * paint.green > 1.55f;
  pane.Disc(x, y, 1.15f * radius, kShade);
  pane.Disc(x, y, radius, paint);
  pane.Text(std::to_string(car.number), x, y - 0.55f * radius, 1.1f * radius, 0.5f,
            light ? Colour{0, 0, 0, 1} : kWhite);
}

void AddRace(Pane& pane, const Scene& scene, const Lens& lens) {
  for (const Scene::Car& car : std::span(scene.cars).subspan(1)) {
    const Vec3 roof = car.position + lens.up * 1.2f;
    if (car.number >= scene.players || lens.See(roof).z < 2) continue;
    const auto [x, y] = pane.Project(roof);
    AddBadge(pane, scene, car, x, y + 3, 2.2f);
  }
  const float right = pane.right() - 5;
  const float y = pane.top() - 8.8f;
  pane.Line(right - 22, y, right - 3.5f, y, 6.5f, kShade);
  AddBadge(pane, scene, scene.player(), right - 22, y, 4);
  pane.Text("PLACE", right - 15, y + 2.2f, 2.2f, 0, kDim);
  pane.Text(std::to_string(scene.place) + "/" + std::to_string(scene.players), right - 15, y - 4,
            4.6f, 0, kWhite);
}

}  // namespace

void AddDisplay(const Scene& scene, const Lens& lens, Mesh& mesh) {
  Pane pane(lens, mesh.display);
  const float left = 5 - pane.right();
  const std::string score = std::to_string(std::llround(scene.score));
  const float score_width = 4.6f * static_cast<float>(std::max<size_t>(score.size(), 3));
  pane.Line(left + 3.5f, pane.top() - 8.8f, left + score_width - 3, pane.top() - 8.8f, 6.5f,
            kShade);
  pane.Text("SCORE", left + 1, pane.top() - 6.6f, 2.2f, 0, kDim);
  pane.Text(score, left + 1, pane.top() - 12.8f, 4.6f, 0, kWhite);

  const float y = 6.5f - pane.top();
  const Colour charge =
      scene.boost_charge == 1 ? Colour{0.25f, 0.9f, 1, 1} : Colour{1, 0.6f, 0.2f, 1};
  pane.Line(left + 2, y + 2, left + 23, y + 2, 5, kShade);
  pane.Text("BOOST", left + 1, y + 2.6f, 2.2f, 0, scene.boost_charge == 1 ? charge : kDim);
  pane.Line(left + 1.5f, y, left + 23.5f, y, 0.9f, kDim.Faded(0.3f));
  pane.Line(left + 1.5f, y, left + 1.5f + 22 * scene.boost_charge, y, 0.9f, charge);

  AddSpeedometer(pane, scene.speed);
  if (scene.pressed) AddControls(pane, *scene.pressed);
  if (scene.players > 1) AddRace(pane, scene, lens);
}

}  // namespace xworld::render
