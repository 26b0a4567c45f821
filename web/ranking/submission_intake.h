// Takes submissions, within the ranking's limits.

#ifndef XWORLD_WEB_RANKING_SUBMISSION_INTAKE_H_
#define XWORLD_WEB_RANKING_SUBMISSION_INTAKE_H_

#include <deque>
#include <mutex>
#include <string>
#include <utility>

#include "absl/status/statusor.h"
#include "absl/time/time.h"
#include "web/http.h"
#include "web/ranking/examiner.h"
#include "web/ranking/store.h"

namespace xworld::web {

struct Limits {
  std::string token;  // If there is one, a submission needs it.
  int file_mebibytes = 32;
  int rate = 60;  // It counts one address's submissions in a minute, once they are past the token.
  int queue = 16;
  int entries = 100'000;
};

class SubmissionIntake {
 public:
  SubmissionIntake(Limits limits, Store& store, Examiner& examiner)
      : limits_(std::move(limits)), store_(store), examiner_(examiner) {}

  absl::StatusOr<ranking::Entry> Take(const Request& request);

 private:
  absl::Status CheckRate(const std::string& peer);
  absl::Status CheckRoom(bool for_agent);

  const Limits limits_;
  Store& store_;
  Examiner& examiner_;
  std::mutex rate_mutex_;
  std::deque<std::pair<absl::Time, std::string>> recent_;
  std::mutex turn_;
};

}  // namespace xworld::web

#endif  // XWORLD_WEB_RANKING_SUBMISSION_INTAKE_H_
