// Verdicts on replays, in words.

#ifndef XWORLD_CLI_REPLAY_TEXT_H_
#define XWORLD_CLI_REPLAY_TEXT_H_

#include <string>

#include "replay/replay.pb.h"

namespace xworld::cli {

// Describes a verified replay, with its timeline.
std::string Describe(const v1::Verdict& verdict);

// Gives a row for each replay that verified, and their count.
std::string Describe(const v1::Verdicts& verdicts);

// Gives a line for each run that verified.
std::string DescribeRuns(const v1::Verdicts& verdicts);

// Says how an episode went, as a phrase.
std::string Describe(const v1::EpisodeRecord& outcome);

}  // namespace xworld::cli

#endif  // XWORLD_CLI_REPLAY_TEXT_H_
