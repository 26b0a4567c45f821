// Games side by side, so that a vector holds the same value of several.

#ifndef XWORLD_ENV_SIMD_BLOCK_H_
#define XWORLD_ENV_SIMD_BLOCK_H_

#include <cstddef>
#include <cstdint>
#include <cstring>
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

// One game of a block, where it lies.
using Lane = GameOf<std::add_lvalue_reference_t, Column<Controls, Row<Controls>>,
                    CarsOf<Column<float, CarRow>, Column<int32_t, CarRow>>,
                    MeteorsOf<Column<float, MeteorRow>>>;

// The fields are those of a Game. A step reads them from the first to the last meteor in use.
struct alignas(kCacheLine) Block {
  // Its lanes hold no games.
  Block();

  Lane operator[](int lane);

  LaneSet Ended() const {
    constexpr Row<Ending> kNone = {};
    if (std::memcmp(ending, kNone, sizeof(ending)) == 0) return 0;
    LaneSet ended = 0;
    for (int lane = 0; lane < kBlockGames; ++lane)
      ended |= LaneSet{ending[lane] != Ending::kRunning} << lane;
    return ended;
  }

  Game Get(int lane) const;
  void Put(int lane, const Game& game);
  void Swap(int lane, Block& other, int others_lane);

  // Starts to bring it into the cache. Playing does that by itself for the next block.
  void Fetch() const;

  // Works out `cached` for a lane.
  void Refresh(int lane);

  // Only games with a delay read this.
  Row<Controls> pending[kMaxActionDelay];

  // What only rare events need.
  struct Notes {
    Settings settings;
    int32_t last_contact_frame;
    Obstacle last_contact;
    bool sank_beside_road;
  };
  Row<Notes> notes;
  Row<Splashes> splashes;

  // What follows from the settings, the seed and the score.
  struct alignas(kCacheLine) Cached {
    Row<double> until_score;  // It holds while the score is below this.
    Row<double> reward_progress;
    Row<double> reward_contact;
    Row<double> reward_fall;
    Row<double> weather_start;  // The score at which this weather began. Infinite if it is fixed.
    Row<int32_t> tag;
    Row<int32_t> max_frames;
    Row<int32_t> cars;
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
  } cached;

  Row<uint64_t> seed;
  Row<double> score;
  Row<int32_t> frame;
  Row<int32_t> origin_slab;
  Row<int32_t> window_start;
  Row<int32_t> boost_cooldown;
  Row<int32_t> meteor_count;
  Row<int32_t> meteors_spawned;
  Row<int32_t> next_spawn_frame;
  Row<int32_t> contacts;
  Row<Ending> ending;
  Row<uint8_t> gaps;  // About how many of its meteors' entries are parked.
  alignas(kCacheLine) Row<Road> road;
  CarRow cars[kMaxCars];
  MeteorRow meteors[kMaxMeteors];
};

[[gnu::always_inline]] inline Lane Block::operator[](int lane) {
  CarRow& car = cars[0];
  Notes& note = notes[lane];
  return {.settings = note.settings,
          .seed = seed[lane],
          .score = score[lane],
          .frame = frame[lane],
          .origin_slab = origin_slab[lane],
          .window_start = window_start[lane],
          .boost_cooldown = boost_cooldown[lane],
          .meteor_count = meteor_count[lane],
          .meteors_spawned = meteors_spawned[lane],
          .next_spawn_frame = next_spawn_frame[lane],
          .contacts = contacts[lane],
          .last_contact_frame = note.last_contact_frame,
          .last_contact = note.last_contact,
          .sank_beside_road = note.sank_beside_road,
          .ending = ending[lane],
          .pending = {&pending[0][lane]},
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
                      Columns<MeteorRow>(meteors[0].velocity, lane)}};
}

}  // namespace xworld

#endif  // XWORLD_ENV_SIMD_BLOCK_H_
