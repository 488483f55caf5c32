#include <atrium/toolkit/detail/triangle_runs.hpp>

#include <numeric>

#include <atrium/detail/platform.hpp>
#include <atrium/toolkit/internal/nearest_first.hpp>

namespace atrium::toolkit {

ATRIUM_FLATTEN TriangleRuns::TriangleRuns(const MeshPart& part)
    : triangle_count_(static_cast<std::uint32_t>(part.triangles.size()))
{
    const auto boxes_of_runs = [](std::size_t count, const auto& box_of) {
        std::vector<Box> boxes((count + run_length - 1) / run_length);
        for (std::uint32_t i = 0; i < count; ++i) {
            boxes[i / run_length].extend(box_of(i));
        }
        return boxes;
    };
    levels_.push_back(boxes_of_runs(triangle_count_, [&](std::uint32_t triangle) {
        return bounds_of(part.corners(triangle));
    }));
    std::ranges::transform(levels_.front(), levels_.front().begin(), padded);
    while (levels_.back().size() > run_length) {
        levels_.push_back(boxes_of_runs(levels_.back().size(),
                                        [&](std::uint32_t box) { return levels_.back()[box]; }));
    }
}

template <class Test>
Visit TriangleRuns::descend(Test& test, const Probe& probe, std::uint32_t part,
                            Traversal::TriangleVisitor visitor) const
{
    // A run is named by its number, above its height. Runs of triangles have a height of 0.
    constexpr std::uint32_t heights = 16;
    NearestFirst<heights * run_length> stack;
    auto next = static_cast<std::uint32_t>(levels_.size());
    do {
        const std::uint32_t height = next % heights;
        const std::uint32_t first = next / heights * run_length;
        if (height == 0) {
            std::array<std::uint32_t, run_length> triangles{};
            std::iota(triangles.begin(), triangles.end(), first);
            const std::uint32_t count = std::min(run_length, triangle_count_ - first);
            if (visitor(part, std::span(triangles).first(count)) == Visit::stop) {
                return Visit::stop;
            }
            test.refresh();
            continue;
        }
        count_node(probe);
        stack.start_siblings();
        const std::vector<Box>& boxes = levels_[height - 1];
        const std::size_t end = std::min<std::size_t>(boxes.size(), first + run_length);
        for (std::uint32_t at = first; at < end; at += 4) {
            const auto box = [&](std::size_t lane) { return &boxes[std::min(at + lane, end - 1)]; };
            const FourBoxes four({box(0), box(1), box(2), box(3)}, end - at);
            for_each_reached(four, test, probe, [&](int lane, float distance) {
                stack.push((at + lane) * heights + height - 1, distance);
            });
        }
    } while (stack.pop(test.limit(), next));
    return Visit::more;
}

Visit TriangleRuns::visit(std::uint32_t part, const Probe& probe,
                          Traversal::TriangleVisitor visitor) const
{
    SlabTest test(probe);
    return descend(test, probe, part, visitor);
}

Visit TriangleRuns::visit_nearest(std::uint32_t part, const Vec3& point, const float& radius,
                                  Traversal::TriangleVisitor visitor) const
{
    BallTest test(point, radius);
    return descend(test, Probe(), part, visitor);
}

std::size_t TriangleRuns::bytes() const
{
    return std::transform_reduce(
        levels_.begin(), levels_.end(), std::size_t{0}, std::plus<>(),
        [](const auto& boxes) { return sizeof boxes + boxes.capacity() * sizeof(Box); });
}

} // namespace atrium::toolkit
