// Finds what is behind each wall of a room. From every crossing, a ray is cast along the face's
// normal through the exact geometry, for up to max_wall_thickness. Wherever it comes out into air,
// a sample records the layers so far and the nearest visible cell. Bricks are probed in parallel on
// the world's threads.
//
// Most walls are plain for many cells on end. So a probe that meets a single layer also finds how
// far it could slide along the wall and cut the same faces, and the crossings on that stretch take
// its result. It is exactly what their own probes would give, so the order of probing is
// immaterial.

#include "wall_probe.hpp"

#include <algorithm>
#include <bit>

namespace atrium::rooms {
namespace {

/// Fetching the faces around a brick costs about as much as this many probes.
constexpr int probes_worth_a_fetch = 12;

/// Hashes a wall's direction and layers, after rounding them to steps of about 30 degrees, and of 4
/// mm plus 4% of thickness. The odd offsets keep common values away from the edges of the steps.
std::uint32_t kind_of(const Point& normal, std::span<const ApertureLayer> layers)
{
    std::uint64_t kind = 0;
    const auto mix = [&](std::int64_t trait) {
        kind = (std::rotl(kind, 23) + static_cast<std::uint64_t>(trait) + 1) * 0x9E3779B97F4A7C15U;
    };
    std::ranges::for_each(round_down(normal.array() * 2 + 0.47), mix);
    for (const ApertureLayer& layer : layers) {
        mix(layer.material);
        mix(std::lround(std::log(layer.thickness + 0.1F) / 0.04F + 0.23F));
    }
    // An open patch has the kind 0.
    return kind >> 32U | 1U;
}

/// In metres: half a millimetre, plus the rounding of a point's coordinates. Layers this close
/// together touch, and a point this far from a face is clear of it.
float tolerance_at(const Vec3& point)
{
    return 0.0005F + 4 * std::numeric_limits<float>::epsilon() * point.cwiseAbs().maxCoeff();
}

/// Returns an axis along which a crossing's face runs, or any if there is none. A level one is
/// best, since a wall's triangles are mostly longer than they are high.
int axis_along_wall(const FaceCrossing& crossing, const Lattice& lattice)
{
    return crossing.runs_along(0) ? 0 : crossing.runs_along(2) && !lattice.flat() ? 2 : 1;
}

} // namespace

WallSamples::Sample& WallSamples::add(const FaceCrossing& crossing,
                                      std::span<const ApertureLayer> its_layers)
{
    const auto same = [](const ApertureLayer& a, const ApertureLayer& b) {
        return a.material == b.material && a.thickness == b.thickness;
    };
    Sample& sample = samples.emplace_back(crossing);
    // A cell's crossings, and those of the next cell, take turns among a few walls.
    const auto recent = std::span(samples).last(std::min<std::size_t>(samples.size(), 4));
    const auto twin = std::find_if(recent.rbegin() + 1, recent.rend(), [&](const Sample& other) {
        return other.crossing.has_the_normal_of(crossing) &&
               std::ranges::equal(layers_of(other), its_layers, same);
    });
    const bool is_new = twin == recent.rend();
    sample.layer_count = its_layers.size();
    sample.first_layer = is_new ? layers.size() : twin->first_layer;
    sample.kind = is_new ? kind_of(crossing.normal(), its_layers) : twin->kind;
    if (is_new) {
        layers.insert(layers.end(), its_layers.begin(), its_layers.end());
    }
    return sample;
}

WallSamples WallProbe::find(const BrickEntry& entry)
{
    const Extent around = grown(rooms_.lattice.reach_of({entry.key, entry.key}),
                                Point::Constant(reach(rooms_.lattice, max_thickness_)));
    std::vector<Extent> disturbed;
    if (entry.walls) {
        std::ranges::copy_if(disturbed_, std::back_inserter(disturbed),
                             [&](const Extent& each) { return each.intersects(around); });
    }
    const double depth = reach(rooms_.lattice, max_thickness_) - side_reach;
    const auto is_stale = [&](const FaceCrossing& crossing) {
        const Point surface = crossing.position(entry.key);
        const Extent probed_space =
            grown(Extent(surface).extend(surface + crossing.normal() * depth),
                  Point::Constant(side_reach));
        return std::ranges::any_of(
            disturbed, [&](const Extent& each) { return each.intersects(probed_space); });
    };
    probes_ = 0;
    const Box box = rooms_.lattice.to_world(rooms_.lattice.reach_of({entry.key, entry.key}));
    brick_tolerance_ = tolerance_at(box.max().cwiseMax(-box.min()));
    stretches_.clear();
    ground_.reset();
    WallSamples& found = found_;
    found.probed.reset();
    found.samples.clear();
    found.layers.clear();
    const WallSamples* known = entry.walls.get();
    std::size_t next = 0;
    for (const FaceCrossing& crossing : entry.brick->crossings) {
        if (crossing.open() || region_at({.entry = &entry}, crossing.cell()) == outside_id) {
            continue;
        }
        found.probed[crossing.cell()] = true;
        if (known == nullptr || !known->probed[crossing.cell()] || is_stale(crossing)) {
            look_through(entry, crossing);
            continue;
        }
        for (; next < known->samples.size() &&
               known->samples[next].crossing.link() <= crossing.link();
             ++next) {
            if (const auto& sample = known->samples[next]; sample.crossing == crossing) {
                WallSamples::Sample& copy = found.add(crossing, known->layers_of(sample));
                copy.behind = sample.behind;
                copy.underground = sample.underground;
                copy.depth = sample.depth;
            }
        }
    }
    return found;
}

bool WallProbe::PlainStretch::covers(const FaceCrossing& crossing) const
{
    return ((crossing.cell() ^ first.cell()) & ~(15 << 4 * axis)) == 0 &&
           crossing.cell() <= last_cell && crossing.direction() == first.direction() &&
           crossing.distance() == first.distance() && crossing.has_the_normal_of(first);
}

void WallProbe::look_through(const BrickEntry& entry, const FaceCrossing& crossing)
{
    const int axis = axis_along_wall(crossing, rooms_.lattice);
    const int cell = crossing.cell();
    const int before_axis = (1 << 4 * axis) - 1;
    std::uint16_t& index =
        stretch_on_line_[crossing.direction()][(cell & before_axis) | (cell >> 4 & ~before_axis)];
    if (index < stretches_.size() && stretches_[index].covers(crossing)) {
        add_sample(entry.key, crossing, stretches_[index].exit, {&stretches_[index].layer, 1});
    } else {
        index = stretches_.size();
        cast_probe(entry, crossing, axis);
    }
}

void WallProbe::cast_probe(const BrickEntry& entry, const FaceCrossing& crossing, int axis)
{
    const Cell& key = entry.key;
    const Point surface = crossing.position(key);
    const Point normal = crossing.normal();
    if (!passes_air(surface, normal)) {
        return;
    }
    const Lattice& lattice = rooms_.lattice;
    if (++probes_ == probes_worth_a_fetch && !entry.brick->detailed) {
        nearby_.focus_on(lattice.clipped_to_plan(grown(
            lattice.reach_of({key, key}), Point::Constant(max_thickness_ / lattice.cell_size()))));
    }
    if (!ground_) {
        ground_.emplace(
            *rooms_.geometry, lattice,
            grown(lattice.reach_of({key, key}), Point::Constant(reach(lattice, max_thickness_))));
    }
    // The tolerance is the whole brick's, so that the result is the same all along a stretch.
    const float tolerance = brick_tolerance_;
    const float deepest = max_thickness_ + 2 * tolerance;
    const double length = (deepest + 2 * tolerance) / lattice.cell_size();
    const Point from = surface - normal * (tolerance / lattice.cell_size());
    const auto single = single_layer(from, normal * length);
    if (!single || single->thickness <= 2 * tolerance) {
        follow_layers(key, crossing, single ? length - 1 : 0);
        return;
    }
    if (single->enter > 2 * tolerance || single->exit > deepest) {
        return;
    }
    const double depth = (single->exit - tolerance) / lattice.cell_size();
    const double beyond = depth + tolerance / lattice.cell_size();
    const int travel =
        axis != crossing.direction() / 2 && crossing.runs_along(axis)
            ? nearby_.free_travel(from, from + normal * length, axis,
                                  brick_side - 1 - coordinate_of(crossing.cell(), axis))
            : 0;
    const PlainStretch& stretch =
        stretches_.emplace_back(PlainStretch{crossing,
                                             axis,
                                             crossing.cell() + travel * index_step[2 * axis + 1],
                                             {normal, depth, beyond, beyond <= length - 1},
                                             {single->material, single->thickness}});
    add_sample(key, crossing, stretch.exit, {&stretch.layer, 1});
}

void WallProbe::follow_layers(const Cell& key, const FaceCrossing& crossing, double clear_to)
{
    const Lattice& lattice = rooms_.lattice;
    const Point surface = crossing.position(key);
    const Point normal = crossing.normal();
    const Vec3 direction = lattice.direction_to_world(normal);
    const Vec3 point = lattice.to_world(surface);
    const float tolerance = tolerance_at(point);
    const Vec3 start = point - direction * tolerance;
    const float deepest = max_thickness_ + 2 * tolerance;
    // Ground is slow to search, and few probes meet it.
    const bool meets_ground =
        lattice.flat() ||
        ground_->cuts(surface - normal / 4, surface + normal * (deepest / lattice.cell_size() + 1));
    const auto counts = [&](const Object& object) {
        return meets_ground ? shapes_rooms(object) : fills_rooms(object);
    };
    const auto met = matter_.layers(
        *rooms_.geometry, {.from = start, .to = start + direction * (deepest + 2 * tolerance)},
        counts, true);
    if (met.empty() || met[0].enter > 2 * tolerance) {
        return; // It passed just beside the face's edge.
    }

    layers_.clear();
    float reached = 0;
    for (std::size_t i = 0; i < met.size() && met[i].exit <= deepest; ++i) {
        Layer layer = met[i];
        layer.thickness =
            toolkit::wall_thickness(rooms_.geometry->frame(), layer, start, direction);
        add_layer(layer, reached, tolerance);
        reached = std::max(reached, met[i].exit);
        const float next = i + 1 < met.size() ? met[i + 1].enter : infinity;
        if (next > reached + tolerance) {
            const double depth = (reached - tolerance) / lattice.cell_size();
            const double beyond =
                depth + std::min(tolerance, (next - reached) / 2) / lattice.cell_size();
            add_sample(key, crossing, {normal, depth, beyond, beyond <= clear_to}, layers_);
        }
    }
}

ATRIUM_FLATTEN void WallProbe::add_sample(const Cell& key, const FaceCrossing& crossing,
                                          const WallExit& exit,
                                          std::span<const ApertureLayer> layers)
{
    // A probe that runs along a line of cells has already looked toward the next of them.
    const auto steps = static_cast<std::int64_t>(crossing.distance() + exit.beyond) + 1;
    std::optional<Cell> seen = cell_of(key, crossing.cell()) + steps * step(crossing.direction());
    if (crossing.facing() <= 0.99999 || !exit.is_clear || !cursor_.is_air(*seen)) {
        seen = search_for_air(crossing.position(key), exit);
    }
    if (seen) {
        WallSamples::Sample& sample = found_.add(crossing, layers);
        for (int axis = 0; axis < 3; ++axis) {
            sample.behind[axis] = static_cast<std::int16_t>((*seen)[axis] - key[axis] * brick_side);
        }
        sample.underground =
            ground_ && ground_->buries(crossing.position(key) + exit.normal * exit.beyond);
        sample.depth = static_cast<float>(exit.depth);
    }
}

ATRIUM_NOINLINE std::optional<Cell> WallProbe::search_for_air(const Point& surface,
                                                              const WallExit& exit)
{
    // A crossing on a plain stretch has not had this test yet.
    if (!passes_air(surface, exit.normal)) {
        return std::nullopt;
    }
    const auto seen = cell_search_.nearest_air(
        rooms_, surface + exit.normal * exit.beyond, search_radius,
        [](const Cell& /*cell*/) { return false; }, &nearby_);
    return seen && seen->sightline != VisibleCellSearch::Sightline::blocked
               ? std::optional(seen->cell)
               : std::nullopt;
}

std::optional<Layer> WallProbe::single_layer(const Point& from, const Point& way) const
{
    struct Side {
        const Object* object = nullptr;
        MaterialId material = 0;
        /// How far along `way` it is met.
        double share = 0;
        /// Tells a face that is visited twice from two faces that coincide.
        Point middle = Point::Zero();

        bool operator==(const Side&) const = default;
    };
    // The front face, and then the back face.
    std::array<Side, 2> sides;
    bool simple = true;
    nearby_.visit_across(from, from + way, [&](const LatticeFace& face) {
        const double speed = face.normal.dot(way);
        Side& side = sides[speed < 0 ? 0 : 1];
        const Side met{face.object, face.material, -face.height_of(from) / speed,
                       face.corners[0] + face.corners[1] + face.corners[2]};
        simple = !face.air && face.object->solid && !face.object->mesh.faces_inward() &&
                 (side.object == nullptr || side == met);
        side = met;
        return simple ? Visit::more : Visit::stop;
    });
    const auto& [front, back] = sides;
    if (!simple || front.object == nullptr || front.object != back.object ||
        front.material != back.material) {
        return std::nullopt;
    }
    const double metres = way.norm() * rooms_.lattice.cell_size();
    const double enter = front.share * metres;
    const double exit = back.share * metres;
    return Layer{
        front.object->id,          front.material,           back.material,
        static_cast<float>(enter), static_cast<float>(exit), static_cast<float>(exit - enter)};
}

// Whether there may be air behind a face. Most faces of a level have only rock behind them, and the
// cells show that far more cheaply than a ray does.
ATRIUM_FLATTEN bool WallProbe::passes_air(const Point& surface, const Point& normal)
{
    const auto steps = static_cast<int>(max_thickness_ / rooms_.lattice.cell_size()) + 2;
    for (int depth = 0; depth <= steps; ++depth) {
        const Cell cell = round_down({surface.x() + normal.x() * depth + 0.5,
                                      surface.y() + normal.y() * depth + 0.5,
                                      surface.z() + normal.z() * depth + 0.5});
        if (cursor_.is_air(cell) && normal.dot(centre(cell) - surface) > 0) {
            return true;
        }
    }
    return false;
}

void WallProbe::add_layer(const Layer& layer, float reached, float tolerance)
{
    float thickness = layer.thickness;
    if (layer.exit == layer.enter) {
        if (layer.enter < reached - tolerance) {
            return;
        }
    } else if (!layers_.empty()) {
        thickness -= std::max(0.0F, reached - layer.enter);
        if (layer.enter < reached && thickness < tolerance) {
            return;
        }
    }
    const bool touches = !layers_.empty() && layer.enter <= reached + tolerance;
    if (touches && layers_.back().material == layer.material) {
        layers_.back().thickness += thickness;
    } else {
        layers_.push_back({layer.material, thickness});
    }
}

} // namespace atrium::rooms
