// How two messages differ, in words for people.

#ifndef XWORLD_BASE_DIFFERENCES_H_
#define XWORLD_BASE_DIFFERENCES_H_

#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "google/protobuf/message.h"

namespace xworld {

struct Difference {
  std::string key;  // Such as "agents[1].score.mean".
  std::string first;
  std::string second;
};

// Lists at most the first twenty differences between two messages of one type.
std::vector<Difference> Differences(const google::protobuf::Message& first,
                                    const google::protobuf::Message& second);

// Gives a line for each difference, such as "weather is rain in the run, but cycle in the
// baseline". The text is empty if there is none.
std::string Differences(const google::protobuf::Message& first, std::string_view first_name,
                        const google::protobuf::Message& second, std::string_view second_name);

// Refuses messages that differ, and names their first difference.
absl::Status CheckSame(const google::protobuf::Message& first, std::string_view first_name,
                       const google::protobuf::Message& second, std::string_view second_name);

}  // namespace xworld

#endif  // XWORLD_BASE_DIFFERENCES_H_
