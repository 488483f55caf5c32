#include <algorithm>

#include <sound/seams.hpp>

#include "obstacles.hpp"

// Obstacles::is_free is one ray, because a search asks it thousands of times. A route whose legs
// all pass that test may still leak through matter, in three ways, which are checked here once for
// each route that is kept:
//
// - A bend lies on a face. Both of its legs only touch the face, and lie on opposite sides of it.
// - A leg slips through a seam; see seams.hpp.
// - A leg runs inside an open mesh, which it has entered where a face is missing.

namespace atrium::sound::air {

bool Obstacles::passes_a_seam(const Vec3& from, const Vec3& to, const Ignored& ignored)
{
    work_ += 2;
    const Vec3 way = to - from;
    return find_seam(rays_, {from, way.normalized(), way.norm()},
                     [&](const Hit& hit) { return blocks(hit, ignored); })
        .has_value();
}

bool Obstacles::runs_in_an_open_mesh(const Vec3& from, const Vec3& to, const Ignored& ignored)
{
    // Terrain has only a top, and tunnels and cellars lie in what would be its matter.
    const auto is_open = [&](const Object& object) {
        const bool counts = object.solid && !object.mesh.closed() && object.role != Role::terrain &&
                            object.id != ignored[0] && object.id != ignored[1];
        work_ += counts ? 20 : 0;
        return counts;
    };
    work_ += 4;
    return std::ranges::any_of(
        matter_.layers(*geometry_, {from, to}, is_open), [&](const Layer& layer) {
            return layer.exit - layer.enter > toolkit::clearance(from) &&
                   blocks(*geometry_->frame().find(layer.object), layer.material);
        });
}

bool Obstacles::is_airtight(const Route& route, const Ignored& ignored)
{
    // Whether a leg could go on a little past a bend, which covers what is_free leaves out.
    const auto runs_past = [&](const Vec3& from, const Vec3& bend) {
        const float clearance = toolkit::clearance(bend);
        const Vec3 direction = (bend - from).normalized();
        return is_free(bend - direction * std::min(2 * clearance, (bend - from).norm()),
                       bend + direction * (clearance / 3), ignored);
    };
    for (std::size_t i = 0; i <= route.bends.size(); ++i) {
        const Vec3& from = route.point(i);
        const Vec3& to = route.point(i + 1);
        if (from != to &&
            ((i > 0 && !runs_past(to, from)) || (i < route.bends.size() && !runs_past(from, to)) ||
             passes_a_seam(from, to, ignored) || runs_in_an_open_mesh(from, to, ignored))) {
            return false;
        }
    }
    return true;
}

} // namespace atrium::sound::air
