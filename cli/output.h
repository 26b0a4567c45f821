// What the subcommands print.

#ifndef XWORLD_CLI_OUTPUT_H_
#define XWORLD_CLI_OUTPUT_H_

#include <string>
#include <vector>

#include "google/protobuf/message.h"

namespace xworld::cli {

// Rounded, with commas between the thousands.
std::string Grouped(double value);

// The first column goes to the left and the others to the right.
void PrintTable(const std::vector<std::vector<std::string>>& rows);

void PrintJson(const google::protobuf::Message& message);

}  // namespace xworld::cli

#endif  // XWORLD_CLI_OUTPUT_H_
