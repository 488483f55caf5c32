#include <atrium/toolkit/ray_hits.hpp>

#include <algorithm>

namespace atrium::toolkit {
namespace {

bool is_on_edge(const Contact& contact)
{
    return std::ranges::find(contact.weights, 0.0) != contact.weights.end();
}

/// How far apart two triangles that share an edge may place one crossing of it.
float edge_tolerance(const Contact& contact)
{
    const Object& object = *contact.which.object;
    const Box bounds = bounds_of(contact.which.mesh->corners(contact.which.triangle));
    return (contact.distance + (object.linear.cwiseAbs() * bounds.sizes()).maxCoeff()) *
           size_margin;
}

bool share_a_corner(const TriangleRef& a, const TriangleRef& b)
{
    const Corners ours = a.mesh->corners(a.triangle);
    return std::ranges::find_first_of(ours, b.mesh->corners(b.triangle)) != ours.end();
}

/// `earlier` is no farther than `later`.
bool same_crossing(const Contact& earlier, const Contact& later)
{
    if (earlier.which.object != later.which.object) {
        return false;
    }
    const bool copies = earlier.distance == later.distance && earlier.normal.dot(later.normal) > 0;
    return copies ||
           (is_on_edge(earlier) && is_on_edge(later) && share_a_corner(earlier.which, later.which));
}

} // namespace

std::span<const Hit> AllContacts::describe(const WorldRay& ray)
{
    std::ranges::sort(contacts_, &Contact::before);
    hits_.clear();
    // The first `hits_.size()` contacts are those that have been kept.
    for (const Contact& contact : contacts_) {
        const float nearest =
            contact.distance - (is_on_edge(contact) ? edge_tolerance(contact) : 0);
        bool listed = false;
        for (std::size_t i = hits_.size();
             i-- > 0 && contacts_[i].distance >= nearest && !listed;) {
            listed = same_crossing(contacts_[i], contact);
        }
        if (!listed) {
            contacts_[hits_.size()] = contact;
            hits_.push_back(contact.describe(ray));
        }
    }
    return hits_;
}

} // namespace atrium::toolkit
