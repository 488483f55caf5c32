// An octree or a quadtree over a mesh part's triangles. "Orthtree" is the name for both.
//
// The root is a cube, and each cell is halved at its middle along three axes, or along x and z
// alone. No cost model moves a plane. Triangles are paired, and a pair belongs to the cell that its
// centre is in, so the tree is built by sorting the pairs by Morton code. Levels that would have
// one child are skipped. Neighbouring children that are nearly empty share one leaf, which keeps
// the packets full.
//
// Each triangle is in exactly one leaf. A cell has the padded bounds of all that is below it, so
// the bounds of neighbours may overlap. A search tests four at once, and enters the nearest first.
// The tree never changes once built, so any thread may search it.

#include <atrium/toolkit/internal/orthtree.hpp>

#include <algorithm>

#include <atrium/toolkit/internal/nearest_first.hpp>
#include <atrium/toolkit/internal/packet_filters.hpp>
#include <atrium/toolkit/packets.hpp>

namespace atrium::toolkit {

class Orthtree::Builder {
public:
    Builder(Orthtree& tree, const MeshPart& part, Axes axes) : tree_(tree), part_(part)
    {
        const std::vector<TrianglePair> unsorted = pair_triangles(part);
        const Eigen::Array3d counts(1, axes == Axes::xyz ? 1 : 0, 1);
        const double width = (part.bounds.sizes().cast<double>().array() * counts).maxCoeff();
        const Eigen::Array3d scale = counts * (width > 0 ? ((1U << levels) - 1) / width : 0);
        keys_.reserve(unsorted.size());
        for (const TrianglePair& pair : unsorted) {
            const Eigen::Array3d place =
                ((pair.bounds.center() - part.bounds.min()).cast<double>().array() * scale).max(0);
            // Height comes first, so that a leaf which octants share is flat, as floors are.
            keys_.push_back({spread(place.y()) << 2U | spread(place.x()) << 1U | spread(place.z()),
                             static_cast<std::uint32_t>(keys_.size())});
        }
        std::ranges::sort(keys_, {}, &Key::code);
        pairs_.reserve(keys_.size());
        for (const Key& key : keys_) {
            pairs_.push_back(unsorted[key.pair]);
        }
    }

    void build()
    {
        // Leaves are about two thirds full.
        tree_.packets_.reserve(packet_count(pairs_.size()) * 3 / 2);
        Box bounds;
        tree_.root_ = add_cell(keys_, bounds);
        tree_.quads_.shrink_to_fit();
        tree_.packets_.shrink_to_fit();
    }

private:
    /// A cell with no more pairs than this is a leaf. They fill one packet.
    static constexpr std::size_t leaf_pairs = TrianglePacket::pairs;

    struct Key {
        std::uint64_t code;
        std::uint32_t pair;
    };
    using Run = std::span<const Key>;

    struct Children {
        std::array<Run, 8> runs;
        std::size_t count = 0;
    };

    /// Moves each bit of a coordinate to three times its place.
    static std::uint64_t spread(double coordinate)
    {
        auto bits =
            std::min<std::uint64_t>(static_cast<std::uint64_t>(coordinate), (1U << levels) - 1);
        bits = (bits | bits << 32U) & 0x001F00000000FFFFU;
        bits = (bits | bits << 16U) & 0x001F0000FF0000FFU;
        bits = (bits | bits << 8U) & 0x100F00F00F00F00FU;
        bits = (bits | bits << 4U) & 0x10C30C30C30C30C3U;
        return (bits | bits << 2U) & 0x1249249249249249U;
    }

    /// The highest bit in which a run's codes differ, or -1 if they are all the same.
    static int first_difference(Run run)
    {
        return static_cast<int>(std::bit_width(run.front().code ^ run.back().code)) - 1;
    }

    /// Halves a run along each axis of the level that starts at `lowest_bit`, but leaves whole a
    /// half that fits in a leaf.
    static void divide(Run run, int lowest_bit, Children& children)
    {
        const int bit = first_difference(run);
        if (run.size() <= leaf_pairs || bit < lowest_bit) {
            children.runs[children.count++] = run;
            return;
        }
        const auto upper = std::ranges::partition_point(
            run, [&](const Key& key) { return (key.code >> bit & 1U) == 0; });
        divide({run.begin(), upper}, lowest_bit, children);
        divide({upper, run.end()}, lowest_bit, children);
    }

    Cell add_leaf(Run run, Box& bounds)
    {
        const auto pairs = std::span(pairs_).subspan(run.data() - keys_.data(), run.size());
        for (const TrianglePair& pair : pairs) {
            bounds.extend(pair.bounds);
        }
        bounds = padded(bounds);
        const auto first = static_cast<std::uint32_t>(tree_.packets_.size());
        append_packets(part_, pairs, tree_.packets_);
        return {first, static_cast<std::uint32_t>(packet_count(pairs.size())), 1};
    }

    /// Also sets `bounds`, which must be empty.
    Cell add_cell(Run run, Box& bounds)
    {
        // On a plan, triangles that lie above one another cannot be separated.
        if (run.size() <= leaf_pairs || first_difference(run) < 0) {
            return add_leaf(run, bounds);
        }
        Children children;
        divide(run, first_difference(run) / 3 * 3, children);
        ATRIUM_ASSERT(children.count >= 2);
        const Cell cell{static_cast<std::uint32_t>(tree_.quads_.size()),
                        children.count > 4 ? 2U : 1U, 0};
        tree_.quads_.resize(cell.first + cell.count);
        for (std::size_t i = 0; i < children.count; ++i) {
            Box inner;
            const Cell child = add_cell(children.runs[i], inner);
            Quad& quad = tree_.quads_[cell.first + i / 4];
            quad.cells[i % 4] = child;
            quad.bounds.set_box(i % 4, inner);
            bounds.extend(inner);
        }
        return cell;
    }

    Orthtree& tree_;
    const MeshPart& part_;
    /// Both are in Morton order.
    std::vector<Key> keys_;
    std::vector<TrianglePair> pairs_;
};

Orthtree::Orthtree(const MeshPart& part, Axes axes)
{
    Builder(*this, part, axes).build();
}

/// Of `probe`, this reads only Probe::wanted and Probe::nodes_visited.
template <class Test, class Visitor>
Visit Orthtree::descend(Test& test, const Probe& probe, const Visitor& visit_packet) const
{
    // Each level leaves at most seven children waiting.
    NearestFirst<7 * levels + 1> stack;
    const Quad* const quads = quads_.data();
    for (Cell cell = root_;;) {
        if (cell.is_leaf == 0) {
            count_node(probe);
            stack.start_siblings();
            for (std::uint32_t quad = cell.first; quad < cell.first + cell.count; ++quad) {
                for_each_reached(quads[quad].bounds, test, probe, [&](int lane, float distance) {
                    stack.push(4 * quad + lane, distance);
                });
            }
        } else {
            for (const auto& packet : std::span(packets_).subspan(cell.first, cell.count)) {
                if (visit_packet(packet) == Visit::stop) {
                    return Visit::stop;
                }
            }
            test.refresh();
        }
        std::uint32_t next = 0;
        if (!stack.pop(test.limit(), next)) {
            return Visit::more;
        }
        cell = quads[next / 4].cells[next % 4];
    }
}

ATRIUM_FLATTEN Visit Orthtree::visit(std::uint32_t part, const Probe& probe,
                                     Traversal::TriangleVisitor visitor) const
{
    SlabTest test(probe);
    return descend(test, probe, [&](const TrianglePacket& packet) {
        return visit_touched_pairs(packet, part, test, visitor);
    });
}

ATRIUM_FLATTEN Visit Orthtree::visit_packets(std::uint32_t part, const Probe& probe,
                                             Traversal::PacketVisitor visitor) const
{
    SlabTest test(probe);
    return descend(test, probe,
                   [&](const TrianglePacket& packet) { return visitor(part, packet); });
}

ATRIUM_FLATTEN Visit Orthtree::visit_nearest(std::uint32_t part, const Vec3& point,
                                             const float& radius,
                                             Traversal::TriangleVisitor visitor) const
{
    BallTest test(point, radius);
    return descend(test, Probe(), [&](const TrianglePacket& packet) {
        return visit_nearest_lanes(packet, part, point, radius, visitor);
    });
}

} // namespace atrium::toolkit
