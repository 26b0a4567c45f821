#include "rpc/service/batch_recording.h"

#include "base/status.h"

namespace xworld {
namespace {

constexpr size_t kReplayBytesPerFetch = 32 << 20;

}  // namespace

absl::Status BatchRecording::Start(const v1::RecordRequest& call, Engine& engine, Host& host) {
  XW_ASSIGN_OR_RETURN(hosted_,
                      HostedRecorder::Start(engine, GamesOf(call), call.buffer_bytes(), host));
  return absl::OkStatus();
}

v1::Recordings BatchRecording::Fetch(bool stop) {
  if (!active()) return {};
  if (stop) hosted_.recorder->Stop();
  v1::Recordings recordings = hosted_.recorder->Fetch(kReplayBytesPerFetch);
  if (hosted_.recorder->Exhausted()) hosted_ = {};
  return recordings;
}

void BatchRecording::FetchInto(v1::Results& results, size_t& bytes) {
  if (!active()) return;
  v1::Recordings& all = *results.mutable_recordings();
  while (bytes < 2 * kReplayBytesPerFetch) {
    v1::Recordings finished = Fetch();
    bytes += finished.ByteSizeLong();
    for (v1::Recordings::File& file : *finished.mutable_files()) *all.add_files() = std::move(file);
    all.set_dropped(all.dropped() + finished.dropped());
    if (!finished.more()) return;
  }
  all.set_more(true);
}

}  // namespace xworld
