// Pairs triangles, and packs the pairs.
//
// Pairing is a greedy matching. Each triangle looks in a hash table for a waiting one that has one
// of its edges in reverse, and otherwise leaves its own three edges there. Entries overwrite each
// other, which at worst leaves a triangle alone, since a match is confirmed by its corners.

#include <atrium/toolkit/packets.hpp>

#include <bit>

#include <atrium/detail/platform.hpp>
#include <atrium/toolkit/bounds.hpp>

namespace atrium::toolkit {
namespace {

constexpr std::uint32_t nobody = TrianglePacket::no_triangle;

/// A pair's box may have at most this many times the area of its triangles' boxes together. A
/// looser pair would cost a search more than its smaller packet saves.
constexpr float loosest_pair = 1.2F;

/// In entries. A larger table falls out of the cache, and finds few more neighbours.
constexpr std::size_t most_waiting_edges = 1U << 18U;

class EdgeMatcher {
public:
    explicit EdgeMatcher(const MeshPart& part)
        : part_(part),
          waiting_(std::min(std::bit_ceil(4 * part.triangles.size()), most_waiting_edges), nobody)
    {
    }

    void add(std::uint32_t triangle, std::vector<TrianglePair>& pairs)
    {
        const std::array<Vec3, 3> corners = part_.corners(triangle);
        const Box bounds = bounds_of(corners);
        const std::array keys{key_of(corners[0]), key_of(corners[1]), key_of(corners[2])};
        for (std::uint32_t base = 0; base < 3; ++base) {
            // The shared edge runs to a triangle's base from the corner before it.
            const std::uint32_t last = (base + 2) % 3;
            const std::uint32_t found = slot(keys[base], keys[last]);
            if (found != nobody && join(pairs[found / 3], found % 3, corners[base], corners[last],
                                        bounds, entry(triangle, base))) {
                return;
            }
        }
        for (std::uint32_t base = 0; base < 3; ++base) {
            slot(keys[(base + 2) % 3], keys[base]) =
                3 * static_cast<std::uint32_t>(pairs.size()) + base;
        }
        pairs.push_back({bounds, {triangle, nobody}});
    }

private:
    static std::uint32_t entry(std::uint32_t triangle, std::uint32_t base)
    {
        return triangle | base << TrianglePacket::rotation_shift;
    }

    static std::uint64_t key_of(const Vec3& corner)
    {
        const auto bits = [&](int axis) { return std::bit_cast<std::uint32_t>(corner[axis]); };
        const std::uint64_t key = bits(0) * 0x9E3779B97F4A7C15U + bits(1) * 0xC2B2AE3D27D4EB4FU +
                                  bits(2) * 0x165667B19E3779F9U;
        return key ^ key >> 32U;
    }

    std::uint32_t& slot(std::uint64_t from, std::uint64_t to)
    {
        return waiting_[(3 * from + to) * 0x9E3779B97F4A7C15U >> 40U & (waiting_.size() - 1)];
    }

    /// Adds `newcomer` to a pair, if that is still one triangle whose edge to its corner `base`
    /// runs between these points, and if they make a tight box.
    bool join(TrianglePair& pair, std::uint32_t base, const Vec3& from, const Vec3& to,
              const Box& bounds, std::uint32_t newcomer) const
    {
        if (pair.entries[1] != nobody) {
            return false;
        }
        const Triangle& indices = part_.triangles[pair.entries[0]];
        const Box both = pair.bounds.merged(bounds);
        if (part_.vertices[indices[(base + 2) % 3]] != from ||
            part_.vertices[indices[base]] != to ||
            half_area(both) > loosest_pair * (half_area(pair.bounds) + half_area(bounds))) {
            return false;
        }
        pair = {both, {entry(pair.entries[0], base), newcomer}};
        return true;
    }

    const MeshPart& part_;
    /// For each edge, three times the index of its triangle's pair, plus the corner that it ends
    /// at.
    std::vector<std::uint32_t> waiting_;
};

void put_pair(const MeshPart& part, const TrianglePair& pair, std::size_t lane,
              TrianglePacket& packet)
{
    if (pair.entries[1] == nobody) {
        packet.set_alone(lane, pair.entries[0], part.corners(pair.entries[0]));
        return;
    }
    for (const std::uint32_t entry : pair.entries) {
        const Triangle& indices = part.triangles[TrianglePacket::triangle_of(entry)];
        const std::uint32_t base = entry >> TrianglePacket::rotation_shift;
        for (int axis = 0; axis < 3; ++axis) {
            auto& row = packet.coordinates[axis];
            row[TrianglePacket::bases + lane] = part.vertices[indices[base]][axis];
            row[TrianglePacket::tips + lane] = part.vertices[indices[(base + 1) % 3]][axis];
        }
        packet.triangles[lane] = entry;
        lane += TrianglePacket::pairs;
    }
}

} // namespace

ATRIUM_FLATTEN std::vector<TrianglePair> pair_triangles(const MeshPart& part)
{
    std::vector<TrianglePair> pairs;
    pairs.reserve(part.triangles.size());
    EdgeMatcher matcher(part);
    for (std::uint32_t triangle = 0; triangle < part.triangles.size(); ++triangle) {
        matcher.add(triangle, pairs);
    }
    return pairs;
}

void append_packets(const MeshPart& part, std::span<const TrianglePair> pairs,
                    std::vector<TrianglePacket>& packets)
{
    for (std::size_t first = 0; first < pairs.size(); first += TrianglePacket::pairs) {
        TrianglePacket& packet = packets.emplace_back();
        for (std::size_t lane = 0; lane < TrianglePacket::pairs; ++lane) {
            // A spare lane repeats the last pair's corners, which keeps the packet's bounds tight.
            put_pair(part, pairs[std::min(first + lane, pairs.size() - 1)], lane, packet);
            if (first + lane >= pairs.size()) {
                packet.triangles[lane] = packet.triangles[lane + TrianglePacket::pairs] = nobody;
            }
        }
    }
}

} // namespace atrium::toolkit
