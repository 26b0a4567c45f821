#include "viewer/page/packed_replay.h"

#include "env/rules/events.h"

namespace xworld::page {
namespace {

struct Header {
  PackedReplay::Label label;
  uint32_t file;
  uint32_t outcome;
  uint32_t opening;
  uint32_t hashes;
  uint32_t actions_at;
  uint32_t actions;
};

static_assert(sizeof(Header) == 2968, "its layout must be the same in both builds");

}  // namespace

std::string PackedReplay::Pack() const {
  const auto size = [](const auto& part) { return static_cast<uint32_t>(part.size()); };
  const Header header = {label,         size(file),   size(outcome),
                         size(opening), size(hashes), static_cast<uint32_t>(file.find(actions)),
                         size(actions)};
  std::string bytes(reinterpret_cast<const char*>(&header), sizeof(header));
  bytes += file + outcome + opening;
  return bytes.append(reinterpret_cast<const char*>(hashes.data()), std::span(hashes).size_bytes());
}

PackedReplay PackedReplay::Unpack(std::string_view bytes) {
  const auto take = [&bytes](size_t size) {
    const std::string_view part = bytes.substr(0, size);
    bytes.remove_prefix(part.size());
    return part;
  };
  Header header = {};
  take(sizeof(header)).copy(reinterpret_cast<char*>(&header), sizeof(header));
  PackedReplay packed = {.label = header.label};
  packed.file = take(header.file);
  packed.outcome = take(header.outcome);
  packed.opening = take(header.opening);
  packed.actions = packed.file.substr(header.actions_at, header.actions);
  packed.hashes.resize(header.hashes);
  bytes.copy(reinterpret_cast<char*>(packed.hashes.data()), header.hashes * sizeof(uint64_t));
  if (const Game& given = header.label.start; header.label.seeded) {
    StartGame(packed.label.start, given.settings, given.seed);
  }
  return packed;
}

ReplayView PackedReplay::replay_view() const {
  return {.start = &label.start,
          .frame_skip = label.frame_skip,
          .continuous = label.continuous,
          .last_frame = label.last_frame,
          .hash_period = label.hash_period,
          .actions = actions,
          .hashes = hashes};
}

}  // namespace xworld::page
