#include <atrium/toolkit/detail/triangle_runs.hpp>

#include <numeric>

#include <atrium/detail/platform.hpp>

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

Visit TriangleRuns::visit(std::uint32_t part, const Probe& probe,
                          Traversal::TriangleVisitor visitor) const
{
    return descend(levels_.size() - 1, 0, ProbeTest(probe), [&](std::uint32_t run) {
        const std::uint32_t first = run * run_length;
        std::array<std::uint32_t, run_length> triangles{};
        std::iota(triangles.begin(), triangles.end(), first);
        return visitor(part,
                       std::span(triangles).first(std::min(run_length, triangle_count_ - first)));
    });
}

std::size_t TriangleRuns::bytes() const
{
    return std::transform_reduce(
        levels_.begin(), levels_.end(), std::size_t{0}, std::plus<>(),
        [](const auto& boxes) { return sizeof boxes + boxes.capacity() * sizeof(Box); });
}

Visit TriangleRuns::descend(std::size_t level, std::uint32_t run, const ProbeTest& test,
                            FunctionRef<Visit(std::uint32_t)> visit_run) const
{
    const std::vector<Box>& boxes = levels_[level];
    const std::size_t end =
        std::min<std::size_t>(boxes.size(), (run + std::size_t{1}) * run_length);
    for (std::uint32_t box = run * run_length; box < end; ++box) {
        if (test.touches(boxes[box]) &&
            (level == 0 ? visit_run(box) : descend(level - 1, box, test, visit_run)) ==
                Visit::stop) {
            return Visit::stop;
        }
    }
    return Visit::more;
}

} // namespace atrium::toolkit
