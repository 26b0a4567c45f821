#include "viewer/page/writer.h"

#include <cstdint>
#include <string_view>
#include <type_traits>

namespace xworld::page {
namespace {

template <typename Value>
std::string BytesOf(Value value) {
  return {reinterpret_cast<const char*>(&value), sizeof(value)};
}

std::string Varint(uint64_t value) {
  std::string bytes;
  for (; value >= 128; value >>= 7) bytes += static_cast<char>(value | 128);
  return bytes + static_cast<char>(value);
}

std::string Nested(int number, std::string_view bytes) {
  return (Varint(8 * number + 2) + Varint(bytes.size())).append(bytes);
}

// Writes a field even if it is 0.
template <typename Value>
std::string Present(int number, Value value) {
  if constexpr (std::is_floating_point_v<Value>) {
    return Varint(8 * number + (sizeof(value) == 4 ? 5 : 1)) + BytesOf(value);
  } else {
    return Varint(8 * number) + Varint(static_cast<uint64_t>(value));
  }
}

template <typename Value>
std::string Field(int number, Value value) {
  return BytesOf(value) == BytesOf(Value{}) ? "" : Present(number, value);
}

std::string LastContact(int number, const Record& record) {
  if (record.last_contact == Obstacle::kNone) return "";
  return Nested(number, Field(1, record.last_contact_frame) +
                            Field(2, static_cast<int>(record.last_contact) - 1));
}

// A config's physics reads these bytes as a record's does.
std::string PhysicsOf(int number, const Game& game) {
  const Physics& p = game.physics();
  if (p == Physics{}) return "";
  return Nested(number, Field(1, p.gravity) + Field(2, p.power) + Field(3, p.grip) +
                            Field(4, p.road_width) + Field(5, p.wind) + Field(6, p.action_delay));
}

std::string PlayerOf(const Player& player) {
  const Record& record = player.record;
  return Field(1, player.score) + Field(2, player.ending) + Field(3, player.contacts) +
         LastContact(4, record) + Present(5, record.sank == Sank::kBesideRoad) +
         Present(6, record.sank == Sank::kBehindRoad) +
         (player.Running() ? "" : Present(7, record.last_frame)) + Present(8, record.grid_slot) +
         Field(9, record.place);
}

uint32_t Crc32(std::string_view bytes) {
  uint32_t crc = ~0U;
  for (const char byte : bytes) {
    crc ^= static_cast<uint8_t>(byte);
    for (int bit = 0; bit < 8; ++bit) crc = crc >> 1 ^ (crc & 1) * 0xEDB88320;
  }
  return ~crc;
}

}  // namespace

std::string WriteOutcome(const Game& game) {
  const Player& first = game.players[0];
  std::string bytes = Field(1, game.seed) + Field(2, first.score) + Field(3, first.ending) +
                      Field(4, game.frame) + Field(5, first.contacts) +
                      LastContact(6, first.record) + PhysicsOf(7, game);
  for (int p = 0; game.PlayerCount() > 1 && p < game.PlayerCount(); ++p) {
    bytes += Nested(8, PlayerOf(game.players[p]));
  }
  return bytes;
}

std::string WriteFile(const PackedReplay& drive) {
  const PackedReplay::Label& label = drive.label;
  std::string hashes;
  for (const uint64_t hash : drive.hashes) hashes += BytesOf(hash);
  // A reader merges this config into the opening's.
  const std::string payload =
      drive.opening + Nested(1, Field(11, label.continuous) + PhysicsOf(16, label.start)) +
      (label.seeded ? Present(3, label.start.seed) : "") + Nested(5, drive.actions) +
      Field(6, label.hash_period) + Nested(7, hashes) + Nested(8, drive.outcome);
  return "XWORLD\r\nreplay  " + BytesOf(uint32_t{0}) + BytesOf(uint64_t{payload.size()}) +
         BytesOf(Crc32(payload)) + payload;
}

}  // namespace xworld::page
