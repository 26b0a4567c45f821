#include "env/simd/block.h"

#include <algorithm>
#include <limits>
#include <utility>

#include "env/rules/events.h"
#include "env/rules/random.h"

namespace xworld {
namespace {

static_assert(kScorePerWeather % kScorePerIntervalStep == 0);

[[gnu::always_inline]] inline void PairMotion(auto& a, int i, auto& b, int j, const auto& visit) {
  visit(a.position.x[i], b.position.x[j]);
  visit(a.position.y[i], b.position.y[j]);
  visit(a.position.z[i], b.position.z[j]);
  visit(a.velocity.x[i], b.velocity.x[j]);
  visit(a.velocity.y[i], b.velocity.y[j]);
  visit(a.velocity.z[i], b.velocity.z[j]);
}

// Visits each field of two games, but for their cars and meteors.
[[gnu::always_inline]] inline void Pair(auto& a, auto& b, int players, const auto& visit) {
  visit(a.settings, b.settings);
  visit(a.seed, b.seed);
  visit(a.frame, b.frame);
  visit(a.origin_slab, b.origin_slab);
  visit(a.window_start, b.window_start);
  visit(a.meteor_count, b.meteor_count);
  visit(a.meteors_spawned, b.meteors_spawned);
  visit(a.next_spawn_frame, b.next_spawn_frame);
  visit(a.removed, b.removed);
  for (int p = 0; p < players; ++p) {
    auto&& one = a.players[p];
    auto&& other = b.players[p];
    visit(one.score, other.score);
    visit(one.contacts, other.contacts);
    visit(one.ending, other.ending);
    visit(one.record, other.record);
    visit(one.boost_cooldown, other.boost_cooldown);
    for (int i = 0; i < kMaxActionDelay; ++i) visit(one.pending[i], other.pending[i]);
  }
  visit(a.splashes, b.splashes);
  visit(a.road, b.road);
}

[[gnu::always_inline]] inline void PairCars(auto& a, auto& b, const auto& visit) {
  for (int i = 0; i < kMaxCars; ++i) {
    PairMotion(a.cars, i, b.cars, i, visit);
    visit(a.cars.heading[i], b.cars.heading[i]);
    visit(a.cars.yaw_rate[i], b.cars.yaw_rate[i]);
    visit(a.cars.wobble[i], b.cars.wobble[i]);
    visit(a.cars.lane[i], b.cars.lane[i]);
    visit(a.cars.cruise[i], b.cars.cruise[i]);
    visit(a.cars.grounded[i], b.cars.grounded[i]);
  }
}

constexpr auto kAssign = [](auto& to, const auto& from) { to = from; };

void Prefetch(const void* first, const void* end) {
  for (const auto* at = static_cast<const char*>(first); at < end; at += kCacheLine) {
    __builtin_prefetch(at, 0, 2);
  }
}

}  // namespace

Block::Block(int player_count) : players(player_count) {
  if (players > 1) other_players = std::make_unique<PlayerRow[]>(players - 1);
  for (MeteorRow& row : meteors) {
    std::ranges::fill(row.position.y, Meteors::kParked);
    std::ranges::fill(row.position.z, Meteors::kParked);
  }
}

Game Block::Get(int lane) const {
  const Lane from = const_cast<Block&>(*this)[lane];
  Game game;
  Pair(game, from, players, kAssign);
  PairCars(game, from, kAssign);
  game.meteors = {};
  int kept = 0;
  for (int m = 0; m < from.meteor_count; ++m) {
    PairMotion(game.meteors, kept, from.meteors, m, kAssign);
    kept += int{!from.meteors.Parked(m)};
  }
  game.meteor_count = kept;
  while (kept < kMaxMeteors) game.meteors.Park(kept++);
  return game;
}

void Block::Put(int lane, const Game& game) {
  Lane to = (*this)[lane];
  for (int m = 0, count = std::max(game.meteor_count, to.meteor_count); m < count; ++m) {
    PairMotion(to.meteors, m, game.meteors, m, kAssign);
  }
  Pair(to, game, players, kAssign);
  PairCars(to, game, kAssign);
  gaps[lane] = 0;
  Refresh(lane);
}

void Block::SwapAllButBodies(int lane, Block& other, int others_lane) {
  const auto exchange = [](auto& a, auto& b) { std::swap(a, b); };
  Lane mine = (*this)[lane];
  Lane theirs = other[others_lane];
  Pair(mine, theirs, players, exchange);
  std::swap(gaps[lane], other.gaps[others_lane]);
  Refresh(lane);
  other.Refresh(others_lane);
}

void Block::Fetch() const {
  constexpr int kUsualMeteors = 20;  // To read the count would be to wait for it.
  Prefetch(first_player.score, &first_player + 1);
  Prefetch(&cached, meteors + kUsualMeteors);
}

void Block::Refresh(int lane) {
  const Lane game = (*this)[lane];
  const Settings& its = game.settings;
  const int64_t whole = game.WholeScore();
  cached.until_score[lane] =
      static_cast<double>(whole - whole % kScorePerIntervalStep + kScorePerIntervalStep);
  cached.reward_progress[lane] = its.reward_progress;
  cached.reward_contact[lane] = its.reward_contact;
  cached.reward_fall[lane] = its.reward_fall;
  cached.weather_start[lane] = its.weather == Weather::kCycle
                                   ? static_cast<double>(whole - whole % kScorePerWeather)
                                   : std::numeric_limits<double>::infinity();
  cached.tag[lane] = its.tag;
  cached.max_frames[lane] = its.max_frames;
  cached.present[lane] = static_cast<int32_t>(game.Present());
  const uint64_t key = WobbleKey(game.seed);
  cached.wobble_key[0][lane] = static_cast<uint32_t>(key);
  cached.wobble_key[1][lane] = static_cast<uint32_t>(key >> 32);
  cached.shake_gain[lane] = kShakeGain * its.shake;
  cached.damage_per_impact[lane] = DamagePerImpact(game);
  cached.lateral_kept[lane] = LateralKept(game);
  const Physics& physics = its.physics;
  cached.gravity[lane] = physics.Gravity();
  cached.power[lane] = physics.power;
  cached.road_width[lane] = physics.road_width;
  cached.counterwind[lane] = physics.Counterwind();
  cached.action_delay[lane] = physics.action_delay;
  cached.delayed = (cached.delayed & ~(1U << lane)) | LaneSet{physics.action_delay > 0} << lane;
  cached.rewards_counted =
      (cached.rewards_counted & ~(1U << lane)) | LaneSet{its.reward_counted != Terms{}} << lane;
  cached.rain[lane] = static_cast<float>(game.Raining());
  cached.meteor_interval[lane] = static_cast<float>(game.MeteorInterval());
  cached.extra[lane] = static_cast<float>(its.extra);
}

}  // namespace xworld
