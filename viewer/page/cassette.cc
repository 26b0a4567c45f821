#include "viewer/page/cassette.h"

#include "env/rules/events.h"

namespace xworld::page {
namespace {

struct Header {
  Cassette::Label label;
  uint32_t file;
  uint32_t outcome;
  uint32_t opening;
  uint32_t hashes;
  uint32_t actions_at;
  uint32_t actions;
};

static_assert(sizeof(Header) == 2888, "its layout must be the same in both builds");

}  // namespace

std::string Cassette::Pack() const {
  const auto size = [](const auto& part) { return static_cast<uint32_t>(part.size()); };
  const Header header = {label,         size(file),   size(outcome),
                         size(opening), size(hashes), static_cast<uint32_t>(file.find(actions)),
                         size(actions)};
  std::string bytes(reinterpret_cast<const char*>(&header), sizeof(header));
  bytes += file + outcome + opening;
  return bytes.append(reinterpret_cast<const char*>(hashes.data()), std::span(hashes).size_bytes());
}

Cassette Cassette::Unpack(std::string_view bytes) {
  const auto take = [&bytes](size_t size) {
    const std::string_view part = bytes.substr(0, size);
    bytes.remove_prefix(part.size());
    return part;
  };
  Header header = {};
  take(sizeof(header)).copy(reinterpret_cast<char*>(&header), sizeof(header));
  Cassette cassette = {.label = header.label};
  cassette.file = take(header.file);
  cassette.outcome = take(header.outcome);
  cassette.opening = take(header.opening);
  cassette.actions = cassette.file.substr(header.actions_at, header.actions);
  cassette.hashes.resize(header.hashes);
  bytes.copy(reinterpret_cast<char*>(cassette.hashes.data()), header.hashes * sizeof(uint64_t));
  if (const Game& given = header.label.start; header.label.seeded) {
    StartGame(cassette.label.start, given.settings, given.seed);
  }
  return cassette;
}

Reel Cassette::reel() const {
  return {.start = &label.start,
          .frame_skip = label.frame_skip,
          .continuous = label.continuous,
          .last_frame = label.last_frame,
          .hash_period = label.hash_period,
          .actions = actions,
          .hashes = hashes};
}

}  // namespace xworld::page
