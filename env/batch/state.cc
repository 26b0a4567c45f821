#include "env/batch/state.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "base/status.h"
#include "configs/physics.h"
#include "configs/weights.h"
#include "env/batch/timestep.h"
#include "env/rules/endings.h"
#include "env/rules/events.h"

namespace xworld {
namespace {

static_assert(kLongestDelay == kMaxActionDelay);

struct Limits {
  double distance;
  float offset;
  float velocity;
  float heading;
  float yaw_rate;
  float damage;
  int32_t count;
};

// These limits are those of state.proto. The heading's is pi, plus the rounding of a wrap.
constexpr Limits kStaged = {1e9, 1e6, 100, 3.1425f, 1000, 1e9, 1'000'000'000};
// No play from within kStaged passes these. The longest flight, at the lowest gravity, takes 89,000
// frames, and with the strongest wind ends at 4,600 fm/f, and 2e8 fm aside.
constexpr Limits kReached = {1e10, 1e9, 1e4, 4, 1e5, 1e15, 1'500'000'000};
constexpr float kMaxLane = 1000;

static_assert(kMaxRivals + 1 == kMaxCars);
static_assert(static_cast<int>(Weather::kRain) == Config::RAIN);
static_assert(static_cast<int>(Ending::kLeftBehind) == v1::LEFT_BEHIND);
static_assert(static_cast<int>(Obstacle::kPlayer) == v1::Contact::PLAYER + 1);

// Visits each key's list with its member of Physics.
void PairPhysics(Config::Physics& keys, const auto& visit) {
  visit(*keys.mutable_gravity(), &Physics::gravity);
  visit(*keys.mutable_power(), &Physics::power);
  visit(*keys.mutable_grip(), &Physics::grip);
  visit(*keys.mutable_road_width(), &Physics::road_width);
  visit(*keys.mutable_wind(), &Physics::wind);
  visit(*keys.mutable_action_delay(), &Physics::action_delay);
}

// Puts "list[index]: " in front of an error's message.
absl::Status WithinList(std::string_view list, int index, const absl::Status& status) {
  return status.ok() ? status : Within(absl::StrCat(list, "[", index, "]"), status);
}

void ExportVector(Vec3 from, v1::Vec3& to) {
  to.set_x(from.x);
  to.set_y(from.y);
  to.set_z(from.z);
}

void ExportCar(const Game& game, int i, v1::Car& car) {
  const Cars& cars = game.cars;
  ExportVector(cars.position.Get(i), *car.mutable_position());
  ExportVector(cars.velocity.Get(i), *car.mutable_velocity());
  car.set_heading(cars.heading[i]);
  car.set_yaw_rate(cars.yaw_rate[i]);
  car.set_grounded(cars.grounded[i] != 0);
  car.set_lane(cars.lane[i]);
  car.set_cruise(cars.cruise[i]);
  car.set_wobble(cars.wobble[i]);
  if (i >= game.PlayerCount()) return;
  car.set_boost_cooldown(game.players[i].boost_cooldown);
  for (int k = 0, delay = game.physics().action_delay; k < delay; ++k) {
    const Controls controls = game.players[i].pending[(game.frame + k) % delay];
    v1::Controls& pending = *car.add_pending();
    pending.set_steer(controls.steer);
    pending.set_pedal(controls.pedal);
    pending.set_jump(controls.jump);
    pending.set_boost(controls.boost);
  }
}

template <typename T>
absl::Status CheckWithin(std::string_view name, T value, T limit) {
  return CheckRange(name, value, -limit, limit);
}

// `shift` is what the state's z gains relative to the game's origin.
template <typename Body, typename Bodies>
absl::Status ImportMotion(const Body& body, const Limits& most, double shift, Bodies& bodies,
                          int i) {
  const v1::Vec3& position = body.position();
  const v1::Vec3& velocity = body.velocity();
  const float z = shift == 0 ? position.z() : static_cast<float>(position.z() + shift);
  XW_RETURN_IF_ERROR(CheckWithin("position.x", position.x(), most.offset));
  XW_RETURN_IF_ERROR(CheckWithin("position.y", position.y(), most.offset));
  XW_RETURN_IF_ERROR(CheckWithin("position.z, from the leader,", z, most.offset));
  XW_RETURN_IF_ERROR(CheckWithin("velocity.x", velocity.x(), most.velocity));
  XW_RETURN_IF_ERROR(CheckWithin("velocity.y", velocity.y(), most.velocity));
  XW_RETURN_IF_ERROR(CheckWithin("velocity.z", velocity.z(), most.velocity));
  bodies.position.Set(i, {position.x(), position.y(), z});
  bodies.velocity.Set(i, {velocity.x(), velocity.y(), velocity.z()});
  return absl::OkStatus();
}

absl::Status ImportPending(const v1::Car& car, Game& game, int p) {
  const int32_t delay = game.physics().action_delay;
  if (car.pending_size() > delay) {
    return Invalid("it has ", car.pending_size(), " frames, but the action delay is ", delay);
  }
  for (int k = 0; k < car.pending_size(); ++k) {
    const v1::Controls& controls = car.pending(k);
    XW_RETURN_IF_ERROR(CheckWithin("steer", controls.steer(), Controls::kFull));
    XW_RETURN_IF_ERROR(CheckWithin("pedal", controls.pedal(), Controls::kFull));
    game.players[p].pending[(game.frame + k) % delay] = {static_cast<int8_t>(controls.steer()),
                                                         static_cast<int8_t>(controls.pedal()),
                                                         controls.jump(), controls.boost()};
  }
  return absl::OkStatus();
}

absl::Status ImportCar(const v1::Car& car, const Limits& most, double shift, Game& game, int i) {
  Cars& cars = game.cars;
  XW_RETURN_IF_ERROR(ImportMotion(car, most, shift, cars, i));
  XW_RETURN_IF_ERROR(CheckWithin("heading", car.heading(), most.heading));
  XW_RETURN_IF_ERROR(CheckWithin("yaw_rate", car.yaw_rate(), most.yaw_rate));
  XW_RETURN_IF_ERROR(CheckWithin("lane", car.lane(), kMaxLane));
  XW_RETURN_IF_ERROR(CheckRange("cruise", car.cruise(), 0, kTopSpeed));
  XW_RETURN_IF_ERROR(CheckWithin("wobble", car.wobble(), 0.5f));
  if (i < game.PlayerCount()) {
    XW_RETURN_IF_ERROR(CheckRange("boost_cooldown", car.boost_cooldown(), 0, kBoostPeriod - 1));
    game.players[i].boost_cooldown = car.boost_cooldown();
    XW_RETURN_IF_ERROR(Within("pending", ImportPending(car, game, i)));
  } else if (car.boost_cooldown() != 0) {
    return Invalid("boost_cooldown must be 0, since rivals never boost");
  } else if (!car.pending().empty()) {
    return Invalid("pending must be empty, since rivals have no delay");
  }
  cars.heading[i] = car.heading();
  cars.yaw_rate[i] = car.yaw_rate();
  cars.lane[i] = car.lane();
  cars.cruise[i] = car.cruise();
  cars.wobble[i] = car.wobble();
  cars.grounded[i] =
      car.has_grounded() ? car.grounded() : car.position().y() == 0 && car.velocity().y() == 0;
  return absl::OkStatus();
}

absl::Status ImportBodies(const v1::GameState& state, const Limits& most, Game& game) {
  // The origin goes to a slab's start, and to the leader's if that is far from the one given.
  XW_RETURN_IF_ERROR(CheckWithin("origin_z", state.origin_z(), most.distance));
  ForEach(game.PresentPlayers(),
          [&](int p) { game.cars.position.z[p] = state.cars(p).position().z(); });
  const double leader_z = game.cars.position.z[game.Leader()];
  XW_RETURN_IF_ERROR(
      WithinList("cars", game.Leader(), CheckWithin("position.z", leader_z, most.distance)));
  const bool keep =
      std::abs(leader_z) < kOriginLeash && std::fmod(state.origin_z(), kSlabLength) == 0;
  const double origin = state.origin_z() + (keep ? 0 : leader_z);
  game.origin_slab = static_cast<int32_t>(std::floor(origin / kSlabLength));
  const double shift = state.origin_z() - game.OriginZ();

  ForEach(game.removed, [&](int p) { game.cars.Park(p); });
  for (int i = 0; i < state.cars_size(); ++i) {
    if (!game.IsPresent(i)) continue;
    XW_RETURN_IF_ERROR(WithinList("cars", i, ImportCar(state.cars(i), most, shift, game, i)));
  }
  XW_RETURN_IF_ERROR(CheckRange("the number of meteors", state.meteors_size(), 0, kMaxMeteors));
  game.meteor_count = state.meteors_size();
  for (int i = 0; i < game.meteor_count; ++i) {
    XW_RETURN_IF_ERROR(
        WithinList("meteors", i, ImportMotion(state.meteors(i), most, shift, game.meteors, i)));
  }
  return absl::OkStatus();
}

absl::Status ImportSlab(const v1::Slab& slab, const Limits& most, Game& game, uint64_t& seen) {
  XW_RETURN_IF_ERROR(CheckRange("index, to be in the road's window,", slab.index(),
                                game.window_start, game.window_start + kWindowSlabs - 1));
  XW_RETURN_IF_ERROR(CheckRange("damage", slab.damage(), 0, most.damage));
  XW_RETURN_IF_ERROR(CheckRange("broken_frames", slab.broken_frames(), 0, most.count));
  const int cell = Road::Cell(slab.index());
  if ((seen >> cell & 1) != 0) return Invalid("slab ", slab.index(), " is given twice");
  seen |= uint64_t{1} << cell;
  game.road.Damage(slab.index(), slab.damage());
  if (slab.has_broken_frames()) {
    game.road.age[cell] = std::min(slab.broken_frames() + 1, Road::kMaxAge);
  }
  return absl::OkStatus();
}

absl::Status ImportRoad(const v1::GameState& state, const Limits& most, Game& game) {
  game.window_start = game.origin_slab + WindowStart(game.cars.position.z[game.Leader()]);
  if (state.has_window_start() &&
      std::abs(int64_t{state.window_start()} - game.window_start) <= 1) {
    game.window_start = state.window_start();
  }
  uint64_t seen = 0;
  for (int i = 0; i < state.slabs_size(); ++i) {
    XW_RETURN_IF_ERROR(WithinList("slabs", i, ImportSlab(state.slabs(i), most, game, seen)));
  }
  return absl::OkStatus();
}

absl::Status ImportProgress(const v1::GameState& state, const Limits& most, Game& game) {
  const int32_t spawn_wait = state.has_spawn_wait() ? state.spawn_wait() : 1;
  XW_RETURN_IF_ERROR(CheckRange("meteors_spawned", state.meteors_spawned(), 0, most.count));
  XW_RETURN_IF_ERROR(CheckRange("spawn_wait", spawn_wait, 1, kMeteorIntervalLimit));
  game.meteors_spawned = state.meteors_spawned();
  game.next_spawn_frame = game.settings.meteor_interval > 0 ? game.frame + spawn_wait : 0;
  return absl::OkStatus();
}

// Gives a message for each player. A solo game's is made from the state's own fields.
absl::StatusOr<std::vector<v1::Player>> ListPlayers(const v1::GameState& state, int count) {
  v1::Player solo;
  solo.set_score(state.score());
  solo.set_ending(state.ending());
  solo.set_contacts(state.contacts());
  if (state.has_last_contact()) *solo.mutable_last_contact() = state.last_contact();
  if (state.has_sank_beside_road()) solo.set_sank_beside_road(state.sank_beside_road());
  XW_RETURN_IF_ERROR(
      CheckRange("the number of `players`", state.players_size(), 0, count > 1 ? count : 0));
  if (count == 1) return std::vector{solo};
  if (solo.ByteSizeLong() > 0) {
    return Invalid(
        "a race has score, ending, contacts, last_contact and sank_beside_road in `players`");
  }
  std::vector<v1::Player> players(state.players().begin(), state.players().end());
  players.resize(count);
  return players;
}

absl::Status ImportPlayer(const v1::Player& from, const Limits& most, Game& game, int p) {
  Player& player = game.players[p];
  Record& record = player.record;
  const bool solo = game.PlayerCount() == 1;
  if (!v1::Ending_IsValid(from.ending()) || (solo && from.ending() > v1::HOLE)) {
    return Invalid("ending ", from.ending(), " is unknown");
  }
  XW_RETURN_IF_ERROR(CheckRange("score", from.score(), 0, most.distance));
  XW_RETURN_IF_ERROR(CheckRange("contacts", from.contacts(), 0, most.count));
  XW_RETURN_IF_ERROR(CheckRange("last_contact.frame", from.last_contact().frame(), 0, game.frame));
  XW_RETURN_IF_ERROR(CheckRange("last_frame", from.last_frame(), 0, game.frame));
  XW_RETURN_IF_ERROR(CheckRange("grid_slot", from.grid_slot(), 0, game.PlayerCount() - 1));
  player.ending = static_cast<Ending>(from.ending());
  player.score = from.score();
  player.contacts = from.contacts();
  if (!player.Running()) record.last_frame = from.has_last_frame() ? from.last_frame() : game.frame;
  if (from.has_grid_slot()) record.grid_slot = from.grid_slot();
  if (!from.has_last_contact()) return absl::OkStatus();
  const v1::Contact::Kind kind = from.last_contact().kind();
  if (!v1::Contact::Kind_IsValid(kind) || (solo && kind == v1::Contact::PLAYER)) {
    return Invalid("last_contact.kind ", kind, " is unknown");
  }
  record.last_contact = static_cast<Obstacle>(kind + 1);
  record.last_contact_frame = from.last_contact().frame();
  return absl::OkStatus();
}

// Also finds whose cars have been removed.
absl::Status ImportPlayers(std::span<const v1::Player> players, const Limits& most, Game& game) {
  CarSet running = 0;
  CarSet earlier = 0;
  uint32_t grid = 0;
  for (int p = 0; p < game.PlayerCount(); ++p) {
    const absl::Status imported = ImportPlayer(players[p], most, game, p);
    XW_RETURN_IF_ERROR(players.size() > 1 ? WithinList("players", p, imported) : imported);
    running |= CarSet{game.players[p].Running()} << p;
    earlier |= CarSet{game.players[p].record.last_frame < game.frame} << p;
    grid |= 1U << game.players[p].record.grid_slot;
  }
  const CarSet all = game.PresentPlayers();
  if (grid != all) return Invalid("two players have the same grid_slot");
  if (running == 0 && earlier == all) {
    return Invalid("all players are out, so one's last_frame must be the state's frame");
  }
  game.removed = running != 0 ? all & ~running : earlier;
  return CheckRange("frame", game.frame, 0, game.settings.max_frames - int{running != 0});
}

// Fills in what follows from where the players' cars are.
void CompletePlayers(std::span<const v1::Player> players, Game& game) {
  UpdateScores(game);
  for (int p = 0; p < game.PlayerCount(); ++p) {
    const v1::Player& given = players[p];
    const Vec3 position = game.cars.position.Get(p);
    Record& record = game.players[p].record;
    if (given.has_sank_beside_road() || given.has_sank_behind_road()) {
      if (given.sank_behind_road()) record.sank = Sank::kBehindRoad;
      if (given.sank_beside_road()) record.sank = Sank::kBesideRoad;
    } else if (position.y < -kSlabThickness) {
      record.sank = WhereSinking(game, position);
    }
    if (!game.players[p].Running()) record.place = PlaceOf(game, p);
  }
}

template <typename Bodies>
bool CouldBeStaged(const Bodies& bodies, uint64_t which) {
  const auto largest = [](Vec3 v) {
    return std::max({std::abs(v.x), std::abs(v.y), std::abs(v.z)});
  };
  for (; which != 0; which &= which - 1) {
    const int i = std::countr_zero(which);
    if (largest(bodies.position.Get(i)) > kStaged.offset ||
        largest(bodies.velocity.Get(i)) > kStaged.velocity) {
      return false;
    }
  }
  return true;
}

bool CouldBeStaged(const Game& game) {
  const auto within = [](const auto& values, float limit) {
    return std::ranges::all_of(values, [limit](float value) { return std::abs(value) <= limit; });
  };
  const auto modest = [](const Player& player) {
    return player.score <= kStaged.distance && player.contacts <= kStaged.count;
  };
  return CouldBeStaged(game.cars, game.Present()) &&
         CouldBeStaged(game.meteors, (uint64_t{1} << game.meteor_count) - 1) &&
         within(game.cars.heading, kStaged.heading) &&
         within(game.cars.yaw_rate, kStaged.yaw_rate) && within(game.road.damage, kStaged.damage) &&
         std::abs(game.OriginZ()) <= kStaged.distance && game.meteors_spawned <= kStaged.count &&
         std::ranges::all_of(std::span(game.players).first(game.PlayerCount()), modest);
}

}  // namespace

Recipe RecipeOf(const Config& config, int32_t tag) {
  Recipe recipe = {{.max_frames = config.max_frames(),
                    .rivals = std::min(config.rivals(), kMaxCars - Players(config)),
                    .meteor_interval = config.meteor_interval(),
                    .min_meteor_interval = config.min_meteor_interval(),
                    .shake = config.shake(),
                    .tag = tag,
                    .weather = static_cast<Weather>(config.weather()),
                    .extra = config.extra(),
                    .reward_progress = config.reward().progress(),
                    .reward_contact = config.reward().contact(),
                    .reward_fall = config.reward().fall(),
                    .reward_place = config.reward().place(),
                    .players = Players(config),
                    .reward_counted = FloatWeights(config.reward()),
                    .cost = FloatWeights(config.cost())}};
  Config::Physics keys = config.physics();
  PairPhysics(keys, [&recipe](const auto& list, auto key) {
    if (list.empty()) return;
    recipe.lowest.physics.*key = *list.begin();
    recipe.highest.*key = *list.rbegin();
  });
  return recipe;
}

Config ConfigOf(const Recipe& recipe, const Config& batch) {
  const Settings& settings = recipe.lowest;
  Config config = batch;
  config.set_max_frames(settings.max_frames);
  config.set_rivals(settings.rivals);
  config.set_meteor_interval(settings.meteor_interval);
  config.set_min_meteor_interval(settings.min_meteor_interval);
  config.set_shake(settings.shake);
  config.set_weather(static_cast<Config::Weather>(settings.weather));
  config.set_extra(settings.extra);
  config.mutable_reward()->set_progress(settings.reward_progress);
  config.mutable_reward()->set_contact(settings.reward_contact);
  config.mutable_reward()->set_fall(settings.reward_fall);
  config.mutable_reward()->set_place(settings.reward_place);
  SetWeights(settings.reward_counted, settings.cost, config);
  config.clear_physics();
  if (settings.physics == Physics{} && recipe.highest == Physics{}) return config;
  PairPhysics(*config.mutable_physics(), [&](auto& list, auto key) {
    list.Add(settings.physics.*key);
    list.Add(recipe.highest.*key);
  });
  ShortenPhysics(config);
  return config;
}

v1::Player Standing::ToPlayer() const {
  v1::Player player;
  Export(player);
  player.set_sank_beside_road(record.sank == Sank::kBesideRoad);
  player.set_sank_behind_road(record.sank == Sank::kBehindRoad);
  if (ending != Ending::kRunning) player.set_last_frame(record.last_frame);
  player.set_grid_slot(record.grid_slot);
  player.set_place(record.place);
  return player;
}

v1::GameState ExportState(const Game& game, const Config& batch) {
  return StateConverter(batch).Export(game);
}

absl::StatusOr<Game> ImportState(const v1::GameState& state, const Config& batch,
                                 const Recipe& recipe, uint64_t seed, Source source) {
  Game game;
  XW_RETURN_IF_ERROR(StateConverter(batch).Import(state, recipe, seed, source, game));
  return game;
}

const v1::GameState& StateConverter::Export(const Game& game) {
  if (exported_from_ != ObjectBytes(game.settings)) {
    exported_ = ConfigOf({game.settings}, batch_);
    exported_from_ = ObjectBytes(game.settings);
  }
  v1::GameState& state = state_;
  state.Clear();
  state.set_frame(game.frame);
  state.set_origin_z(game.OriginZ());
  for (int i = 0; i < game.CarCount(); ++i) state.add_cars();
  ForEach(game.Present(), [&](int i) { ExportCar(game, i, *state.mutable_cars(i)); });
  for (int i = 0; i < game.meteor_count; ++i) {
    v1::Meteor& meteor = *state.add_meteors();
    ExportVector(game.meteors.position.Get(i), *meteor.mutable_position());
    ExportVector(game.meteors.velocity.Get(i), *meteor.mutable_velocity());
  }
  for (int32_t index = game.window_start; index < game.window_start + kWindowSlabs; ++index) {
    const int cell = Road::Cell(index);
    if (game.road.damage[cell] == 0 && game.road.age[cell] == 0) continue;
    v1::Slab& slab = *state.add_slabs();
    slab.set_index(index);
    slab.set_damage(game.road.damage[cell]);
    if (game.road.age[cell] > 0) slab.set_broken_frames(game.road.age[cell] - 1);
  }
  state.set_episode_seed(game.seed);
  *state.mutable_config() = exported_;
  state.set_tag(game.settings.tag);
  if (game.PlayerCount() == 1) {
    Standing::Of(game.players[kPlayer]).Export(state);
    state.set_sank_beside_road(game.players[kPlayer].record.sank == Sank::kBesideRoad);
  } else {
    for (int p = 0; p < game.PlayerCount(); ++p) {
      *state.add_players() = Standing::Of(game.players[p]).ToPlayer();
    }
  }
  state.set_meteors_spawned(game.meteors_spawned);
  if (game.next_spawn_frame > 0) state.set_spawn_wait(game.next_spawn_frame - game.frame);
  state.set_window_start(game.window_start);
  state.set_played_past_limits(!CouldBeStaged(game));
  return state;
}

absl::Status StateConverter::ImportConfig(const Config& given, const Recipe& recipe) {
  std::string from = given.SerializeAsString().append(ObjectBytes(recipe));
  if (from == imported_from_) return absl::OkStatus();
  XW_ASSIGN_OR_RETURN(const Config config, Resolve(given, ConfigOf(recipe, batch_)));
  if (config.rules_version() != batch_.rules_version()) {
    return Invalid("the state has rules_version ", config.rules_version(), ", but the batch has ",
                   batch_.rules_version());
  }
  // A snapshot's config is whole, and so has one player unless it says otherwise.
  if ((given.has_players() || given.has_rules_version()) && Players(given) != Players(batch_)) {
    return Invalid("the state has players ", Players(given), ", but the batch has ",
                   Players(batch_));
  }
  imported_ = RecipeOf(config);
  imported_from_ = std::move(from);
  return absl::OkStatus();
}

absl::Status StateConverter::Import(const v1::GameState& state, const Recipe& recipe, uint64_t seed,
                                    Source source, Game& game) {
  XW_RETURN_IF_ERROR(ImportConfig(state.config(), recipe));
  const int count = Players(batch_);
  const Limits& most = source == Source::kEngine || state.played_past_limits() ? kReached : kStaged;
  XW_RETURN_IF_ERROR(CheckRange("the number of cars", state.cars_size(), count, kMaxCars));
  if (state.has_episode_seed()) seed = state.episode_seed();
  Settings settings = imported_.For(seed);
  settings.rivals = state.cars_size() - count;
  settings.tag = state.has_tag() ? state.tag() : recipe.lowest.tag;
  StartGame(game, settings, seed);
  XW_RETURN_IF_ERROR(CheckRange("frame", state.frame(), 0, game.settings.max_frames));
  game.frame = state.frame();
  XW_ASSIGN_OR_RETURN(const std::vector<v1::Player> players, ListPlayers(state, count));
  XW_RETURN_IF_ERROR(ImportPlayers(players, most, game));
  XW_RETURN_IF_ERROR(ImportBodies(state, most, game));
  XW_RETURN_IF_ERROR(ImportRoad(state, most, game));
  XW_RETURN_IF_ERROR(ImportProgress(state, most, game));
  CompletePlayers(players, game);
  return absl::OkStatus();
}

}  // namespace xworld
