#include <map>
#include <random>

#include "site.hpp"

namespace atrium::testing {
namespace {

using Voxel = Eigen::Array3i;

/// Random boxes on a coarse grid, where a flood fill gives the exact rooms.
class BlockWorld {
public:
    static constexpr int side = 18;
    static constexpr int count = side * side * side;
    static constexpr float metres = 2.3F;
    static constexpr int matter = -1;
    static constexpr int outside = 1;

    BlockWorld(Site& site, std::mt19937& random) : site_(site)
    {
        site.block({-400, -1, -400}, {400, metres, 400});
        mark({0, 0, 0}, {side, 1, side});
        for (int i = 0; i < 6; ++i) {
            add_building(random);
        }
        flood(count - 1, outside);
        for (int index = 0; index < count; ++index) {
            flood(index, index + 2);
        }
    }

    [[nodiscard]] static Voxel voxel_at(int index)
    {
        return {index % side, index / side % side, index / side / side};
    }
    [[nodiscard]] int room_at(int index) const { return rooms_[index]; }
    [[nodiscard]] float volume_of(int room) const
    {
        return static_cast<float>(std::ranges::count(rooms_, room)) * metres * metres * metres;
    }

private:
    void mark(const Voxel& low, const Voxel& high)
    {
        for (int index = 0; index < count; ++index) {
            if ((voxel_at(index) >= low).all() && (voxel_at(index) < high).all()) {
                rooms_[index] = matter;
            }
        }
    }

    /// Now and then it lacks a side. Air stays all round the grid's edge.
    void add_building(std::mt19937& random)
    {
        const auto below = [&](int end) { return static_cast<int>(random() % end); };
        const Voxel low{1 + below(8), below(2) * below(6), 1 + below(8)};
        const Voxel high = low + Voxel{3 + below(6), 3 + below(8), 3 + below(6)};
        for (int wall = 0; wall < 6; ++wall) {
            Voxel from = low;
            Voxel to = high;
            from[wall / 2] = wall % 2 == 0 ? low[wall / 2] : high[wall / 2] - 1;
            to[wall / 2] = from[wall / 2] + 1;
            if (below(8) != 0) {
                mark(from, to);
                site_.block(from.cast<float>() * metres, to.cast<float>() * metres);
            }
        }
    }

    void flood(int seed, int room)
    {
        for (std::vector<Voxel> pending{voxel_at(seed)}; !pending.empty();) {
            const Voxel voxel = pending.back();
            pending.pop_back();
            const int index = voxel.x() + side * (voxel.y() + side * voxel.z());
            if ((voxel < 0).any() || (voxel >= side).any() || rooms_[index] != 0) {
                continue;
            }
            rooms_[index] = room;
            for (int axis = 0; axis < 3; ++axis) {
                pending.emplace_back(voxel + Eigen::Vector3i::Unit(axis).array());
                pending.emplace_back(voxel - Eigen::Vector3i::Unit(axis).array());
            }
        }
    }

    Site& site_;
    std::vector<int> rooms_ = std::vector<int>(count);
};

TEST(Regions, AgreeWithAFloodFillOfRandomBlocks)
{
    std::size_t rooms = 0;
    for (unsigned seed = 0; seed < 4; ++seed) {
        SCOPED_TRACE(seed);
        std::mt19937 random(seed);
        // No opening among these blocks is narrow enough to part two rooms.
        Site site("bvh", "{max_opening_width: 1}");
        const BlockWorld blocks(site, random);
        site.commit();

        // A room with a way out may be a region of its own, but the flood fill runs through it.
        std::vector<RegionId> unsealed{site.lookup->all()[0].id};
        for (std::size_t next = 0; next < unsealed.size(); ++next) {
            for (const Aperture& way : site.search->of(unsealed[next])) {
                if (way.open && std::ranges::count(unsealed, way.to) == 0) {
                    unsealed.push_back(way.to);
                }
            }
        }

        std::map<int, RegionId> ids{{BlockWorld::matter, no_region},
                                    {BlockWorld::outside, unsealed[0]}};
        for (int index = 0; index < BlockWorld::count; ++index) {
            const Vec3 point =
                (BlockWorld::voxel_at(index).cast<float>() + 0.5F) * BlockWorld::metres;
            const Region region = site.at(point);
            const RegionId id =
                std::ranges::count(unsealed, region.id) > 0 ? unsealed[0] : region.id;
            const auto [known, is_new] = ids.try_emplace(blocks.room_at(index), id);
            ASSERT_EQ(id, known->second) << point.transpose();
            if (is_new) {
                EXPECT_THAT(region.volume, about(blocks.volume_of(known->first)));
            }
        }
        EXPECT_EQ(site.room_count(), ids.size() - 2 + unsealed.size() - 1);
        rooms += ids.size() - 2;
    }
    EXPECT_GE(rooms, 8);
}

} // namespace
} // namespace atrium::testing
