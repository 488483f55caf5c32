#pragma once

#include <vector>

#include "cover_proof.hpp"
#include "frustum.hpp"
#include "large_faces.hpp"

namespace atrium::generic {

/// The memory of a DepthBuffer, which is kept from one view to the next.
struct DepthStorage {
    /// A tile has a row of SIMD lanes for each row of samples. They lie on the corners of its
    /// pixels, so neighbouring tiles both have those on their border.
    static constexpr int tile_pixels = wide::width - 1;

    struct alignas(sizeof(wide::Row)) Tile {
        /// For each sample, the nearness of the nearest occluder on it, or 0.
        std::array<wide::Row, tile_pixels + 1> samples;
        /// For each pixel, a nearness by which all of it is proved to be covered, or 0.
        std::array<wide::Row, tile_pixels> covers;
        /// The last of its fragments, counted from 1.
        std::uint32_t last_fragment;
        /// Whether `listed` has its occluders, and where.
        bool is_listed;
        std::uint32_t first_listed;
        std::uint32_t listed_count;
    };
    /// An occluder that touches a tile.
    struct Fragment {
        std::uint32_t occluder;
        /// No point of it in the tile is nearer.
        float nearness;
        /// The tile's fragment before this one, counted from 1.
        std::uint32_t previous;
    };

    std::vector<Tile> tiles;
    /// For each tile, the nearness below which occluders are ignored. It is infinite if the tile
    /// has nothing to hide.
    std::vector<float> cutoffs;
    std::vector<Occluder> occluders;
    std::vector<Fragment> fragments;
    std::vector<const Occluder*> listed;
    CoverProof proof;
};

/// What a box may cover of the screen.
struct Footprint {
    /// The first and last columns and rows of pixels.
    int left;
    int bottom;
    int right;
    int top;
    /// No point of the box is nearer, or farther. The first is infinite if it reaches the eye's
    /// plane.
    float nearest;
    float farthest;

    [[nodiscard]] bool is_empty() const { return left > right || bottom > top; }
    [[nodiscard]] int longest_side() const { return std::max(right - left, top - bottom) + 1; }
};

/// Leaves out the objects that others hide. occlusion.cpp has the method.
class OcclusionCuller {
public:
    struct Candidate {
        const Object* object;
        Footprint footprint;
    };
    struct Scratch {
        DepthStorage depth;
        LargeFaces large_faces;
        std::vector<const Object*> objects;
        std::vector<Candidate> occludees;
        std::vector<Candidate> occluders;
        std::vector<ObjectId> visible;
    };

    /// Answers a search. `in_view` has the objects whose bounds are in the frustum, of the layers
    /// that it lists and those that occlude, the oldest first. The span lasts until the next call.
    [[nodiscard]] std::span<const ObjectId> find(const Traversal& geometry, const Frustum& frustum,
                                                 const VisibilitySearch& search,
                                                 std::span<const ObjectId> in_view);

private:
    Scratch scratch_;
};

} // namespace atrium::generic
