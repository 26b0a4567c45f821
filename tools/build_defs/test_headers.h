// What tests include besides common_headers.h.

#ifndef XWORLD_TOOLS_BUILD_DEFS_TEST_HEADERS_H_
#define XWORLD_TOOLS_BUILD_DEFS_TEST_HEADERS_H_

#include "gmock/gmock.h"
#include "gtest/gtest.h"

#endif  // XWORLD_TOOLS_BUILD_DEFS_TEST_HEADERS_H_
