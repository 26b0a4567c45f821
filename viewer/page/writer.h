// Writes a replay's file without Protobuf. The fields are those of replay/replay.proto.

#ifndef XWORLD_VIEWER_PAGE_WRITER_H_
#define XWORLD_VIEWER_PAGE_WRITER_H_

#include <string>

#include "viewer/page/packed_replay.h"

namespace xworld::page {

// Returns the EpisodeRecord of a game, byte for byte as Protobuf writes it.
std::string WriteOutcome(const Game& game);

// Makes a drive's replay file from all its other parts.
std::string WriteFile(const PackedReplay& drive);

}  // namespace xworld::page

#endif  // XWORLD_VIEWER_PAGE_WRITER_H_
