// Pairs triangles that share an edge, so that a leaf stores four corners for two of them, and the
// builder has half as many items to sort.
//
// It is a matching in the graph of neighbours, which a hash table of edges finds. Each triangle in
// turn takes the free neighbour with which it makes the tightest box. One that is left over then
// takes a neighbour whose partner can pair with another leftover (an augmenting path of three
// edges). Every triangle ends up in exactly one item. A missed pair only costs memory, so the table
// does not resolve collisions.

#include <bit>

#include "large_pages.hpp"
#include "mesh_tree.hpp"

namespace atrium::bvh {
namespace {

/// In triangles. Partners are sought only within a run, which is one job for a worker. Shorter runs
/// miss more pairs in a mesh whose triangles are in no order, and a longer one's table would not
/// stay in the cache.
constexpr std::size_t run_length = 65536;

/// A pair's box must have under this share of the summed areas of its triangles' boxes. For the two
/// halves of a rectangle, the share is a half.
constexpr float max_area_share = 1.5F;

/// Pairs the triangles of one run, in the order in which they are stored.
class TrianglePairer {
public:
    TrianglePairer(const MeshPart& part, std::uint32_t first, std::span<BuildItem> items)
        : part_(part), first_(first), items_(items), twins_(items.size()), joined_(items.size())
    {
    }

    /// Returns how many of the items it has filled.
    std::size_t match()
    {
        find_twins();
        for (std::uint32_t triangle = 0; triangle < items_.size(); ++triangle) {
            if (joined_[triangle] == no_edge) {
                join(best_free_edge(triangle, triangle));
            }
        }
        for (std::uint32_t triangle = 0; triangle < items_.size(); ++triangle) {
            for (std::uint32_t base = 0; base < 3 && joined_[triangle] == no_edge; ++base) {
                take_over(edge_of(triangle, base));
            }
        }
        return write_items();
    }

private:
    /// Four times a triangle's index in the run, plus one more than the corner that the edge ends
    /// at, which would be the triangle's base.
    using Edge = std::uint32_t;
    static constexpr Edge no_edge = 0;

    static Edge edge_of(std::uint32_t triangle, std::uint32_t base)
    {
        return 4 * triangle + base + 1;
    }
    static std::uint32_t before(std::uint32_t corner) { return (corner + 2) % 3; }
    Edge& twin_of(Edge edge) { return twins_[edge / 4][edge % 4 - 1]; }

    /// Also gives each triangle's item its box.
    void find_twins()
    {
        std::vector<Edge> table(std::bit_ceil(4 * items_.size()));
        const auto entry = [&](std::uint32_t from, std::uint32_t to) -> Edge& {
            const std::uint64_t hash = std::rotl(from, 7) - to;
            return table[hash * table.size() >> 32U];
        };
        for (std::uint32_t triangle = 0; triangle < items_.size(); ++triangle) {
            const std::array<Vec3, 3> corners = part_.corners(first_ + triangle);
            PackedBox box;
            std::array<std::uint32_t, 3> hashes{};
            for (std::size_t i = 0; i < 3; ++i) {
                box.extend({to_float4(corners[i]), to_float4(corners[i])});
                for (const float coordinate : corners[i]) {
                    hashes[i] =
                        std::rotl(hashes[i] ^ std::bit_cast<std::uint32_t>(coordinate), 13) *
                        0x9E3779B1U;
                }
            }
            items_[triangle] = {box, first_ + triangle, TrianglePacket::no_triangle};
            for (std::uint32_t base = 0; base < 3; ++base) {
                const Edge other = entry(hashes[base], hashes[before(base)]);
                const Triangle& indices = part_.triangles[first_ + other / 4];
                if (other != no_edge && other / 4 != triangle && twin_of(other) == no_edge &&
                    part_.vertices[indices[other % 4 - 1]] == corners[before(base)] &&
                    part_.vertices[indices[before(other % 4 - 1)]] == corners[base]) {
                    twin_of(other) = edge_of(triangle, base);
                    twins_[triangle][base] = other;
                } else {
                    entry(hashes[before(base)], hashes[base]) = edge_of(triangle, base);
                }
            }
        }
    }

    [[nodiscard]] PackedBox box_of_pair(Edge edge)
    {
        PackedBox both = items_[edge / 4].box();
        both.extend(items_[twin_of(edge) / 4].box());
        return both;
    }

    [[nodiscard]] float area_share(Edge edge)
    {
        return box_of_pair(edge).half_area() /
               (items_[edge / 4].box().half_area() + items_[twin_of(edge) / 4].box().half_area());
    }

    /// The edge across which a triangle makes the tightest box with a free one other than `spared`.
    Edge best_free_edge(std::uint32_t triangle, std::uint32_t spared)
    {
        Edge best = no_edge;
        float least = max_area_share;
        for (std::uint32_t base = 0; base < 3; ++base) {
            const Edge twin = twins_[triangle][base];
            if (twin != no_edge && twin / 4 != spared && joined_[twin / 4] == no_edge) {
                const float share = area_share(edge_of(triangle, base));
                best = share < least ? edge_of(triangle, base) : best;
                least = std::min(least, share);
            }
        }
        return best;
    }

    void join(Edge edge)
    {
        if (edge != no_edge) {
            joined_[edge / 4] = edge;
            joined_[twin_of(edge) / 4] = twin_of(edge);
        }
    }

    /// Takes the neighbour across an edge from its partner, if that can have another.
    void take_over(Edge edge)
    {
        const Edge twin = twin_of(edge);
        if (twin == no_edge || joined_[twin / 4] == no_edge) {
            return;
        }
        const Edge instead = best_free_edge(twin_of(joined_[twin / 4]) / 4, edge / 4);
        if (instead != no_edge && area_share(edge) < max_area_share) {
            join(instead);
            join(edge);
        }
    }

    /// A pair is written at its first triangle's turn, so no box is overwritten before it is read.
    std::size_t write_items()
    {
        const auto entry_of = [&](Edge edge) {
            return (first_ + edge / 4) | (edge % 4 - 1U) << TrianglePacket::rotation_shift;
        };
        std::size_t count = 0;
        for (std::uint32_t triangle = 0; triangle < items_.size(); ++triangle) {
            const Edge edge = joined_[triangle];
            if (edge == no_edge) {
                items_[count++] = {items_[triangle].box().padded(), first_ + triangle,
                                   TrianglePacket::no_triangle};
            } else if (twin_of(edge) > edge) {
                items_[count++] = {box_of_pair(edge).padded(), entry_of(edge),
                                   entry_of(twin_of(edge))};
            }
        }
        return count;
    }

    const MeshPart& part_;
    std::uint32_t first_;
    std::span<BuildItem> items_;
    /// For each edge, the one that runs the other way in a neighbour.
    std::vector<std::array<Edge, 3>> twins_;
    /// For each triangle, the edge that it shares with its partner.
    std::vector<Edge> joined_;
};

} // namespace

std::vector<BuildItem> pair_triangles(const MeshPart& part, Workers& workers)
{
    auto items = large_array<BuildItem>(part.triangles.size());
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
