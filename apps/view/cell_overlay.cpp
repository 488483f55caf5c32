#include "cell_overlay.hpp"

#include <atrium/toolkit/internal/bound_structure.hpp>
#include <atrium/toolkit/search.hpp>

#include "palette.hpp"

namespace atrium::view {
namespace {

constexpr std::size_t most_cells = 700;

constexpr std::string_view cells_id = "Cells/1";
/// A query that every structure has, and that leads to the one which it is bound to.
using CellStructure = toolkit::BoundStructure<cells_id>;

class CellSearch {
public:
    CellSearch(const Camera& camera, int columns, int rows)
        : camera_(camera), lens_(camera, columns, rows),
          screen_(Lens::Pixel(0, 0), Lens::Pixel(columns, rows))
    {
    }

    /// Returns false if more than `most_cells` are this many pixels wide.
    bool draw(const Traversal& structure, float least_pixels, DebugDraw& debug)
    {
        std::size_t count = 0;
        const Object* owner = nullptr;
        const auto is_wanted = [&](const Box& box) {
            const Eigen::Affine3f place =
                owner != nullptr ? placement_of(*owner) : Eigen::Affine3f::Identity();
            const float pixels = count <= most_cells ? pixels_across(box.transformed(place)) : 0;
            if (pixels < least_pixels) {
                return false;
            }
            ++count;
            const float opacity =
                std::clamp(0.25F + 0.12F * std::log2(pixels / least_pixels), 0.25F, 0.8F);
            debug.box(
                box, place,
                {owner != nullptr ? palette::mesh_cell : palette::object_cell, 1, opacity, 0.12F});
            return true;
        };
        const FunctionRef<bool(const Box&)> wanted(is_wanted);
        const Probe everywhere{.half_size = Vec3::Constant(max_coordinate), .wanted = &wanted};
        std::vector<const Object*> objects;
        toolkit::find_objects(structure, everywhere, objects);
        for (const Object* object : objects) {
            owner = object;
            structure.visit_triangles(
                *object, everywhere,
                [](std::uint32_t /*part*/, auto /*triangles*/) { return Visit::more; });
        }
        return count <= most_cells;
    }

private:
    /// None if it is out of view; or in a plan, clear of the cut and the floor.
    [[nodiscard]] float pixels_across(const Box& box) const
    {
        Eigen::AlignedBox2f seen;
        int behind = 0;
        for (int i = 0; i < 8; ++i) {
            const Vec3 corner = box.corner(static_cast<Box::CornerType>(i));
            const bool is_ahead = lens_.is_plan() || lens_.depth_of(corner) > 0.01F;
            behind += is_ahead ? 0 : 1;
            seen.extend(is_ahead ? lens_.pixel_of(corner) : screen_.center());
        }
        const float cut = camera_.position.y();
        const bool is_off_the_cut =
            lens_.is_plan() &&
            (box.min().y() > cut || box.max().y() < cut - camera_.plan_metres / 10);
        if (behind == 8 || (behind == 0 && !seen.intersects(screen_)) || is_off_the_cut) {
            return 0;
        }
        return box.sizes().maxCoeff() /
               lens_.pixel_metres(std::max(box.exteriorDistance(camera_.position), 1.0F));
    }

    Camera camera_;
    Lens lens_;
    Eigen::AlignedBox2f screen_;
};

} // namespace

CellOverlay::CellOverlay(World& world) : world_(world)
{
    world.service<Container>().add_generic(
        [](Fields& /*settings*/, const StructureSetup& /*setup*/) {
            return QuerySet{{prototype<CellStructure::Answer>()}};
        });
}

void CellOverlay::choose(const std::string& structure)
{
    world_.bind("Cells", structure);
    world_.build();
    chosen_ = structure;
}

void CellOverlay::draw(const Camera& camera, int columns, int rows, DebugDraw& debug)
{
    auto structure = world_.query<CellStructure>();
    CellSearch search(camera, columns, rows);
    const std::size_t earlier = debug.lines.size();
    for (int doubling = 0; doubling < 16; ++doubling) {
        debug.lines.resize(earlier);
        if (search.draw(structure.get(), std::ldexp(16.0F, doubling), debug)) {
            return;
        }
    }
}

} // namespace atrium::view
