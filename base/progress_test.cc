#include "base/progress.h"

#include <fcntl.h>
#include <unistd.h>

#include <cstdlib>

#include "gtest/gtest.h"

namespace xworld {
namespace {

TEST(ProgressTest, ATotalOfZeroDoesNotCrashOnATerminal) {
  const int terminal = posix_openpt(O_RDWR | O_NOCTTY);
  if (terminal < 0) GTEST_SKIP() << "This machine has no pseudo-terminals.";
  const int original = dup(STDERR_FILENO);
  dup2(terminal, STDERR_FILENO);
  Progress("verifying", 0).Show(0);
  dup2(original, STDERR_FILENO);
  close(original);
  close(terminal);
}

}  // namespace
}  // namespace xworld
