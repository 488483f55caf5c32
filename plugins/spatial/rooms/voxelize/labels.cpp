#include "labels.hpp"

#include <algorithm>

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
    const auto bytes_at = [&](int shift) {
        std::vector<std::uint8_t> bytes(labels.size());
        for (std::size_t i = 0; i < labels.size(); i += 8) {
            store_shorts(load_shorts(&labels[i]) >> shift, &bytes[i]);
        }
        return bytes;
    };
    if (lane_bits(differences != 0) != 0) {
        low_ = bytes_at(0);
        if (lane_bits(all_bits > 255) != 0) {
            high_ = bytes_at(8);
        }
    }
}

void PackedLabels::unpack(std::span<Label> labels) const
{
    ATRIUM_ASSERT(low_.empty() || low_.size() == labels.size());
    for (std::size_t i = 0; i < labels.size(); i += 8) {
        const Shorts low =
            low_.empty() ? Shorts{} + static_cast<std::int16_t>(only_) : load_shorts(&low_[i]);
        store_shorts(high_.empty() ? low : low | load_shorts(&high_[i]) << 8, &labels[i]);
    }
}

} // namespace atrium::rooms
