// What the subcommands print.

#ifndef XWORLD_CLI_OUTPUT_H_
#define XWORLD_CLI_OUTPUT_H_

#include <iostream>
#include <string>

#include "base/json.h"
#include "google/protobuf/message.h"

namespace xworld::cli {

inline void PrintJson(const google::protobuf::Message& message) { std::cout << ToJson(message); }

inline void PrintListening(const std::string& address) {
  std::cout << "listening on " << address << "\n" << std::flush;
}

}  // namespace xworld::cli

#endif  // XWORLD_CLI_OUTPUT_H_
