#include "rpc/service/hosted_job.h"

#include <algorithm>

#include "base/cancel_scope.h"
#include "google/protobuf/io/zero_copy_stream_impl_lite.h"

namespace xworld {
namespace {

// A call waits this long for news. The job goes on while the reply and the next call travel.
constexpr auto kWait = std::chrono::milliseconds(250);
constexpr auto kRunAhead = std::chrono::milliseconds(900);
// With this much unsent, a call returns at once, and the job waits for it.
constexpr size_t kMostUnsentBytes = 4 << 20;

void MoveAll(auto& from, auto& to) {
  for (auto& item : from) *to.Add() = std::move(item);
  from.Clear();
}

// Keeps those of the bytes that belong to a piece, and stops at the first one after it.
class PieceStream final : public google::protobuf::io::CopyingOutputStream {
 public:
  PieceStream(const v1::PieceRequest& wanted, v1::Piece& piece)
      : skip_(wanted.offset()),
        size_(std::min<size_t>(wanted.max_bytes(), kMostUnsentBytes)),
        piece_(piece) {}

  bool Write(const void* data, int size) override {
    std::string_view bytes(static_cast<const char*>(data), size);
    const size_t skipped = std::min(skip_, bytes.size());
    skip_ -= skipped;
    bytes.remove_prefix(skipped);
    const size_t room = size_ - piece_.data().size();
    piece_.mutable_data()->append(bytes.substr(0, room));
    if (bytes.size() > room) piece_.set_more(true);
    return !piece_.more();
  }

 private:
  size_t skip_;
  const size_t size_;
  v1::Piece& piece_;
};

}  // namespace

void HostedJob::Retire() {
  order_.Retire();
  const std::scoped_lock lock(mutex_);
  retired_ = true;
  changed_.notify_all();
}

absl::Status HostedJob::Continue(const v1::ContinueJobRequest& call, Answer& answer) {
  std::unique_lock lock(mutex_);
  wanted_until_ = Clock::now() + kRunAhead;
  if (!thread_.joinable()) {
    try {
      thread_ = std::jthread([this] { Work(); });
    } catch (const std::system_error&) {
      return absl::ResourceExhaustedError("the server cannot start another thread");
    }
  }
  if (std::exchange(asked_, false)) answer_ = call;
  changed_.notify_all();
  const auto has_next = [this] { return unsent_.next_case() != v1::JobUpdate::NEXT_NOT_SET; };
  changed_.wait_for(lock, kWait, [&] {
    return has_next() || unsent_bytes_ >= kMostUnsentBytes || end_ || retired_;
  });
  if (end_ && !has_next() && unsent_bytes_ == 0) return *end_;
  asked_ = has_next() && !unsent_.has_result();
  answer.response.mutable_job_update()->Swap(&unsent_);
  unsent_bytes_ = 0;
  changed_.notify_all();
  return absl::OkStatus();
}

void HostedJob::Work() {
  const auto demand = [this](Demand /*outer*/) {
    const std::scoped_lock lock(mutex_);
    if (retired_ || host_.stopping) return Demand::kNever;
    return Clock::now() < wanted_until_ ? Demand::kNow : Demand::kLater;
  };
  const CancelScope scope(demand);
  absl::StatusOr<v1::JobResult> result;
  try {
    result = job_(*this);
  } catch (const Abandoned&) {
    result = absl::UnavailableError("the server has stopped the job");
  } catch (const std::bad_alloc&) {
    result = absl::ResourceExhaustedError("the server is out of memory");
  }
  // To a client, NOT_FOUND would say that the job is gone, and not a file.
  if (absl::IsNotFound(result.status())) result = Invalid(result.status().message());
  const std::scoped_lock lock(mutex_);
  end_ = result.ok() ? absl::FailedPreconditionError("the job is finished") : result.status();
  if (result.ok()) *unsent_.mutable_result() = *std::move(result);
  changed_.notify_all();
}

void HostedJob::Tell(v1::JobUpdate update) {
  const size_t bytes = update.ByteSizeLong();
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [this] { return unsent_bytes_ < kMostUnsentBytes || retired_; });
  if (retired_) throw Abandoned();
  MoveAll(*update.mutable_files(), *unsent_.mutable_files());
  MoveAll(*update.mutable_summaries(), *unsent_.mutable_summaries());
  MoveAll(*update.mutable_episodes(), *unsent_.mutable_episodes());
  if (update.has_progress()) unsent_.clear_progress();
  unsent_.MergeFrom(update);
  unsent_bytes_ += bytes;
  if (unsent_bytes_ >= kMostUnsentBytes) changed_.notify_all();
}

v1::ContinueJobRequest HostedJob::Ask(v1::JobUpdate question) {
  Tell(std::move(question));
  std::unique_lock lock(mutex_);
  changed_.notify_all();
  changed_.wait(lock, [this] { return answer_ || retired_; });
  if (!answer_) throw Abandoned();
  v1::ContinueJobRequest answer = *std::move(answer_);
  answer_.reset();
  return answer;
}

Reply PieceOf(const v1::Response& whole, const v1::PieceRequest& wanted) {
  auto answer = std::make_shared<Answer>();
  PieceStream piece(wanted, *answer->response.mutable_piece());
  google::protobuf::io::CopyingOutputStreamAdaptor stream(&piece);
  if (whole.SerializeToZeroCopyStream(&stream)) stream.Flush();
  return answer;
}

}  // namespace xworld
