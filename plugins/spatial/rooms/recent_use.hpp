#pragma once

#include <array>
#include <atomic>
#include <chrono>

#include "lattice.hpp"

namespace atrium::rooms {

/// Remembers which columns have lately been asked about by those who cannot wait, such as live
/// sound. Evicting their sites would only make the answers flicker. Any thread may use it, and it
/// takes no lock. A column may be forgotten early, if another takes its slot.
class RecentUse {
public:
    void note(const Cell& column)
    {
        const std::uint64_t hash = hash_of(column);
        const std::uint64_t entry = hash << 32U | seconds_now();
        if (std::atomic<std::uint64_t>& slot = slots_[hash >> shift]; slot != entry) {
            slot = entry;
        }
    }

    [[nodiscard]] bool has(const Cell& column) const
    {
        const std::uint64_t hash = hash_of(column);
        const std::uint64_t entry = slots_[hash >> shift];
        return entry != 0 && entry >> 32U == static_cast<std::uint32_t>(hash) &&
               seconds_now() - static_cast<std::uint32_t>(entry) <= seconds_kept;
    }

private:
    static constexpr std::uint32_t seconds_kept = 10;
    static constexpr unsigned shift = 64 - 12;

    [[nodiscard]] static std::uint64_t hash_of(const Cell& column)
    {
        return static_cast<std::uint64_t>(column.x()) * 0x9E3779B97F4A7C15U +
               static_cast<std::uint64_t>(column.z()) * 0xC2B2AE3D27D4EB4FU;
    }
    [[nodiscard]] static std::uint32_t seconds_now()
    {
        using std::chrono::steady_clock;
        return steady_clock::now().time_since_epoch() / std::chrono::seconds(1);
    }

    /// Each has the low half of a column's hash, and then the time.
    std::array<std::atomic<std::uint64_t>, std::size_t{1} << (64 - shift)> slots_{};
};

} // namespace atrium::rooms
