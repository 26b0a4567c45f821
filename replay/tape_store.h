// A fixed amount of memory, in which many strings of bytes grow at once without allocating.

#ifndef XWORLD_REPLAY_TAPE_STORE_H_
#define XWORLD_REPLAY_TAPE_STORE_H_

#include <cstddef>
#include <cstdint>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>

namespace xworld {

// Any thread may write to a tape of its own.
class TapeStore {
 public:
  static constexpr size_t kBlockBytes = 256;
  static constexpr size_t kUsableBytes = kBlockBytes - sizeof(uint32_t);

  // A chain of blocks.
  struct Tape {
    uint32_t first = 0;  // 0 while it is empty.
    uint32_t last = 0;
    uint32_t used = kUsableBytes;  // The last block holds this many bytes.
  };

  // The memory is touched only as it is needed.
  explicit TapeStore(size_t bytes);

  // False if the store is full; the tape then holds only a part of `bytes`.
  bool Append(Tape& tape, std::string_view bytes) {
    while (!bytes.empty()) {
      if (tape.used == kUsableBytes && !Extend(tape)) return false;
      const size_t copied =
          bytes.copy(blocks_[tape.last].bytes + tape.used, kUsableBytes - tape.used);
      tape.used += copied;
      bytes.remove_prefix(copied);
    }
    return true;
  }

  // Gives the tape's blocks back, and leaves it empty.
  void Erase(Tape& tape);

  // Moves the tape to the end of a queue, and leaves it empty. False if the store is full.
  bool Enqueue(Tape& tape);

  // Takes the oldest tape off the queue. No thread may be writing meanwhile.
  std::string Dequeue();
  bool HasQueued() const { return oldest_ != 0; }

 private:
  struct Block {
    uint32_t next;
    char bytes[kUsableBytes];
  };

  uint32_t TakeBlock();  // 0 if there is none.
  bool Extend(Tape& tape);

  const size_t size_;
  const std::unique_ptr<Block[]> blocks_;  // The first is unused.
  std::mutex mutex_;
  uint32_t untouched_ = 1;
  uint32_t free_ = 0;
  // The queue is a chain of blocks, each of which holds a Tape.
  uint32_t oldest_ = 0;
  uint32_t newest_ = 0;
};

}  // namespace xworld

#endif  // XWORLD_REPLAY_TAPE_STORE_H_
