#pragma once

#include <algorithm>
#include <cstddef>

namespace atrium {

/// Decides when a pool or a scratch vector should give memory back.
///
/// Freeing at every dip would make steady frames allocate again, so it waits until the use has
/// fallen far below its peak. The peak then starts afresh, so a trim that costs as much as the peak
/// is paid for by the growth and the fall before it.
class HighWaterMark {
public:
    /// Notes that this many items were needed at once.
    void note(std::size_t count) { peak_ = std::max(peak_, count); }

    /// Notes how many items are in use, and returns true once for each fall that is worth a trim.
    [[nodiscard]] bool should_trim(std::size_t count)
    {
        note(count);
        if (peak_ < least_peak || count * least_fall >= peak_) {
            return false;
        }
        peak_ = count;
        return true;
    }

private:
    /// In items. Fewer take at most a few hundred kilobytes, which is not worth a trim.
    static constexpr std::size_t least_peak = 1024;
    /// A ratio. A frame that moves every object needs three times the objects that remain after it:
    /// the new ones, the old ones, and those of a reader who is a frame behind. It must not trim.
    static constexpr std::size_t least_fall = 4;

    std::size_t peak_ = 0;
};

} // namespace atrium
