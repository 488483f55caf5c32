// A uniform grid, over objects and over each mesh's triangles. It only proposes candidates, and
// thereby gets every query.

#include <algorithm>
#include <array>
#include <cmath>
#include <vector>

#include <atrium/toolkit/bounds.hpp>
#include <atrium/toolkit/two_level.hpp>

namespace {

using namespace atrium;

/// Numbered boxes, each listed in the cells that it overlaps. Empty ones are left out.
class Grid {
public:
    using Visitor = FunctionRef<Visit(std::uint32_t item)>;

    explicit Grid(std::vector<Box> boxes) : boxes_(std::move(boxes))
    {
        Box bounds;
        for (const Box& box : boxes_) {
            bounds.extend(box);
        }
        if (bounds.isEmpty()) {
            return;
        }
        // About one cell for each item, as near to cubes as they can be.
        for (counts_.setOnes(); counts_.prod() < std::ssize(boxes_);) {
            int longest = 0;
            bounds.sizes().cwiseQuotient(counts_.cast<float>()).maxCoeff(&longest);
            ++counts_[longest];
        }
        for (int axis = 0; axis < 3; ++axis) {
            for (int i = 0; i <= counts_[axis]; ++i) {
                const float share = static_cast<float>(i) / static_cast<float>(counts_[axis]);
                walls_[axis].push_back(std::lerp(bounds.min()[axis], bounds.max()[axis], share));
            }
        }
        cells_.resize(counts_.prod());
        for (std::uint32_t item = 0; item < boxes_.size(); ++item) {
            if (!boxes_[item].isEmpty()) {
                list(item);
            }
        }
    }

    Visit visit(const Probe& probe, Visitor visitor) const
    {
        const toolkit::ProbeTest test(probe);
        if (offer(large_, test, visitor) == Visit::stop) {
            return Visit::stop;
        }
        return cells_.empty() ? Visit::more : walk(Cell::Zero(), counts_, test, visitor);
    }

    [[nodiscard]] std::size_t bytes() const
    {
        return boxes_.size() * sizeof(Box) + cells_.size() * sizeof(Items) +
               listed_ * sizeof(std::uint32_t);
    }

private:
    using Cell = Eigen::Vector3i;
    using Items = std::vector<std::uint32_t>;

    /// An item that overlaps more is listed once, apart, so that memory stays linear.
    static constexpr int most_cells = 64;

    /// By comparing with the walls themselves: a division could round to the cell next door.
    [[nodiscard]] Cell cell_at(const Vec3& point) const
    {
        const auto along = [&](int axis) {
            const auto inner = std::span(walls_[axis]).subspan(1, counts_[axis] - 1);
            return static_cast<int>(std::ranges::upper_bound(inner, point[axis]) - inner.begin());
        };
        return {along(0), along(1), along(2)};
    }

    [[nodiscard]] Vec3 corner_of(const Cell& cell) const
    {
        return {walls_[0][cell.x()], walls_[1][cell.y()], walls_[2][cell.z()]};
    }

    [[nodiscard]] int index_of(const Cell& cell) const
    {
        return cell.x() + counts_.x() * (cell.y() + counts_.y() * cell.z());
    }

    void list(std::uint32_t item)
    {
        const Cell first = cell_at(boxes_[item].min());
        const Cell size = cell_at(boxes_[item].max()) - first + Cell::Ones();
        const bool is_large = size.prod() > most_cells;
        for (int i = 0; i < (is_large ? 1 : size.prod()); ++i, ++listed_) {
            const Cell step(i % size.x(), i / size.x() % size.y(), i / size.x() / size.y());
            (is_large ? large_ : cells_[index_of(first + step)]).push_back(item);
        }
    }

    /// Halves a block of cells down to single ones, the nearer half first. Unlike stepping from
    /// cell to cell, this serves boxes and sweeps as well as rays, and gathers no rounding on the
    /// way.
    Visit walk(const Cell& first, const Cell& end, const toolkit::ProbeTest& test,
               Visitor visitor) const
    {
        if (!test.touches(toolkit::padded({corner_of(first), corner_of(end)}))) {
            return Visit::more;
        }
        int axis = 0;
        if ((end - first).maxCoeff(&axis) == 1) {
            return offer(cells_[index_of(first)], test, visitor);
        }
        std::array<Cell, 2> firsts{first, first};
        std::array<Cell, 2> ends{end, end};
        ends[0][axis] = firsts[1][axis] = (first[axis] + end[axis]) / 2;
        const int near = test.descends(axis) ? 1 : 0;
        return walk(firsts[near], ends[near], test, visitor) == Visit::stop
                   ? Visit::stop
                   : walk(firsts[1 - near], ends[1 - near], test, visitor);
    }

    Visit offer(const Items& items, const toolkit::ProbeTest& test, Visitor visitor) const
    {
        const auto stops = [&](std::uint32_t item) {
            return test.touches(boxes_[item]) && visitor(item) == Visit::stop;
        };
        return std::ranges::any_of(items, stops) ? Visit::stop : Visit::more;
    }

    std::vector<Box> boxes_;
    Cell counts_ = Cell::Zero();
    std::array<std::vector<float>, 3> walls_;
    std::vector<Items> cells_;
    Items large_;
    std::size_t listed_ = 0;
};

/// The top level. Readers keep the grids of earlier builds, so each build makes a new one.
class ObjectGrid {
public:
    using View = Grid;

    void insert(std::uint32_t slot, const Box& padded_bounds)
    {
        boxes_.resize(std::max<std::size_t>(boxes_.size(), slot + 1));
        boxes_[slot] = padded_bounds;
    }
    void move(std::uint32_t slot, const Box& padded_bounds) { boxes_[slot] = padded_bounds; }
    void remove(std::uint32_t slot) { boxes_[slot].setEmpty(); }

    [[nodiscard]] Grid publish()
    {
        Grid grid(boxes_);
        bytes_ = grid.bytes() + boxes_.size() * sizeof(Box);
        return grid;
    }
    [[nodiscard]] std::size_t bytes() const { return bytes_; }

private:
    std::vector<Box> boxes_;
    std::size_t bytes_ = 0;
};

/// The lower level, which the toolkit builds once for each part of a mesh.
class TriangleGrid {
public:
    explicit TriangleGrid(const MeshPart& part) : grid_(boxes_of(part)) {}

    Visit visit(std::uint32_t part, const Probe& probe, Traversal::TriangleVisitor visitor) const
    {
        return grid_.visit(probe, [&](std::uint32_t item) { return visitor(part, {&item, 1}); });
    }
    [[nodiscard]] std::size_t bytes() const { return grid_.bytes(); }

private:
    static std::vector<Box> boxes_of(const MeshPart& part)
    {
        std::vector<Box> boxes(part.triangles.size());
        for (std::uint32_t i = 0; i < boxes.size(); ++i) {
            boxes[i] = toolkit::padded(toolkit::bounds_of(part.corners(i)));
        }
        return boxes;
    }

    Grid grid_;
};

class GridPlugin final : public Plugin {
public:
    GridPlugin(World& world, Fields& /*settings*/)
    {
        toolkit::TwoLevel<ObjectGrid, TriangleGrid>::add_to(world, "grid");
    }
};

} // namespace

ATRIUM_PLUGIN(GridPlugin)
