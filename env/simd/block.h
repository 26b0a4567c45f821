// Games side by side, so that a vector holds the same value of several.

#ifndef XWORLD_ENV_SIMD_BLOCK_H_
#define XWORLD_ENV_SIMD_BLOCK_H_

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <memory>
#include <type_traits>

#include "env/rules/game.h"

namespace xworld {

// A row of floats is one cache line, and the widest target's vector.
inline constexpr int kBlockGames = 16;

template <typename T>
using Row = T[kBlockGames];

// A bit for each lane.
using LaneSet = uint32_t;

struct Vec3Row {
  Row<float> x;
  Row<float> y;
  Row<float> z;
};

struct CarRow {
  Vec3Row position;
  Vec3Row velocity;
  Row<float> heading;
  Row<float> yaw_rate;
  Row<float> wobble;
  Row<float> lane;
  Row<float> cruise;
  Row<int32_t> grounded;
};

struct MeteorRow {
  Vec3Row position;
  Vec3Row velocity;
};

// One lane's values of one field in an array of `Rows`.
template <typename T, typename Rows>
struct Column {
  T& operator[](int i) const {
    return *reinterpret_cast<T*>(reinterpret_cast<char*>(first) + ptrdiff_t{i} * sizeof(Rows));
  }

  T* first;
};

template <typename Rows>
Vec3s<Column<float, Rows>> Columns(Vec3Row& first, int lane) {
  return {{&first.x[lane]}, {&first.y[lane]}, {&first.z[lane]}};
}

struct alignas(kCacheLine) PlayerRow {
  // Only games with a delay read this.
  Row<Controls> pending[kMaxActionDelay];
  Row<Record> record;
  Row<double> score;
  Row<int32_t> boost_cooldown;
  Row<int32_t> contacts;
  Row<Ending> ending;
};

struct Block;

using LanePlayer = PlayerOf<std::add_lvalue_reference_t, Column<Controls, Row<Controls>>>;

// One lane's players.
struct LanePlayers {
  LanePlayer operator[](int p) const;

  Block& block;
  int lane;
};

// One game of a block, where it lies.
using Lane = GameOf<std::add_lvalue_reference_t, LanePlayers,
                    CarsOf<Column<float, CarRow>, Column<int32_t, CarRow>>,
                    MeteorsOf<Column<float, MeteorRow>>>;

// The fields are those of a Game. A step reads them from the first to the last meteor in use.
struct alignas(kCacheLine) Block {
  // Its lanes hold no games, and all that they will hold have this many players.
  explicit Block(int player_count = 1);

  Lane operator[](int lane);

  PlayerRow& player(int p) { return p == 0 ? first_player : other_players[p - 1]; }
  const PlayerRow& player(int p) const { return p == 0 ? first_player : other_players[p - 1]; }

  // The games in which a player has ended.
  LaneSet Ended(int p) const {
    // In each word, a multiplication gathers a bit from each of eight bytes.
    static_assert(static_cast<int>(Ending::kLeftBehind) < 8);
    constexpr uint64_t kOnes = 0x0101010101010101;
    LaneSet ended = 0;
    for (int lane = 0; lane < kBlockGames; lane += 8) {
      uint64_t word = 0;
      std::memcpy(&word, player(p).ending + lane, sizeof(word));
      ended |= static_cast<LaneSet>(((word + 7 * kOnes) >> 3 & kOnes) * 0x0102040810204080 >> 56)
               << lane;
    }
    return ended;
  }

  Game Get(int lane) const;
  void Put(int lane, const Game& game);
  // SwapGames() of swap_games.h uses this, and moves the cars and the meteors itself.
  void SwapAllButBodies(int lane, Block& other, int others_lane);

  // Starts to bring it into the cache. Playing does that by itself for the next block.
  void Fetch() const;

  // Works out `cached` for a lane.
  void Refresh(int lane);

  PlayerRow first_player = {};

  // What only rare events need.
  Row<Settings> settings = {};
  Row<CarSet> removed = {};
  Row<Splashes> splashes = {};

  // What follows from the settings, the seed, the scores and who is out.
  struct alignas(kCacheLine) Cached {
    Row<double> until_score;  // It holds while every score is below this.
    Row<double> reward_progress;
    Row<double> reward_contact;
    Row<double> reward_fall;
    Row<double> weather_start;  // The score at which this weather began. Infinite if it is fixed.
    Row<int32_t> tag;
    Row<int32_t> max_frames;
    Row<int32_t> present;  // A CarSet.
    Row<int32_t> action_delay;
    Row<uint32_t> wobble_key[2];
    Row<float> shake_gain;
    Row<float> damage_per_impact;
    Row<float> lateral_kept;
    Row<float> gravity;
    Row<float> power;
    Row<float> road_width;
    Row<float> counterwind;
    Row<float> rain;
    Row<float> meteor_interval;
    Row<float> extra;
    LaneSet delayed;
    LaneSet rewards_counted;  // Their rewards have counted terms.
  } cached = {};

  int players;
  std::unique_ptr<PlayerRow[]> other_players;  // Apart, so that a solo game pays nothing for them.

  Row<uint8_t> gaps = {};  // About how many of a game's meteors' entries are parked.

  alignas(kCacheLine) Row<uint64_t> seed = {};
  Row<int32_t> frame = {};
  Row<int32_t> origin_slab = {};
  Row<int32_t> window_start = {};
  Row<int32_t> meteor_count = {};
  Row<int32_t> meteors_spawned = {};
  Row<int32_t> next_spawn_frame = {};
  Row<Road> road = {};
  CarRow cars[kMaxCars] = {};
  MeteorRow meteors[kMaxMeteors] = {};
};

[[gnu::always_inline]] inline LanePlayer LanePlayers::operator[](int p) const {
  PlayerRow& row = block.player(p);
  return {.score = row.score[lane],
          .contacts = row.contacts[lane],
          .ending = row.ending[lane],
          .record = row.record[lane],
          .boost_cooldown = row.boost_cooldown[lane],
          .pending = {&row.pending[0][lane]}};
}

[[gnu::always_inline]] inline Lane Block::operator[](int lane) {
  CarRow& car = cars[0];
  return {.settings = settings[lane],
          .seed = seed[lane],
          .frame = frame[lane],
          .origin_slab = origin_slab[lane],
          .window_start = window_start[lane],
          .meteor_count = meteor_count[lane],
          .meteors_spawned = meteors_spawned[lane],
          .next_spawn_frame = next_spawn_frame[lane],
          .removed = removed[lane],
          .splashes = splashes[lane],
          .road = road[lane],
          .cars = {Columns<CarRow>(car.position, lane),
                   Columns<CarRow>(car.velocity, lane),
                   {&car.heading[lane]},
                   {&car.yaw_rate[lane]},
                   {&car.wobble[lane]},
                   {&car.lane[lane]},
                   {&car.cruise[lane]},
                   {&car.grounded[lane]}},
          .meteors = {Columns<MeteorRow>(meteors[0].position, lane),
                      Columns<MeteorRow>(meteors[0].velocity, lane)},
          .players = {*this, lane}};
}

}  // namespace xworld

#endif  // XWORLD_ENV_SIMD_BLOCK_H_
