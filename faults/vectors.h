#pragma once

#include <sys/uio.h>

#include <algorithm>
#include <array>
#include <climits>
#include <cstring>
#include <span>

#include "faults/effect.h"

namespace streamcheck::faults {

// A private copy of a read's buffers. The server reuses its own array for the retry.
class Vectors {
 public:
  explicit Vectors(std::span<const iovec> original)
      : count_(static_cast<int>(std::min<std::size_t>(original.size(), IOV_MAX))) {
    std::copy_n(original.begin(), count_, vectors_.begin());
  }

  [[nodiscard]] const iovec* data() const { return vectors_.data(); }
  [[nodiscard]] int count() const { return count_; }

  [[nodiscard]] std::size_t bytes() const {
    std::size_t total = 0;
    for (int index = 0; index < count_; ++index) total += vectors_[index].iov_len;
    return total;
  }

  void cut_to(std::size_t bytes) {
    for (int index = 0; index < count_; ++index) {
      vectors_[index].iov_len = std::min(vectors_[index].iov_len, bytes);
      bytes -= vectors_[index].iov_len;
    }
  }

  // What a read does not deliver would otherwise be what earlier cases left in the buffer.
  void spoil_undelivered(const Effect& effect) const {
    constexpr int no_page = 0xA5;
    std::size_t delivered = effect.error != 0 ? 0 : effect.length;
    for (int index = 0; index < count_; ++index) {
      const std::size_t kept = std::min(vectors_[index].iov_len, delivered);
      std::memset(static_cast<char*>(vectors_[index].iov_base) + kept, no_page,
                  vectors_[index].iov_len - kept);
      delivered -= kept;
    }
  }

  // Sets the bit to the opposite of what was read, so two faults on one block don't cancel out.
  void flip_bits(const Effect& effect, std::size_t bytes_read) const {
    const std::span flips(effect.flipped_bytes.data(), effect.flipped_count);
    for (auto flip = flips.begin(); flip != flips.end(); ++flip) {
      if (*flip < bytes_read && std::find(flips.begin(), flip, *flip) == flip) byte_at(*flip) ^= 1U;
    }
  }

 private:
  [[nodiscard]] unsigned char& byte_at(std::size_t position) const {
    const iovec* vector = vectors_.data();
    for (; position >= vector->iov_len; ++vector) position -= vector->iov_len;
    return static_cast<unsigned char*>(vector->iov_base)[position];
  }

  int count_;
  std::array<iovec, IOV_MAX> vectors_;
};

}  // namespace streamcheck::faults
