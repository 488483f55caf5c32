#include "labels.hpp"

#include <algorithm>
#include <bit>

namespace atrium::rooms {

Labels::Labels(std::span<const Label> labels) : lowest_(labels.front())
{
    Label highest = lowest_;
    for (const Label label : labels) {
        lowest_ = std::min(lowest_, label);
        highest = std::max(highest, label);
    }
    if (highest == lowest_) {
        return;
    }
    // A power of two, so that no label straddles two words.
    const auto spread = static_cast<unsigned>(highest - lowest_);
    bits_ = std::bit_ceil(static_cast<unsigned>(std::bit_width(spread)));
    words_.resize(labels.size() * bits_ / 64);
    auto label = labels.begin();
    for (std::uint64_t& word : words_) {
        std::uint64_t packed = 0;
        for (unsigned bit = 0; bit < 64; bit += bits_) {
            packed |= static_cast<std::uint64_t>(*label++ - lowest_) << bit;
        }
        word = packed;
    }
}

void Labels::unpack(std::span<Label> labels) const
{
    if (bits_ == 0) {
        std::ranges::fill(labels, lowest_);
    }
    const unsigned bits = bits_;
    const Label lowest = lowest_;
    auto label = labels.begin();
    for (const std::uint64_t word : words_) {
        for (unsigned bit = 0; bit < 64; bit += bits) {
            *label++ = lowest + ((word >> bit) & ((1U << bits) - 1));
        }
    }
}

} // namespace atrium::rooms
