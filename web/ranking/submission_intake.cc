#include "web/ranking/submission_intake.h"

#include <algorithm>

#include "absl/log/log.h"
#include "absl/strings/ascii.h"
#include "absl/time/clock.h"
#include "agents/network.h"
#include "agents/onnx/model.h"
#include "base/secret.h"
#include "base/status.h"
#include "base/utf8.h"

#include "replay/format.h"
#include "web/ranking/drivers.h"

namespace xworld::web {
namespace {

constexpr int kMaxNameLetters = 64;

absl::StatusOr<std::string> NameOf(const Request& request) {
  std::string name(absl::StripAsciiWhitespace(request.Parameter("name")));
  const auto begins_letter = [](char byte) { return (byte & 0xC0) != 0x80; };
  const int64_t letters = std::ranges::count_if(name, begins_letter);
  XW_RETURN_IF_ERROR(CheckRange("the name's length", letters, 1, kMaxNameLetters));
  // A terminal obeys those from U+0080 to U+009F too.
  const auto is_high_control = [](char first, char second) {
    return first == '\xC2' && (second & 0xE0) == 0x80;
  };
  if (AsUtf8(name) != name || std::ranges::any_of(name, absl::ascii_iscntrl) ||
      std::ranges::adjacent_find(name, is_high_control) != name.end()) {
    return Invalid("the name must be UTF-8 without control characters");
  }
  return name;
}

// Whether what the store has of a file is the answer to submitting it again. An entry that has
// failed is not, since its cause may have passed.
bool AnswersResubmission(absl::StatusOr<ranking::Entry>& earlier) {
  if (!earlier.ok()) return !absl::IsNotFound(earlier.status());
  earlier->set_duplicate(true);
  return earlier->state() != ranking::Entry::FAILED;
}

}  // namespace

absl::Status SubmissionIntake::CheckRate(const std::string& peer) {
  const std::scoped_lock lock(rate_mutex_);
  const absl::Time now = absl::Now();
  while (!recent_.empty() && now - recent_.front().first > absl::Minutes(1)) recent_.pop_front();
  if (std::ranges::count(recent_, peer, &decltype(recent_)::value_type::second) >= limits_.rate) {
    return absl::ResourceExhaustedError(
        absl::StrCat("the ranking takes ", limits_.rate,
                     " submissions a minute from one address; wait a little"));
  }
  recent_.emplace_back(now, peer);
  return absl::OkStatus();
}

absl::Status SubmissionIntake::CheckRoom(bool for_agent) {
  XW_ASSIGN_OR_RETURN(const int64_t entries, store_.Count(std::nullopt));
  if (entries >= limits_.entries) {
    return absl::UnavailableError(absl::StrCat("the ranking is full, with ", entries, " entries"));
  }
  XW_ASSIGN_OR_RETURN(const int64_t queued, store_.Count(ranking::Entry::QUEUED));
  if (!for_agent || queued < limits_.queue) return absl::OkStatus();
  return absl::UnavailableError(
      absl::StrCat("the queue is full, with ", queued, " agents; try again later"));
}

absl::StatusOr<ranking::Entry> SubmissionIntake::Take(const Request& request) {
  if (!limits_.token.empty() && !SameSecret(request.token, limits_.token)) {
    return absl::UnauthenticatedError(request.token.empty() ? "submitting needs the ranking's token"
                                                            : "the token is wrong");
  }
  XW_RETURN_IF_ERROR(CheckRate(request.peer));
  XW_ASSIGN_OR_RETURN(const std::string name, NameOf(request));
  Submission submission;
  XW_ASSIGN_OR_RETURN(submission.file, request.body(limits_.file_mebibytes));

  const bool is_agent = IsOnnx(submission.file) || IsOfKind(kWeightsFormat, submission.file);
  if (!is_agent && !IsOfKind(kReplayFormat, submission.file)) {
    return Invalid("the file is no replay (.xwr), weights file (.xww) or ONNX model");
  }
  absl::StatusOr<ranking::Entry> earlier = store_.FindFile(submission.file);
  if (AnswersResubmission(earlier)) return earlier;
  XW_RETURN_IF_ERROR(CheckRoom(is_agent));
  // Loading an agent can take long, so other submissions go on meanwhile.
  ranking::Entry entry;
  if (is_agent) {
    XW_ASSIGN_OR_RETURN(submission,
                        examiner_.Admit(std::move(submission.file), request.Parameter("config")));
    entry.set_board(kAgentsBoard);
    entry.set_state(ranking::Entry::QUEUED);
  } else {
    XW_ASSIGN_OR_RETURN(entry, JudgeDrive(submission.file));
  }

  const std::scoped_lock lock(turn_);
  earlier = store_.FindFile(submission.file);
  if (AnswersResubmission(earlier)) return earlier;
  XW_RETURN_IF_ERROR(CheckRoom(is_agent));
  if (earlier.ok()) XW_RETURN_IF_ERROR(store_.Remove(earlier->id()));
  entry.set_name(name);
  entry.set_submitted(absl::FormatTime("%Y-%m-%dT%H:%M:%SZ", absl::Now(), absl::UTCTimeZone()));
  XW_ASSIGN_OR_RETURN(entry, store_.Add(entry, submission));
  LOG(INFO) << "entry " << entry.id() << " on " << entry.board() << " from " << request.peer;
  examiner_.Wake();
  return entry;
}

}  // namespace xworld::web
