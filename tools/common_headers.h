// The headers that most files include. tools/lint precompiles them, which speeds clang-tidy up.

#ifndef XWORLD_TOOLS_COMMON_HEADERS_H_
#define XWORLD_TOOLS_COMMON_HEADERS_H_

#include <algorithm>
#include <chrono>
#include <filesystem>
#include <mutex>
#include <thread>

#include "absl/log/check.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_format.h"
#include "google/protobuf/generated_enum_reflection.h"
#include "google/protobuf/generated_message_reflection.h"
#include "google/protobuf/message.h"
#include "google/protobuf/repeated_field.h"

#endif  // XWORLD_TOOLS_COMMON_HEADERS_H_
