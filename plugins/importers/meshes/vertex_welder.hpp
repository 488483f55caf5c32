#pragma once

#include <bit>
#include <cstdint>
#include <limits>
#include <utility>
#include <vector>

#include <atrium/error.hpp>
#include <atrium/math.hpp>

namespace atrium::importers {

/// Numbers distinct positions in the order in which they are first seen. It is a hash table with
/// linear probing, which is never more than half full.
class VertexWelder {
public:
    /// No vertex has this index.
    static constexpr std::uint32_t none = std::numeric_limits<std::uint32_t>::max();

    /// Throws if the position is not finite.
    std::uint32_t index_of(const Vec3& position)
    {
        std::uint32_t& slot = slot_of(position);
        if (slot != none) {
            return slot;
        }
        if (!position.allFinite()) {
            throw Error("a vertex is not finite");
        }
        const auto index = static_cast<std::uint32_t>(vertices_.size());
        slot = index;
        vertices_.push_back(position);
        if (2 * vertices_.size() > slots_.size()) {
            slots_.assign(4 * slots_.size(), none);
            for (std::uint32_t i = 0; i <= index; ++i) {
                slot_of(vertices_[i]) = i;
            }
        }
        return index;
    }

    [[nodiscard]] std::vector<Vec3> vertices() && { return std::move(vertices_); }

private:
    /// Returns the slot that holds a position, or the empty one where it belongs.
    std::uint32_t& slot_of(const Vec3& position)
    {
        std::uint64_t hash = 0;
        for (int axis = 0; axis < 3; ++axis) {
            // Adding zero turns -0 into 0.
            hash += std::bit_cast<std::uint32_t>(position[axis] + 0.0F);
            hash *= 0x9E3779B97F4A7C15U;
            hash ^= hash >> 32U;
        }
        const std::size_t mask = slots_.size() - 1;
        std::size_t at = hash & mask;
        while (slots_[at] != none && vertices_[slots_[at]] != position) {
            at = (at + 1) & mask;
        }
        return slots_[at];
    }

    /// Its size is a power of two.
    std::vector<std::uint32_t> slots_ = std::vector<std::uint32_t>(64, none);
    std::vector<Vec3> vertices_;
};

} // namespace atrium::importers
