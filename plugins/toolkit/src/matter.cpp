#include <atrium/toolkit/internal/matter.hpp>

#include <algorithm>
#include <bit>

#include <atrium/detail/platform.hpp>
#include <atrium/toolkit/bounds.hpp>
#include <atrium/toolkit/internal/ray_triangle.hpp>
#include <atrium/toolkit/search.hpp>

namespace atrium::toolkit {
namespace {

/// The axes, y first.
constexpr std::array<int, 3> up_first{1, 0, 2};

/// A search goes this many times as far as it must, which covers rounding and coincident faces.
constexpr double overshoot = 1.01;

/// Decides for a line that meets a triangle's edge exactly, by symbolic perturbation. The line
/// crosses the triangle if it would after a vanishingly small move up in the world, or failing that
/// along x, or z. All triangles of all objects see the same moved line, so it crosses a surface
/// exactly once, and passes over a floor that it runs along.
bool crosses_when_nudged(const Object& object, const ShearedRay& line, const Projection& seen)
{
    for (std::size_t corner = 0; corner < 3; ++corner) {
        const Eigen::Vector2d edge = seen.corners[(corner + 2) % 3].cast<double>() -
                                     seen.corners[(corner + 1) % 3].cast<double>();
        double side = seen.weights[corner];
        for (std::size_t i = 0; i < 3 && side == 0; ++i) {
            const Eigen::Vector2f nudge =
                line.project(object.inverse_linear().col(up_first[i]).cast<float>(), Vec3::Zero());
            side = nudge.x() * edge.y() - nudge.y() * edge.x();
        }
        if (side * seen.total() <= 0) {
            return false;
        }
    }
    return true;
}

/// How far rounding may have moved a point and an object's faces against each other, by axis.
Eigen::Vector3d rounding_error(const Object& object, const Vec3& point)
{
    return precise(point.cwiseAbs() + object.position.cwiseAbs()) *
           std::numeric_limits<float>::epsilon();
}

/// Whether two coincident faces are the two sides of a sheet, rather than an edge that was grazed.
/// Their normals must be opposite to within about 2.5 degrees.
bool back_to_back(const Eigen::Vector3d& a, const Eigen::Vector3d& b)
{
    return a.dot(b) <= -0.999 * a.norm() * b.norm();
}

/// One bit for each lane of a packet that may_touch() would pass, unless the whole triangle is more
/// than `margin` behind the ray's origin. `sign` is -1 to look the other way.
std::uint32_t lanes_crossed(const ShearedRay& ray, float sign, float margin,
                            const TrianglePacket& packet)
{
    using simd::Float4;
    struct Corner {
        Float4 x, y, z;
    };
    const auto project = [&](std::size_t first) {
        const auto offset = [&](Eigen::Index axis) {
            return simd::load<Float4>(&packet.coordinates[axis][first]) - ray.origin[axis];
        };
        const Float4 depth = offset(ray.z);
        return Corner{offset(ray.x) - ray.shear_x * depth, offset(ray.y) - ray.shear_y * depth,
                      depth * std::copysign(1.0F, sign * ray.direction[ray.z])};
    };
    const auto crossed = [&](const Corner& a, const Corner& b, const Corner& c, std::size_t first) {
        const Float4 u = c.x * b.y - c.y * b.x;
        const Float4 v = a.x * c.y - a.y * c.x;
        const Float4 w = b.x * a.y - b.y * a.x;
        return simd::lane_bits(
            ((simd::min(simd::min(u, v), w) >= 0) | (simd::max(simd::max(u, v), w) <= 0)) &
            (simd::max(simd::max(a.z, b.z), c.z) >= -margin) &
            (simd::load<simd::Int4>(&packet.triangles[first]) >= 0));
    };
    constexpr std::size_t half = TrianglePacket::pairs;
    const Corner one = project(TrianglePacket::bases);
    const Corner other = project(TrianglePacket::bases + half);
    return crossed(one, project(TrianglePacket::tips), other, 0) |
           crossed(other, project(TrianglePacket::tips + half), one, half) << half;
}

bool is_ground(const Object& object)
{
    return object.role == Role::terrain && !object.mesh.closed();
}

} // namespace

std::span<const Layer> MatterFinder::layers(const Traversal& geometry, const Segment& segment,
                                            ObjectFilter counts, bool starts_in_air)
{
    layers_.clear();
    const Eigen::Vector3d from = segment.from.cast<double>();
    const double length = (segment.to.cast<double>() - from).norm();
    if (!std::isnormal(length)) {
        return {};
    }
    const Eigen::Vector3d direction = (segment.to.cast<double>() - from) / length;
    const auto end = static_cast<float>(length);
    const Probe probe{.origin = segment.from, .direction = direction.cast<float>(), .limit = end};
    find_objects(geometry, probe, objects_);

    for (const Object* object : objects_) {
        if (!sees(segment.layers, segment.ignore, *object) || !counts(*object)) {
            continue;
        }
        follow_segment(geometry, *object, segment, {from, direction}, length, starts_in_air);
        for (const MatterInterval& interval : intervals_) {
            const float enter = std::max(0.0F, static_cast<float>(interval.enter));
            const float exit = std::min(end, static_cast<float>(interval.exit));
            if (enter >= end || exit <= 0) {
                continue;
            }
            const float thickness =
                interval.enter == interval.exit
                    ? geometry.frame().resource<Material>(interval.material).thickness
                    : static_cast<float>(std::min(interval.exit, length) -
                                         std::max(interval.enter, 0.0));
            const Layer layer{object->id, interval.material, interval.exit_material, enter,
                              exit,       thickness};
            // Objects come oldest first, so this settles ties.
            layers_.insert(std::ranges::upper_bound(layers_, enter, {}, &Layer::enter), layer);
        }
    }
    return layers_;
}

bool MatterFinder::contains(const Traversal& geometry, const Object& object, const Vec3& point,
                            Axes axes)
{
    // Lifted, so that a point on top of a floor is in the air however the floor was placed.
    const Eigen::Vector3d up = Eigen::Vector3d::UnitY();
    const Eigen::Vector3d local =
        Line{precise(point) + rounding_error(object, point).y() * up, up}.in(object).origin;
    const Box& bounds = object.mesh.bounds();
    if (!object.solid || !bounds.cast<double>().contains(local)) {
        return false;
    }
    const bool closed = object.mesh.closed();
    // Either half of a line through a closed mesh tells, so a hurried caller gets the shorter.
    const float sign = axes == Axes::only_y && local.y() < bounds.center().y() ? -1 : 1;
    if (closed) {
        collect_half(geometry, object, Line{local, up}, sign);
        if (std::ranges::find(crossings_, air_material, &Crossing::material) == crossings_.end()) {
            const auto entries = std::ranges::count(crossings_, sign > 0, &Crossing::front);
            const auto depth = std::ssize(crossings_) - 2 * entries;
            return object.mesh.faces_inward() ? depth >= 0 && !is_air(object) : depth > 0;
        }
    }
    const std::size_t count = closed || axes == Axes::only_y ? 1 : 3;
    if (count > 1 && is_ground(object) && is_above_ground(geometry, object, local)) {
        return false;
    }
    return std::ranges::any_of(std::span(up_first).first(count), [&](int axis) {
        const Line line{local, Eigen::Vector3d::Unit(axis)};
        if (is_ground(object) && count > 1) {
            collect_from_ground(geometry, object, line, 0);
        } else if (closed || leaves_matter(geometry, object, line, sign)) {
            collect(geometry, object, line);
        } else {
            return false;
        }
        find_intervals(object, line);
        return std::ranges::any_of(intervals_, [](const MatterInterval& each) {
            return each.enter <= 0 && each.exit > 0;
        });
    });
}

void MatterFinder::collect_half(const Traversal& geometry, const Object& object, const Line& line,
                                float sign)
{
    crossings_.clear();
    double reach = infinity;
    add_crossings(geometry, object, line, sign, reach);
    // A face at the origin itself counts as behind it.
    sign > 0 ? keep_crossings(std::numeric_limits<double>::min(), reach)
             : keep_crossings(-reach, 0);
}

bool MatterFinder::leaves_matter(const Traversal& geometry, const Object& object, const Line& line,
                                 float sign)
{
    collect_half(geometry, object, line, sign);
    if (crossings_.size() > 1) {
        sort_crossings(object, line);
    }
    if (sign < 0) {
        std::ranges::reverse(crossings_);
    }
    int depth = 0;
    return std::ranges::any_of(crossings_, [&](const Crossing& each) {
        depth += each.front == (sign > 0) ? 1 : -1;
        return depth < 0;
    });
}

bool MatterFinder::in_matter(const Traversal& geometry, const Vec3& point, ObjectFilter counts)
{
    return geometry.visit_objects({.origin = point}, [&](const Object& object) {
        return counts(object) && contains(geometry, object, point) ? Visit::stop : Visit::more;
    }) == Visit::stop;
}

ATRIUM_FLATTEN void MatterFinder::add_crossings(const Traversal& geometry, const Object& object,
                                                const Line& line, float sign, double& reach,
                                                double enough)
{
    const auto parts = object.mesh.parts();
    const ShearedRay ray(line);
    Probe probe{ray.origin, sign * ray.direction, static_cast<float>(overshoot * reach)};
    const Box& bounds = object.mesh.bounds();
    const float margin =
        2 * padding(bounds).maxCoeff() + position_margin * ray.origin.cwiseAbs().maxCoeff();
    if (enough == infinity && reach == infinity && ray.shear_x == 0 && ray.shear_y == 0) {
        // Along an axis the line is a thin box, which a structure searches without sorting.
        const float end = (probe.direction[ray.z] > 0 ? bounds.max() : bounds.min())[ray.z];
        probe.direction.setZero();
        probe.limit = 0;
        probe.origin[ray.z] = (ray.origin[ray.z] + end) / 2;
        probe.half_size[ray.z] = std::abs(end - ray.origin[ray.z]) / 2;
    }
    const auto keep_crossed = [&](std::uint32_t part, const TrianglePacket& packet) {
        for (auto lanes = lanes_crossed(ray, sign, margin, packet); lanes != 0;
             lanes &= lanes - 1) {
            const int lane = std::countr_zero(lanes);
            const Corners corners = packet.corners(lane);
            const Projection seen(ray, corners);
            if (!seen.touches() || (seen.on_edge() && !crosses_when_nudged(object, ray, seen))) {
                continue;
            }
            const Eigen::Vector3d normal = area_normal(corners);
            const double distance = distance_to(line, corners, normal, seen);
            const std::uint32_t triangle = TrianglePacket::triangle_of(packet.triangles[lane]);
            crossings_.push_back({distance, normal, part, triangle,
                                  object.material_of(*parts[part], triangle),
                                  seen.meets_front(ray)});
            if (sign * distance > enough) {
                reach = std::min(reach, overshoot * sign * distance);
                probe.limit = static_cast<float>(overshoot * reach);
            }
        }
        return Visit::more;
    };
    geometry.visit_packets(object, probe, keep_crossed);
}

void MatterFinder::keep_crossings(double from, double to)
{
    std::erase_if(crossings_,
                  [&](const Crossing& each) { return each.distance < from || each.distance > to; });
    if (crossings_.size() < 2) {
        return;
    }
    const auto name = [](const Crossing& each) { return std::pair(each.part, each.triangle); };
    std::ranges::sort(crossings_, {}, name);
    crossings_.erase(std::ranges::unique(crossings_, {}, name).begin(), crossings_.end());
}

void MatterFinder::collect(const Traversal& geometry, const Object& object, const Line& line,
                           double behind, double ahead)
{
    crossings_.clear();
    add_crossings(geometry, object, line, 1, ahead);
    if (behind > 0) {
        add_crossings(geometry, object, line, -1, behind);
    }
    keep_crossings(-behind, ahead);
}

void MatterFinder::collect_from_air(const Traversal& geometry, const Object& object,
                                    const Line& line, double length)
{
    collect(geometry, object, line, 0, 1.5 * length);
    if (!object.mesh.closed()) {
        return;
    }
    std::ptrdiff_t depth =
        2 * std::ranges::count(crossings_, true, &Crossing::front) - std::ssize(crossings_);
    for (; depth > 0; --depth) {
        const auto depth_of = [](const Crossing& each) {
            return std::pair(each.front, each.distance);
        };
        Crossing exit = std::ranges::max(crossings_, {}, depth_of);
        exit.distance = 2 * length;
        exit.front = false;
        crossings_.push_back(exit);
    }
}

bool MatterFinder::is_above_ground(const Traversal& geometry, const Object& object,
                                   const Eigen::Vector3d& local)
{
    collect(geometry, object, {local, Eigen::Vector3d::UnitY()});
    const auto highest = std::ranges::max_element(
        crossings_, {}, [](const Crossing& each) { return std::pair(each.distance, each.front); });
    return highest != crossings_.end() && highest->distance < 0 && !highest->front;
}

void MatterFinder::collect_from_ground(const Traversal& geometry, const Object& object,
                                       const Line& line, double length)
{
    const double near = overshoot * (length + 1);
    collect(geometry, object, line, near, near);
    if (crossings_.empty() && length > 0) {
        const bool is_in_the_open = is_above_ground(geometry, object, line.origin);
        crossings_.clear();
        if (is_in_the_open) {
            return;
        }
    }
    const auto place = [](const Crossing& each) { return std::pair(each.distance, !each.front); };
    const auto first = std::ranges::min_element(crossings_, {}, place);
    double behind = near;
    if (first == crossings_.end() || (!first->front && first->distance >= 0)) {
        behind = infinity;
        add_crossings(geometry, object, line, -1, behind, near);
        keep_crossings(-behind, near);
    }
    const auto last = std::ranges::max_element(crossings_, {}, place);
    if (last != crossings_.end() && last->front && last->distance <= length) {
        double ahead = infinity;
        add_crossings(geometry, object, line, 1, ahead, near);
        keep_crossings(-behind, ahead);
    }
    // Where the line grazes a valley, its two sides match each other, and then the other faces'
    // matches may be anywhere along the line.
    const double tolerance = sort_crossings(object, line);
    const auto breaks_alternation = [&](const Crossing& one, const Crossing& next) {
        return one.front == next.front || next.distance - one.distance <= tolerance;
    };
    if (std::ranges::adjacent_find(crossings_, breaks_alternation) != crossings_.end()) {
        collect(geometry, object, line);
    }
}

void MatterFinder::follow_segment(const Traversal& geometry, const Object& object,
                                  const Segment& segment, Line line, double length,
                                  bool starts_in_air)
{
    const Eigen::Vector3d error =
        rounding_error(object, segment.from.cwiseAbs().cwiseMax(segment.to.cwiseAbs()));
    // A level segment may have been meant to run along the top of a floor.
    if (std::abs(line.direction.y()) * length <= error.y()) {
        line.origin.y() += error.y();
    }
    const Line local = line.in(object);
    const bool has_an_outside = object.mesh.closed() && !object.mesh.faces_inward();
    if (starts_in_air && (has_an_outside || is_ground(object))) {
        collect_from_air(geometry, object, local, length);
    } else if (is_ground(object)) {
        collect_from_ground(geometry, object, local, length);
    } else {
        collect(geometry, object, local);
    }
    // Likewise, an end that is within rounding of a face is on it.
    for (Crossing& crossing : crossings_) {
        const double slack =
            (object.inverse_linear().transpose() * crossing.normal).cwiseAbs().dot(error);
        const double end = crossing.distance < length / 2 ? 0 : length;
        if (std::abs((crossing.distance - end) * crossing.normal.dot(local.direction)) < slack) {
            crossing.distance = end;
        }
    }
    find_intervals(object, local);
}

double MatterFinder::sort_crossings(const Object& object, const Line& line)
{
    // Among coincident faces, fronts come first. Solids that touch then join, and a sheet with two
    // sides is entered before it is left.
    const double tolerance = magnitudes(object.mesh.bounds()).maxCoeff() *
                             std::numeric_limits<float>::epsilon() / line.direction.norm();
    std::ranges::sort(crossings_, {}, [&](const Crossing& each) {
        return std::tuple(each.distance - (each.front ? tolerance : 0), each.part, each.triangle);
    });
    return tolerance;
}

void MatterFinder::find_intervals(const Object& object, const Line& line)
{
    intervals_.clear();
    const double tolerance = sort_crossings(object, line);
    if (object.solid) {
        if (object.mesh.faces_inward()) {
            close_at_bounds(object, line);
        }
        pair_crossings();
    }
    join_crossings(tolerance);
}

/// The matter around an inward mesh ends at its bounds, as if they were faces.
void MatterFinder::close_at_bounds(const Object& object, const Line& line)
{
    const Eigen::AlignedBox3d bounds = object.mesh.bounds().cast<double>();
    double enter = -infinity;
    double exit = infinity;
    for (int axis = 0; axis < 3; ++axis) {
        const double low = bounds.min()[axis] - line.origin[axis];
        const double high = bounds.max()[axis] - line.origin[axis];
        const double speed = line.direction[axis];
        if (speed != 0) {
            enter = std::max(enter, std::min(low / speed, high / speed));
            exit = std::min(exit, std::max(low / speed, high / speed));
        } else if (crossings_.empty() && (low >= 0 || high <= 0)) {
            return;
        }
    }
    if (!crossings_.empty()) {
        enter = std::min(enter, crossings_.front().distance);
        exit = std::max(exit, crossings_.back().distance);
    } else if (enter >= exit) {
        return;
    }
    const auto bound = [&](double distance, bool front) {
        const MaterialId material = crossings_.empty()
                                        ? object.material_of(*object.mesh.parts().front(), 0)
                                        : (front ? crossings_.front() : crossings_.back()).material;
        return Crossing{distance, Eigen::Vector3d::Zero(), 0, 0, material, front};
    };
    crossings_.insert(crossings_.begin(), bound(enter, true));
    crossings_.push_back(bound(exit, false));
}

/// Matches each back face with the latest front face that has no match yet.
void MatterFinder::pair_crossings()
{
    open_.clear();
    for (Crossing& crossing : crossings_) {
        if (crossing.front) {
            open_.push_back(&crossing);
        } else if (!open_.empty()) {
            crossing.paired = open_.back()->paired = true;
            open_.pop_back();
        }
    }
}

/// Turns the crossings into intervals. Where solids overlap, the material is that of the last one
/// entered.
void MatterFinder::join_crossings(double tolerance)
{
    open_.clear();
    const Crossing* first = nullptr;
    double start = 0;
    for (Crossing& crossing : crossings_) {
        const double here = crossing.distance;
        if (!crossing.paired) {
            add_interval({here, here, crossing.material, crossing.material});
            continue;
        }
        if (open_.empty()) {
            first = &crossing;
            start = here;
            open_.push_back(&crossing);
            continue;
        }
        const MaterialId material = open_.back()->material;
        if (crossing.front) {
            open_.push_back(&crossing);
        } else {
            const auto same = std::ranges::find(open_, crossing.material, &Crossing::material);
            open_.erase(same != open_.end() ? same : open_.end() - 1);
        }
        if (!open_.empty() && open_.back()->material == material) {
            continue;
        }
        if (here - start > tolerance) {
            add_interval({start, here, material, open_.empty() ? crossing.material : material});
            start = here;
        } else if (open_.empty() && here - first->distance <= tolerance &&
                   back_to_back(first->normal, crossing.normal)) {
            add_interval({here, here, material, crossing.material});
        }
    }
}

/// If one end of the interval is a face of `air`, the face at the other end is a sheet.
void MatterFinder::add_interval(const MatterInterval& interval)
{
    const auto& [enter, exit, material, exit_material] = interval;
    if (material != air_material && exit_material != air_material) {
        intervals_.push_back(interval);
    } else if (material != air_material) {
        intervals_.push_back({enter, enter, material, material});
    } else if (exit_material != air_material) {
        intervals_.push_back({exit, exit, exit_material, exit_material});
    }
}

float wall_thickness(const Frame& frame, const Layer& layer, const Vec3& from,
                     const Vec3& direction)
{
    const Object& object = *frame.find(layer.object);
    const auto is_on_the_bounds = [&](float distance) {
        const Vec3 point = from + direction * distance;
        const Box& bounds = object.mesh.bounds();
        const Vec3 local = object.to_local(point);
        const Vec3 depth = (local - bounds.min()).cwiseMin(bounds.max() - local);
        return depth.cwiseProduct(object.linear.colwise().norm().transpose()).minCoeff() <
               clearance(point);
    };
    if (object.mesh.faces_inward() &&
        (is_on_the_bounds(layer.enter) || is_on_the_bounds(layer.exit))) {
        return std::max(layer.thickness, frame.resource<Material>(layer.material).thickness);
    }
    return layer.thickness;
}

} // namespace atrium::toolkit
