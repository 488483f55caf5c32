#include "labels.hpp"

#include <algorithm>
#include <cstring>

#include <atrium/detail/platform.hpp>

#include "shorts.hpp"

namespace atrium::rooms {

PackedLabels::PackedLabels(std::span<const Label> labels) : only_(labels.front())
{
    Shorts differences{};
    Shorts all_bits{};
    for (std::size_t i = 0; i < labels.size(); i += 8) {
        const Shorts some = load_shorts(&labels[i]);
        differences |= some ^ static_cast<std::int16_t>(only_);
        all_bits |= some;
    }
    if (lane_bits(differences != 0) == 0) {
        return;
    }
    const auto repeats = [&](std::size_t row, std::size_t back) {
        return row >= back &&
               std::memcmp(&labels[row * 16], &labels[(row - back) * 16], 16 * sizeof(Label)) == 0;
    };
    rows_.resize(labels.size() / 16);
    std::array<std::uint8_t, 256> kept{};
    std::size_t count = 0;
    for (std::size_t row = 0; row < rows_.size(); ++row) {
        if (repeats(row, 1)) {
            rows_[row] = rows_[row - 1];
        } else if (repeats(row, 16)) {
            rows_[row] = rows_[row - 16];
        } else {
            rows_[row] = count;
            kept[count++] = row;
        }
    }
    const auto bytes_at = [&](int shift) {
        std::vector<std::uint8_t> bytes(count * 16);
        for (std::size_t i = 0; i < bytes.size(); i += 8) {
            store_shorts(load_shorts(&labels[kept[i / 16] * 16 + i % 16]) >> shift, &bytes[i]);
        }
        return bytes;
    };
    low_ = bytes_at(0);
    if (lane_bits(all_bits > 255) != 0) {
        high_ = bytes_at(8);
    }
}

void PackedLabels::unpack(std::span<Label> labels) const
{
    if (low_.empty()) {
        std::ranges::fill(labels, only_);
        return;
    }
    ATRIUM_ASSERT(rows_.size() * 16 == labels.size());
    for (std::size_t i = 0; i < labels.size(); i += 8) {
        const std::size_t at = rows_[i / 16] * 16 + i % 16;
        const Shorts low = load_shorts(&low_[at]);
        store_shorts(high_.empty() ? low : low | load_shorts(&high_[at]) << 8, &labels[i]);
    }
}

} // namespace atrium::rooms
