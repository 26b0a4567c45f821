// The headers that most files include, for precompiled.bzl.

#ifndef XWORLD_TOOLS_BUILD_DEFS_COMMON_HEADERS_H_
#define XWORLD_TOOLS_BUILD_DEFS_COMMON_HEADERS_H_

#include <algorithm>
#include <chrono>
#include <filesystem>
#include <fstream>
#include <iostream>
#include <map>
#include <mutex>
#include <set>
#include <span>
#include <thread>

#include "absl/log/check.h"
#include "absl/log/log.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "google/protobuf/descriptor.h"
#include "google/protobuf/generated_enum_reflection.h"
#include "google/protobuf/generated_message_reflection.h"
#include "google/protobuf/generated_message_tctable_impl.h"
#include "google/protobuf/message.h"
#include "google/protobuf/repeated_field.h"
#include "google/protobuf/text_format.h"
#include "google/protobuf/wire_format.h"

#endif  // XWORLD_TOOLS_BUILD_DEFS_COMMON_HEADERS_H_
