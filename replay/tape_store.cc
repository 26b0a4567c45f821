#include "replay/tape_store.h"

#include <cstring>
#include <utility>

namespace xworld {

TapeStore::TapeStore(size_t bytes)
    : size_(bytes / kBlockBytes), blocks_(std::make_unique_for_overwrite<Block[]>(size_)) {}

uint32_t TapeStore::TakeBlock() {
  if (free_ != 0) return std::exchange(free_, blocks_[free_].next);
  return untouched_ < size_ ? untouched_++ : 0;
}

bool TapeStore::Extend(Tape& tape) {
  const std::scoped_lock lock(mutex_);
  const uint32_t block = TakeBlock();
  if (block == 0) return false;
  (tape.first == 0 ? tape.first : blocks_[tape.last].next) = block;
  tape.last = block;
  tape.used = 0;
  return true;
}

void TapeStore::Erase(Tape& tape) {
  if (tape.first == 0) return;
  const std::scoped_lock lock(mutex_);
  blocks_[tape.last].next = std::exchange(free_, tape.first);
  tape = {};
}

bool TapeStore::Enqueue(Tape& tape) {
  const std::scoped_lock lock(mutex_);
  const uint32_t label = TakeBlock();
  if (label == 0) return false;
  std::memcpy(blocks_[label].bytes, &tape, sizeof(tape));
  blocks_[label].next = 0;
  (oldest_ == 0 ? oldest_ : blocks_[newest_].next) = label;
  newest_ = label;
  tape = {};
  return true;
}

std::string TapeStore::Dequeue() {
  Tape tape;
  std::memcpy(&tape, blocks_[oldest_].bytes, sizeof(tape));
  std::string bytes;
  for (uint32_t block = tape.first; block != tape.last; block = blocks_[block].next) {
    bytes.append(blocks_[block].bytes, kUsableBytes);
  }
  bytes.append(blocks_[tape.last].bytes, tape.used);
  Tape label = {oldest_, oldest_};
  oldest_ = blocks_[oldest_].next;
  Erase(label);
  Erase(tape);
  return bytes;
}

}  // namespace xworld
