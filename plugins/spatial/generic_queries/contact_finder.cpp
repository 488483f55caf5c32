// The contacts of a shape at rest.
//
// Problem: each triangle that the shape touches has its own shortest way out, but most of those are
// wrong for the surface as a whole. They push sideways off an internal edge, which two triangles of
// one floor share, or off a face that is buried in matter, as those between floor tiles are. The
// tiles may be one mesh or many objects.
//
// Method:
// 1. For each object that the shape's centre lies in, the shortest way out through an exposed face
//    is a real contact.
// 2. Then the touching faces of all objects are taken together, the deepest first. One is real
//    unless it is on an internal edge, or is buried, or is an edge behind the plane of a deeper
//    real contact.
// 3. The others are covered. Each takes the normal of a real contact, so that an object which has
//    only such faces still has a contact, and it pushes the right way.
//
// Burial takes a ray cast, so it is tested only where the faces alone do not decide. If the shape's
// core is in the air, the nearest face is always exposed.
//
// Faces are sorted by depth and then by rank, so no answer depends on the structure.

#include "contact_finder.hpp"

#include <algorithm>

#include <atrium/toolkit/search.hpp>

namespace atrium::generic {
namespace {

/// In tolerances: how far off a face the test for burial looks. It spans the cracks that rounding
/// leaves between tiles, and is 0.3 mm for a character.
constexpr double burial_offset = 10;

/// The search for a way out of matter multiplies its reach by this in each round. A larger value
/// takes fewer rounds, but looks at more faces in the last.
constexpr double exit_growth = 3;

/// Whether two unit normals are within about a quarter of a degree.
bool are_alike(Double3 one, Double3 other)
{
    return dot(one, other) > 1 - 1e-5;
}

/// Whether a contact pushes along its triangle's normal, and not off an edge or a corner.
bool is_on_face(const FaceContact& contact)
{
    return std::abs(dot(contact.pressed.normal, contact.face.triangle.normal)) > 1 - 1e-12;
}

/// Whether a way out of matter leads straight through the front of its triangle.
bool is_through_face(const FaceContact& exit)
{
    return are_alike(exit.pressed.normal, exit.face.triangle.normal);
}

const Object& object_of(const FaceContact& contact)
{
    return *contact.face.which.object;
}

auto deepest_first(const FaceContact& contact)
{
    return std::pair(-contact.pressed.depth, contact.face.which.rank());
}

} // namespace

std::span<const FaceContact> ContactFinder::find(const Traversal& geometry,
                                                 const ConvexShape& shape, ContactMode mode)
{
    geometry_ = &geometry;
    shape_ = &shape;
    is_deep_ = false;
    objects_touched_ = 0;
    candidates_.clear();
    found_.clear();
    ShapeSearch search(geometry, shape, filters_);
    search.find_objects(objects_);
    for (const Object* object : objects_) {
        gather(*object, search);
    }
    if (!is_deep_ &&
        (candidates_.size() == 1 || (mode == ContactMode::deepest && objects_touched_ == 1))) {
        return {&*std::ranges::min_element(candidates_, {}, deepest_first), 1};
    }
    choose(mode);

    std::ranges::sort(found_, {}, [](const FaceContact& each) {
        return std::pair(object_of(each).order, deepest_first(each));
    });
    auto kept = found_.begin();
    for (auto each = found_.begin(); each != found_.end(); ++each) {
        auto other = kept;
        const auto repeats = [&] {
            return mode == ContactMode::deepest ||
                   are_alike(std::prev(other)->pressed.normal, each->pressed.normal);
        };
        const auto is_same_object = [&] {
            return other != found_.begin() && &object_of(*std::prev(other)) == &object_of(*each);
        };
        while (is_same_object() && !repeats()) {
            --other;
        }
        if (!is_same_object()) {
            *kept++ = *each;
        }
    }
    return {found_.begin(), kept};
}

void ContactFinder::gather(const Object& object, ShapeSearch& search)
{
    if (!search.enter(object)) {
        return;
    }
    const std::size_t before = candidates_.size();
    bool touches_front = false;
    bool touches_back = false;
    search.visit_faces([&](const ShapeFace& face) {
        if (const auto pressed = penetration(*shape_, face.triangle)) {
            const FaceContact& added = candidates_.emplace_back(face, *pressed);
            is_deep_ = is_deep_ || pressed->is_deep;
            const bool is_front = dot(face.triangle.normal, face.triangle.corners[0]) < 0;
            touches_front = touches_front || is_front;
            touches_back = touches_back || (!is_front && (pressed->is_deep || is_on_face(added)));
        }
        return Visit::more;
    });
    objects_touched_ += candidates_.size() > before ? 1 : 0;
    if (!search.bounds_hold_centre() || (touches_front && object.mesh.convex())) {
        return;
    }
    // A shape that stands in front of all the faces that it touches is in the air, unless they are
    // buried. One line through an open mesh tells that, and a level one would cross a whole level.
    using Axes = toolkit::MatterFinder::Axes;
    if (matter_.contains(*geometry_, object, shape_->centre.rounded(),
                         touches_front && !touches_back ? Axes::only_y : Axes::all)) {
        is_deep_ = true;
        add_exit(object);
    }
}

/// Searches ever farther from the centre, which is in the object's matter.
void ContactFinder::add_exit(const Object& object)
{
    const double size = object.bounds.diagonal().norm();
    // At least about the size of one triangle, supposing that they cover the bounds evenly.
    double reach =
        std::max<double>(shape_->half_size.norm(), size / std::sqrt(object.mesh.triangle_count()));
    auto exit = exit_within(object, reach, true);
    while (!exit && reach < size) {
        reach *= exit_growth;
        exit = exit_within(object, reach, true);
    }
    if (exit) {
        found_.push_back(*exit);
    } else if (const auto nearest = exit_within(object, reach, false)) {
        // The whole object is buried in others.
        candidates_.push_back(*nearest);
    }
}

/// The way out is at the nearest point, unless the shape gets clear sooner straight through some
/// other face, as a long one may.
std::optional<FaceContact> ContactFinder::exit_within(const Object& object, double reach,
                                                      bool must_be_exposed)
{
    exits_.clear();
    const Probe probe{.origin = shape_->centre.rounded(),
                      .half_size = Vec3::Constant(static_cast<float>(reach))};
    visit_faces(object, probe, [&](const ShapeFace& face) {
        const Double3 point = closest_points(face.triangle, {}).on_face;
        const double distance = length(point);
        const Double3 normal =
            distance > shape_->tolerance ? 1 / distance * point : face.triangle.normal;
        if (distance <= reach) {
            exits_.emplace_back(face,
                                Penetration{normal, shape_->depth_at(point, normal), true, point});
        }
        return Visit::more;
    });
    std::ranges::sort(exits_, {}, [](const FaceContact& each) {
        return std::pair(dot(each.pressed.point, each.pressed.point), each.face.which.rank());
    });
    std::optional<FaceContact> best;
    for (const FaceContact& exit : exits_) {
        // The rim of a buried face can pass for exposed, so a face that is almost as near wins.
        const double to_beat =
            !best ? infinity
                  : best->pressed.depth +
                        (is_through_face(*best) ? -shape_->tolerance : 2 * burial_distance(*best));
        const bool is_better = !best || (is_through_face(exit) && exit.pressed.depth < to_beat);
        if (is_better && !(must_be_exposed && is_buried(exit))) {
            best = exit;
        }
    }
    return best;
}

/// Fills `found_` with the real contacts, and then with the covered ones.
void ContactFinder::choose(ContactMode mode)
{
    order_.clear();
    for (FaceContact& candidate : candidates_) {
        order_.push_back(&candidate);
    }
    const auto key = [](const FaceContact* each) { return deepest_first(*each); };
    std::ranges::sort(order_, {}, key);
    order_.erase(std::ranges::unique(order_, {}, key).begin(), order_.end());

    covered_.clear();
    for (FaceContact* candidate : order_) {
        // With the core in the air, nothing later can be deeper than an object's first real
        // contact.
        if (mode == ContactMode::deepest && !is_deep_ &&
            std::ranges::any_of(found_, [&](const FaceContact& real) {
                return &object_of(real) == &object_of(*candidate);
            })) {
            continue;
        }
        if (is_real(*candidate)) {
            found_.push_back(*candidate);
        } else {
            covered_.push_back(candidate);
        }
    }
    if (found_.empty() && !covered_.empty()) {
        add_any_exit();
    }
    const std::size_t real_count = found_.size();
    for (const FaceContact* contact : covered_) {
        add_covered(*contact, real_count);
    }
}

/// For a shape whose faces are all covered. Its centre may be in a crack between two tiles.
void ContactFinder::add_any_exit()
{
    std::optional<FaceContact> nearest;
    for (const Object* object : objects_) {
        if (!object->solid || !object->mesh.closed()) {
            continue;
        }
        const auto exit = exit_within(*object, shape_->half_size.norm(), true);
        if (exit && is_through_face(*exit) &&
            (!nearest || length(exit->pressed.point) < length(nearest->pressed.point))) {
            nearest = exit;
        }
    }
    found_.push_back(nearest.value_or(*covered_.front()));
}

/// Also completes a deep contact, and turns one on an internal edge into a contact with its face.
bool ContactFinder::is_real(FaceContact& contact)
{
    Penetration& pressed = contact.pressed;
    const ExactTriangle& triangle = contact.face.triangle;
    if (pressed.is_deep) {
        pressed.point = contact_point(*shape_, triangle, pressed.depth * pressed.normal, clipped_);
    }
    const auto is_behind_another = [&] {
        return std::ranges::any_of(found_,
                                   [&](const auto& real) { return lies_behind(contact, real); });
    };
    if (!is_on_face(contact)) {
        if (is_behind_another()) {
            return false;
        }
        if ((is_deep_ || !found_.empty()) && is_internal_edge(contact)) {
            if (!pressed.is_deep) {
                return false;
            }
            pressed.normal = triangle.normal_to_centre(shape_->tolerance);
            pressed.depth = depth_along(pressed.normal, pressed.point);
            if (pressed.depth <= shape_->tolerance) {
                return false;
            }
        }
    }
    const bool repeats = std::ranges::any_of(found_, [&](const FaceContact& real) {
        return are_alike(pressed.normal, real.pressed.normal) && lies_behind(contact, real);
    });
    return !repeats && !((is_deep_ || is_behind_another()) && is_buried(contact));
}

/// How far the shape must move along the normal of a face through `point` to clear the surface. The
/// face's plane overstates that where the surface curves away, so the shape is lifted clear of the
/// plane and swept back.
double ContactFinder::depth_along(Double3 normal, Double3 point) const
{
    const double lift = shape_->depth_at(point, normal);
    double fall = std::max(lift, 0.0);
    for (const FaceContact& candidate : candidates_) {
        ExactTriangle lowered = candidate.face.triangle;
        for (Double3& corner : lowered.corners) {
            corner = corner - lift * normal;
        }
        const auto met = cast(*shape_, lowered, {-normal, fall}, fall);
        if (met && !shape_->cuts(met->depth)) {
            fall = std::min(fall, met->travel);
        }
    }
    return lift - fall;
}

/// Whether another face shares the edge where it is touched, and goes on in front of the contact's
/// plane.
bool ContactFinder::is_internal_edge(const FaceContact& contact) const
{
    const Double3 point = closest_on_outline(contact.face.triangle, contact.pressed.point).on_face;
    const Double3 normal = contact.pressed.normal;
    const double tolerance = shape_->tolerance;
    const auto continues = [&](const ShapeFace& face) {
        return projected(face.triangle.corners, normal).high > dot(normal, point) + 2 * tolerance &&
                       length(closest_points(face.triangle, point).offset) <= tolerance
                   ? Visit::stop
                   : Visit::more;
    };
    const Probe probe{.origin = (shape_->centre + point).rounded(),
                      .half_size = Vec3::Constant(static_cast<float>(tolerance))};
    return geometry_->visit_objects(probe, [&](const Object& object) {
        return shape_->sees(object) ? visit_faces(object, probe, continues) : Visit::more;
    }) == Visit::stop;
}

/// Visits an object's faces that a probe in world space may touch.
Visit ContactFinder::visit_faces(const Object& object, const Probe& probe,
                                 ShapeSearch::FaceVisitor visit) const
{
    const auto parts = object.mesh.parts();
    const auto each = [&](std::uint32_t part, std::span<const std::uint32_t> triangles) {
        for (const std::uint32_t triangle : triangles) {
            const auto face = ShapeFace::of({&object, parts[part].get(), part, triangle},
                                            parts[part]->corners(triangle), shape_->centre);
            if (face && visit(*face) == Visit::stop) {
                return Visit::stop;
            }
        }
        return Visit::more;
    };
    return geometry_->visit_triangles(object, toolkit::local_probe(object, probe), each);
}

/// In metres: how far off its face a contact is tested for burial.
double ContactFinder::burial_distance(const FaceContact& contact) const
{
    return burial_offset * shape_->tolerance +
           toolkit::position_margin *
               (magnitude(shape_->centre) + magnitude(contact.pressed.point) +
                magnitude(Double3::of(object_of(contact).position)));
}

bool ContactFinder::is_buried(const FaceContact& contact)
{
    const auto& [a, b, c] = contact.face.triangle.corners;
    const double offset = burial_distance(contact);
    // The point also moves into its triangle, since the rim of a buried face is often exposed.
    const Double3 inward = 1.0 / 3 * (a + b + c) - contact.pressed.point;
    const double share = std::min(1.0, offset / (2 * length(inward)));
    const Double3 point = contact.pressed.point + share * inward + offset * contact.pressed.normal;
    return matter_.in_matter(*geometry_, (shape_->centre + point).rounded(),
                             [&](const Object& object) { return shape_->sees(object); });
}

/// Whether a contact's point is on or behind the plane of another.
bool ContactFinder::lies_behind(const FaceContact& contact, const FaceContact& other) const
{
    return dot(other.pressed.normal, contact.pressed.point - other.pressed.point) <=
           shape_->tolerance;
}

/// Adds a covered contact, with the normal of a real one: one that it lies behind if there is any,
/// and of those, the one whose normal is most like its own. An object with a real contact of its
/// own gets this only for a face in front of that, such as a floor under a carpet beside a wall.
void ContactFinder::add_covered(FaceContact contact, std::size_t real_count)
{
    const auto reals = std::span(found_).first(real_count);
    if (std::ranges::any_of(reals, [&](const FaceContact& real) {
            return &object_of(real) == &object_of(contact) &&
                   (!is_on_face(contact) || lies_behind(contact, real));
        })) {
        return;
    }
    const FaceContact& cover = *std::ranges::max_element(reals, {}, [&](const FaceContact& real) {
        return std::pair(lies_behind(contact, real),
                         dot(real.pressed.normal, contact.pressed.normal));
    });
    if (&object_of(cover) == &object_of(contact)) {
        return;
    }
    contact.pressed.normal = cover.pressed.normal;
    contact.pressed.depth = shape_->depth_at(contact.pressed.point, cover.pressed.normal);
    found_.push_back(contact);
}

} // namespace atrium::generic
