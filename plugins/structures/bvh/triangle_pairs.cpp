// Pairs triangles that share an edge, so that a leaf stores four corners for two of them, and the
// builder has half as many items to sort.
//
// It is a greedy matching in one pass. A hash table holds the edges of the triangles that have no
// partner yet, and each new triangle takes the neighbour with which it makes the tightest box.
// Every triangle ends up in exactly one item. A missed pair only costs memory, so the table does
// not resolve collisions.

#include <bit>

#include "large_pages.hpp"
#include "mesh_tree.hpp"

namespace atrium::bvh {
namespace {

/// In triangles. Partners are sought only within a run, which is one job for a worker. Shorter runs
/// miss more pairs, and a longer one's items would not fit the table's 16-bit entries.
constexpr std::size_t shortest_run = 512;
constexpr std::size_t longest_run = 16384;

/// Pairs the triangles of one run, in the order in which they are stored.
class TrianglePairer {
public:
    TrianglePairer(const MeshPart& part, std::uint32_t first, std::span<BuildItem> items)
        : part_(part), first_(first), items_(items), open_edges_(std::bit_ceil(8 * items.size()))
    {
    }

    /// Returns how many of the items it has filled.
    std::size_t match()
    {
        for (std::uint32_t i = 0; i < items_.size(); ++i) {
            add(first_ + i);
        }
        for (BuildItem& item : items_.first(count_)) {
            item = {item.box().padded(), item.first(), item.second()};
        }
        return count_;
    }

private:
    void add(std::uint32_t triangle)
    {
        const std::array<Vec3, 3> corners = part_.corners(triangle);
        PackedBox box;
        std::array<std::uint32_t, 3> hashes{};
        for (std::size_t i = 0; i < 3; ++i) {
            box.extend({to_float4(corners[i]), to_float4(corners[i])});
            for (const float coordinate : corners[i]) {
                hashes[i] = std::rotl(hashes[i] ^ std::bit_cast<std::uint32_t>(coordinate), 13) *
                            0x9E3779B1U;
            }
        }
        // An edge is named by the corner that it ends at, which would be its triangle's base.
        const auto before = [](std::size_t corner) { return (corner + 2) % 3; };
        BuildItem* best = nullptr;
        BuildItem joined;
        // A pair's box must have under this share of the summed areas of its triangles' boxes. For
        // the two halves of a rectangle, the share is a half.
        float least = 1.2F;
        for (std::uint32_t base = 0; base < 3; ++base) {
            const std::uint32_t noted = entry(hashes[base], hashes[before(base)]);
            if (noted == 0 || items_[noted / 4].second() != TrianglePacket::no_triangle) {
                continue;
            }
            BuildItem& other = items_[noted / 4];
            const std::uint32_t other_base = noted % 4 - 1;
            const Triangle& indices = part_.triangles[other.first()];
            PackedBox both = other.box();
            both.extend(box);
            const float share = both.half_area() / (other.box().half_area() + box.half_area());
            if (share < least && part_.vertices[indices[other_base]] == corners[before(base)] &&
                part_.vertices[indices[before(other_base)]] == corners[base]) {
                least = share;
                best = &other;
                joined = {both, other.first() | other_base << TrianglePacket::rotation_shift,
                          triangle | base << TrianglePacket::rotation_shift};
            }
        }
        if (best != nullptr) {
            *best = joined;
            return;
        }
        for (std::uint32_t base = 0; base < 3; ++base) {
            entry(hashes[before(base)], hashes[base]) = 4 * count_ + base + 1;
        }
        items_[count_++] = {box, triangle, TrianglePacket::no_triangle};
    }

    /// An edge's entry in the table: four times its item's index, plus one more than the edge's
    /// name. It is zero if there is none. An edge that another has overwritten just finds no
    /// partner.
    std::uint16_t& entry(std::uint32_t from, std::uint32_t to)
    {
        const std::uint64_t hash = std::rotl(from, 7) - to;
        return open_edges_[hash * open_edges_.size() >> 32U];
    }
    static_assert(4 * longest_run <= 0x10000);

    const MeshPart& part_;
    std::uint32_t first_;
    std::span<BuildItem> items_;
    std::vector<std::uint16_t> open_edges_;
    std::size_t count_ = 0;
};

} // namespace

std::vector<BuildItem> pair_triangles(const MeshPart& part, Workers& workers)
{
    auto items = large_array<BuildItem>(part.triangles.size());
    const std::size_t run_length = std::clamp(items.size() / 4 + 1, shortest_run, longest_run);
    std::vector<std::span<BuildItem>> runs((items.size() + run_length - 1) / run_length);
    workers.share(runs.size(), [&](std::size_t run) {
        const std::size_t first = run * run_length;
        const auto room =
            std::span(items).subspan(first, std::min(run_length, items.size() - first));
        runs[run] =
            room.first(TrianglePairer(part, static_cast<std::uint32_t>(first), room).match());
    });
    std::size_t count = 0;
    for (const auto& run : runs) {
        for (const BuildItem& item : run) {
            items[count++] = item;
        }
    }
    items.resize(count);
    return items;
}

} // namespace atrium::bvh
