#pragma once

// Buildings whose rooms are known, because they were drawn room by room.

#include <algorithm>
#include <random>
#include <vector>

#include <atrium/math.hpp>

namespace atrium::testing {

/// A building of boxes, and the rooms that a person would see in it.
struct Blueprint {
    /// Each room's air, with its furniture.
    std::vector<Box> rooms;
    /// The holes in walls that lead from one room to another.
    std::vector<Box> doorways;
    /// The holes in walls that lead outside.
    std::vector<Box> windows;
    std::vector<Box> furniture;
    /// The thickness of each room's own shell. Two rooms that adjoin are twice this far apart.
    float lining = 0.1F;

    /// Returns the furniture, and each room's shell without the holes.
    [[nodiscard]] std::vector<Box> blocks() const
    {
        std::vector<Box> walls;
        walls.reserve(rooms.size());
        for (const Box& room : rooms) {
            walls.emplace_back(room.min().array() - lining, room.max().array() + lining);
        }
        for (const auto* holes : {&rooms, &doorways, &windows}) {
            for (const Box& hole : *holes) {
                walls = without(walls, hole);
            }
        }
        walls.insert(walls.end(), furniture.begin(), furniture.end());
        return walls;
    }

private:
    static std::vector<Box> without(const std::vector<Box>& boxes, const Box& hole)
    {
        std::vector<Box> pieces;
        for (Box rest : boxes) {
            if (rest.intersection(hole).sizes().minCoeff() < 1e-4F) {
                pieces.push_back(rest);
                continue;
            }
            for (int axis = 0; axis < 3; ++axis) {
                if (rest.min()[axis] < hole.min()[axis] - 1e-4F) {
                    pieces.push_back(rest);
                    pieces.back().max()[axis] = rest.min()[axis] = hole.min()[axis];
                }
                if (rest.max()[axis] > hole.max()[axis] + 1e-4F) {
                    pieces.push_back(rest);
                    pieces.back().min()[axis] = rest.max()[axis] = hole.max()[axis];
                }
            }
        }
        return pieces;
    }
};

/// Draws one furnished storey at random. A rectangle is split again and again into rooms, with a
/// corridor along some of the cuts, and adjoining rooms get doorways.
class Architect {
public:
    explicit Architect(unsigned seed) : random_(seed) {}

    Blueprint draw()
    {
        plan_.lining = between(0.04F, 0.16F);
        divide({Vec3::Zero(), Vec3(between(9, 20), between(2.4F, 3.6F), between(7, 14))});
        Box whole;
        for (std::size_t i = 0; i < plan_.rooms.size(); ++i) {
            whole.extend(plan_.rooms[i]);
            for (std::size_t j = 0; j < i; ++j) {
                connect(plan_.rooms[i], plan_.rooms[j]);
            }
        }
        for (const Box& room : plan_.rooms) {
            add_windows(room, whole);
            furnish(room);
        }
        return plan_;
    }

private:
    /// Unlike the standard distributions, this draws the same numbers with every library.
    float between(float low, float high)
    {
        return low + (high - low) * static_cast<float>(random_() >> 8U) / (1U << 24U);
    }
    bool chance(float share) { return between(0, 1) < share; }
    static float width_of(const Box& room) { return std::min(room.sizes().x(), room.sizes().z()); }

    void divide(const Box& space)
    {
        constexpr float narrowest = 1.5F;
        const int axis = space.sizes().x() > space.sizes().z() ? 0 : 2;
        const float length = space.sizes()[axis];
        if (length < between(3.5F, 11)) {
            plan_.rooms.push_back(space);
            return;
        }
        const bool has_corridor = length > 7 && width_of(space) > 4 && chance(0.5F);
        const float gap = 2 * plan_.lining + (has_corridor ? between(1.1F, 2.4F) : 0) +
                          (has_corridor ? 2 * plan_.lining : 0);
        Box first = space;
        Box second = space;
        first.max()[axis] = space.min()[axis] + between(narrowest, length - gap - narrowest);
        second.min()[axis] = first.max()[axis] + gap;
        if (has_corridor) {
            Box& corridor = plan_.rooms.emplace_back(space);
            corridor.min()[axis] = first.max()[axis] + 2 * plan_.lining;
            corridor.max()[axis] = second.min()[axis] - 2 * plan_.lining;
        }
        divide(first);
        divide(second);
    }

    /// Narrows a wall to a hole at some place along it, at least 15 cm from either end.
    Box hole_in(Box wall, int along, float width)
    {
        wall.min()[along] = between(wall.min()[along] + 0.15F, wall.max()[along] - 0.15F - width);
        wall.max()[along] = wall.min()[along] + width;
        return wall;
    }

    void connect(const Box& a, const Box& b)
    {
        const Vec3 reach(2.01F * plan_.lining, 0, 2.01F * plan_.lining);
        const Box shared = a.intersection(b);
        const int across = shared.sizes().x() < shared.sizes().z() ? 0 : 2;
        const float length = shared.sizes()[2 - across];
        if (shared.sizes()[across] < -reach.x() || length < 1.1F || chance(0.35F)) {
            return;
        }
        Box wall = shared;
        std::swap(wall.min()[across], wall.max()[across]);
        const bool is_double = length > 3 && chance(0.3F);
        const float width = is_double ? between(1.2F, std::min(2.2F, 0.45F * length))
                                      : between(0.7F, std::min(1.0F, length - 0.3F));
        // Some doorways in long walls have no lintel.
        if (length < 3 * width || chance(0.8F)) {
            wall.max().y() = between(1.95F, 2.2F);
        }
        plan_.doorways.push_back(hole_in(wall, 2 - across, width));
    }

    void add_windows(const Box& room, const Box& whole)
    {
        for (int side = 0; side < 4; ++side) {
            const int across = side / 2 * 2;
            const float face = (side % 2 == 0 ? room.min() : room.max())[across];
            const float length = room.sizes()[2 - across];
            if (face == (side % 2 == 0 ? whole.min() : whole.max())[across] && length > 1.4F &&
                chance(0.5F)) {
                Box wall = room;
                wall.min()[across] = face - plan_.lining;
                wall.max()[across] = face + plan_.lining;
                wall.min().y() = chance(0.25F) ? 0 : between(0.6F, 1.1F);
                wall.max().y() = between(2, 2.25F);
                plan_.windows.push_back(hole_in(wall, 2 - across, between(0.6F, 0.6F * length)));
            }
        }
    }

    /// Finds a place for a piece of furniture, which leaves 80 cm before each doorway. One that
    /// stands free also leaves a way round it. Returns an empty box if the place is taken.
    Box place(const Box& room, Vec3 size, bool at_a_wall)
    {
        const int across = chance(0.5F) ? 2 : 0;
        if (across == 0) {
            std::swap(size.x(), size.z());
        }
        const float margin = at_a_wall ? 0 : 0.7F;
        const Vec3 slack = room.sizes() - size;
        if (std::min(slack.x(), slack.z()) < std::max(2 * margin, 1.0F)) {
            return {};
        }
        Vec3 offset(between(margin, slack.x() - margin), 0, 0);
        offset.z() = between(margin, slack.z() - margin);
        if (at_a_wall) {
            offset[across] = chance(0.5F) ? 0 : slack[across];
        }
        const Box piece(room.min() + offset, room.min() + offset + size);
        const auto is_within = [&](float distance) {
            return [&piece, distance](const Box& other) {
                return other.exteriorDistance(piece) < distance;
            };
        };
        const bool is_taken = std::ranges::any_of(plan_.doorways, is_within(0.8F)) ||
                              std::ranges::any_of(taken_, is_within(std::max(margin, 0.01F)));
        return is_taken ? Box() : taken_.emplace_back(piece);
    }

    void add_piece(const Box& room, float length, float height, float depth, bool at_a_wall)
    {
        if (const Box piece = place(room, {length, height, depth}, at_a_wall); !piece.isEmpty()) {
            plan_.furniture.push_back(piece);
        }
    }

    void add_table(const Box& room, float length, float depth)
    {
        const Box table = place(room, {length, 0.75F, depth}, chance(0.4F));
        if (table.isEmpty()) {
            return;
        }
        const Vec3 leg(0.06F, 0.7F, 0.06F);
        plan_.furniture.emplace_back(table.min() + Vec3(0, leg.y(), 0), table.max());
        for (const float x : {table.min().x(), table.max().x() - leg.x()}) {
            for (const float z : {table.min().z(), table.max().z() - leg.z()}) {
                plan_.furniture.emplace_back(Vec3(x, 0, z), Vec3(x, 0, z) + leg);
            }
        }
    }

    void furnish(const Box& room)
    {
        taken_.clear();
        const auto tries = static_cast<int>(room.sizes().x() * room.sizes().z() / 2);
        for (int i = 0; i < tries; ++i) {
            const float kind = between(0, 5);
            const float length = between(0.8F, 2.4F);
            const float tall = between(1.7F, 2.2F);
            const float share = between(0, 1);
            if (kind < 1) { // A wardrobe.
                add_piece(room, length, tall, 0.6F, true);
            } else if (kind < 2) { // A bookcase, which may stand free.
                add_piece(room, 1.5F * length, tall, 0.35F, share < 0.3F);
            } else if (kind < 3) { // A bed, a sofa or a counter.
                add_piece(room, length, 0.45F + 0.5F * share, between(0.6F, 1.6F), true);
            } else if (kind < 4) {
                add_table(room, length, 0.7F + 0.5F * share);
            } else if (width_of(room) > 4) { // A pillar.
                add_piece(room, 0.25F + 0.4F * share, room.sizes().y(), 0.25F + 0.4F * share,
                          false);
            }
        }
    }

    std::mt19937 random_;
    Blueprint plan_;
    /// The space that the furniture of the current room takes.
    std::vector<Box> taken_;
};

} // namespace atrium::testing
