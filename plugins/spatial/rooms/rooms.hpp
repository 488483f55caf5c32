#pragma once

// The rooms of one snapshot, as far as they have been made. This is what queries read.

#include <memory>
#include <vector>

#include <atrium/aperture_search.hpp>

#include "brick_map.hpp"
#include "voxelize/survey.hpp"

namespace atrium::rooms {

inline constexpr RegionId outside_id = 1;

/// A room is one part, whose id is the room's. The outside is many parts, so that an edit need not
/// merge all of it again, and their ids have this bit set.
inline constexpr PartId outside_bit = 1U << 31U;

[[nodiscard]] inline RegionId region_of(PartId part)
{
    return (part & outside_bit) != 0 ? outside_id : part;
}

/// One room's apertures, together with the storage that their spans point into.
struct ApertureList {
    ApertureList() = default;
    ApertureList(const ApertureList&) = delete;
    ApertureList& operator=(const ApertureList&) = delete;
    ~ApertureList() = default;

    /// As seen from the room: the open ones first, and then by falling area.
    std::vector<Aperture> own;
    /// The apertures that lead outside, as they are seen from the outside.
    std::vector<Aperture> from_outside;
    std::vector<std::vector<ApertureLayer>> layers;
    std::vector<std::vector<Vec3>> outlines;
    /// The bounds of the geometry that the outlines were fitted to. An edit within them makes the
    /// list stale.
    Extent fitted_to;
    /// Where the search for slits has looked at geometry, and at the regions of cells. A change to
    /// either makes the list stale too.
    std::vector<Extent> faces_read;
    Extent cells_read;

    /// Whether an edit in one of these boxes makes the list stale.
    [[nodiscard]] bool has_read_faces_in(std::span<const Extent> edits) const;
};

/// A room, a pocket, or a connected part of the outside.
struct RegionPart {
    PartId id;
    Region region{};
    /// A pocket is a sealed space that is too small to be listed as a room.
    bool pocket = false;
    /// The bricks whose summaries have a fragment of this part.
    std::shared_ptr<const BrickKeys> bricks{};
    /// Null for the outside.
    std::shared_ptr<const ApertureList> apertures{};
};

/// Whether a lookup in a column can be answered.
enum class Readiness : std::uint8_t {
    ready,
    missing, ///< It has yet to be tested, or its site has yet to be made, or has been evicted.
    refused, ///< Its site is too large.
};

/// The regions as of one build. It is immutable once it is shared. To change it, change a copy,
/// which shares the bricks, the tiles and the lists.
struct Rooms {
    explicit Rooms(const Lattice& of) : lattice(of) {}

    Lattice lattice;
    /// The snapshot that they came from. A lookup near a wall needs its exact triangles.
    std::shared_ptr<const Traversal> geometry;
    Survey survey;
    BrickMap map;
    /// Sorted by id. Those of evicted sites stay.
    std::vector<RegionPart> parts;
    Region outside{.id = outside_id, .outside = true};
    /// The outside, and then the rooms in order of id. It is replaced whenever a lookup or an
    /// aperture may have changed.
    std::shared_ptr<const std::vector<Region>> listed;
    /// Whether every site has been made, although some may have been evicted since.
    bool is_complete = false;
    /// The memory of the bricks' records as it was last counted, plus that of every brick that has
    /// been summarized since. Eviction need not count again until this is over the limit.
    std::size_t estimated_bytes = 0;
    /// Whether any site has ever been evicted.
    bool has_evicted = false;
    /// Columns of the sites that have been found to be too large.
    std::shared_ptr<const BrickKeys> refused = std::make_shared<const BrickKeys>();
    PartId last_outside_part = 0;

    /// Makes `listed` anew.
    void list_regions();
    /// Whether every column is sure to be ready.
    [[nodiscard]] bool is_whole() const { return is_complete && !has_evicted; }
    [[nodiscard]] Readiness readiness(const Cell& column) const;

    /// These two return null if there is no such id.
    [[nodiscard]] const RegionPart* part(PartId id) const;
    [[nodiscard]] const Region* find(RegionId id) const;
    [[nodiscard]] bool is_pocket(RegionId id) const;
    [[nodiscard]] bool is_listed_room(RegionId id) const;

    /// Reports `room_cells` and `room_bytes`.
    [[nodiscard]] Value statistics() const;

    /// Asserts that the parts are in order, and that they agree with those of `bricks` that exist.
    void check_invariants(const BrickKeys& bricks) const;
};

/// The memory that evicting these bricks would free.
[[nodiscard]] std::size_t bytes_of_records(const BrickMap& map, const BrickKeys& bricks);

/// Returns the region of one cell of a brick or a gap, or no_region if the cell is in matter.
[[nodiscard]] RegionId region_at(const BrickOrGap& place, int cell);

} // namespace atrium::rooms
