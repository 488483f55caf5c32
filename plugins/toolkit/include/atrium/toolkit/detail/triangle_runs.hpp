#pragma once

#include <vector>

#include <atrium/toolkit/bounds.hpp>

namespace atrium::toolkit {

/// An implicit hierarchy of boxes over a part's triangles, in the order in which they are stored: a
/// box round each run of eight, a box round each eight of those, and so on. It is made in one pass
/// with no sorting. It is about as good as a tree if neighbours are stored together, as the cells
/// of a height map are.
class TriangleRuns {
public:
    explicit TriangleRuns(const MeshPart& part);

    Visit visit(std::uint32_t part, const Probe& probe, Traversal::TriangleVisitor visitor) const;
    Visit visit_nearest(std::uint32_t part, const Vec3& point, const float& radius,
                        Traversal::TriangleVisitor visitor) const;

    [[nodiscard]] std::size_t bytes() const;

private:
    static constexpr std::uint32_t run_length = 8;

    template <class Test>
    Visit descend(Test& test, const Probe& probe, std::uint32_t part,
                  Traversal::TriangleVisitor visitor) const;

    std::uint32_t triangle_count_;
    /// Each box holds a run of the level before, or of triangles. The last level is a single run.
    std::vector<std::vector<Box>> levels_;
};

} // namespace atrium::toolkit
