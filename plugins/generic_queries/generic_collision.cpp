#include <algorithm>
#include <map>

#include <atrium/toolkit/matter.hpp>
#include <atrium/toolkit/search.hpp>

#include "frustum.hpp"
#include "generic_queries.hpp"
#include "mesh_pieces.hpp"
#include "shapes.hpp"
#include "solid_faces.hpp"

namespace atrium::generic {
namespace {

/// Surfaces this near each other touch: what placing them in single precision may have cost where
/// they meet. Each object's padded bounds cover it.
float touching_distance(const Object& a, const Object& b)
{
    const auto reach = [](const Object& object) {
        return toolkit::magnitudes(object.bounds).maxCoeff();
    };
    return std::min(reach(a), reach(b)) * std::numeric_limits<float>::epsilon();
}

bool bounds_touch(const Object& a, const Object& b)
{
    return toolkit::grown(a.bounds, Vec3::Constant(2 * touching_distance(a, b)))
        .intersects(b.bounds);
}

/// Whether all of `inner`'s bounds lie within those of `outer`'s mesh.
bool within_bounds(const Object& inner, const Object& outer)
{
    const Probe local = toolkit::local_probe(outer, Probe::around(inner.bounds));
    return outer.mesh.bounds().contains(
        Box(local.origin - local.half_size, local.origin + local.half_size));
}

class GenericCollision final : public Collision::Interface {
public:
    void attach(const QueryInputs& inputs) { geometry_ = inputs.structure; }

    std::span<const ObjectPair> pairs(const PairSearch& search) override
    {
        choose_objects(search);
        pairs_.clear();
        for (const Object* older : by_age_) {
            toolkit::find_objects(*geometry_, Probe::around(toolkit::padded_bounds(*older)), near_);
            for (const Object* newer : near_) {
                if (newer->order > older->order &&
                    std::ranges::binary_search(by_age_, newer->order, {}, &Object::order) &&
                    (search.bounds_only ? bounds_touch(*older, *newer) : touch(*older, *newer))) {
                    pairs_.push_back({older->id, newer->id});
                }
            }
        }
        return pairs_;
    }

    bool collide(ObjectId a, ObjectId b) override
    {
        const Object* first = geometry_->frame().find(a);
        const Object* second = geometry_->frame().find(b);
        if (first == nullptr || second == nullptr || first == second) {
            return false;
        }
        return first->order < second->order ? touch(*first, *second) : touch(*second, *first);
    }

    void sweep(std::span<const Sweep> sweeps, std::span<Hit> hits) override
    {
        for (std::size_t i = 0; i < sweeps.size(); ++i) {
            hits[i] = first_touch(*geometry_, sweeps[i]);
        }
    }

    std::span<const Contact> contacts(const Capsule& capsule) override
    {
        find_contacts(*geometry_, capsule, matter_, near_, contacts_);
        return contacts_;
    }

    std::span<const ObjectId> overlaps(const OrientedBox& box) override
    {
        find_overlaps(*geometry_, box, matter_, near_, overlaps_);
        return overlaps_;
    }

private:
    /// Fills `by_age_` with those that may be one of a pair.
    void choose_objects(const PairSearch& search)
    {
        const auto frustum = search.view ? std::optional<Frustum>(*search.view) : std::nullopt;
        by_age_.clear();
        if (frustum) {
            frustum->find_objects(*geometry_, by_age_);
        } else if (search.range) {
            const Box space(Vec3::Constant(-max_coordinate), Vec3::Constant(max_coordinate));
            toolkit::find_objects(*geometry_, Probe::around(space.intersection(*search.range)),
                                  by_age_);
        } else {
            geometry_->frame().for_each_object(
                [&](const Object& object) { by_age_.push_back(&object); });
            std::ranges::sort(by_age_, {}, &Object::order);
        }
        std::erase_if(by_age_, [&](const Object* object) {
            return !toolkit::sees(search.layers, {}, *object) || toolkit::is_air(*object) ||
                   (search.range &&
                    (search.range->isEmpty() || !search.range->intersects(object->bounds))) ||
                   (frustum && !frustum->holds_a_face_of(*geometry_, *object));
        });
    }

    [[nodiscard]] bool touch(const Object& a, const Object& b)
    {
        if (a.bounds.isEmpty() || b.bounds.isEmpty() || !bounds_touch(a, b)) {
            return false;
        }
        const Box overlap = toolkit::padded_bounds(a).intersection(toolkit::padded_bounds(b));
        const bool a_is_simpler = a.mesh.triangle_count() <= b.mesh.triangle_count();
        return surfaces_touch(a_is_simpler ? a : b, a_is_simpler ? b : a, overlap) ||
               lies_in(a, b, overlap) || lies_in(b, a, overlap);
    }

    /// Looks each triangle of `few` in the overlap up in the tree of `many`.
    [[nodiscard]] bool surfaces_touch(const Object& few, const Object& many,
                                      const Box& overlap) const
    {
        const float tolerance = touching_distance(few, many);
        const auto look_up = [&](const toolkit::TriangleRef& /*which*/,
                                 const toolkit::PreciseTriangle& triangle) {
            const Box bounds = toolkit::bounds_of(
                {triangle[0].cast<float>(), triangle[1].cast<float>(), triangle[2].cast<float>()});
            const Box near =
                toolkit::grown(bounds, Vec3::Constant(2 * tolerance)).intersection(overlap);
            if (near.isEmpty()) {
                return Visit::more;
            }
            return visit_solid_faces(
                *geometry_, many, toolkit::local_probe(many, Probe::around(near)),
                [&](const toolkit::TriangleRef& /*which*/, const toolkit::PreciseTriangle& other) {
                    return toolkit::triangles_touch(triangle, other, tolerance) ? Visit::stop
                                                                                : Visit::more;
                });
        };
        const Probe probe = toolkit::local_probe(few, Probe::around(overlap));
        return visit_solid_faces(*geometry_, few, probe, look_up) == Visit::stop;
    }

    /// For objects whose surfaces do not touch, so that one point speaks for each piece of `inner`.
    [[nodiscard]] bool lies_in(const Object& inner, const Object& outer, const Box& overlap)
    {
        if (!outer.solid) {
            return false;
        }
        samples_.clear();
        if (inner.material != air_material && within_bounds(inner, outer)) {
            sample_every_piece(inner);
        } else {
            sample_within_bounds(inner, outer, overlap);
        }
        return std::ranges::any_of(samples_, [&](const auto& sample) {
            return matter_.contains(*geometry_, outer, sample.second.point);
        });
    }

    void sample_every_piece(const Object& object)
    {
        const auto parts = object.mesh.parts();
        for (std::uint32_t part = 0; part < parts.size(); ++part) {
            for (const std::uint32_t piece : pieces_.of(parts[part]).all) {
                samples_[{part, piece}] = {piece, object.to_world(parts[part]->corners(piece)[0])};
            }
        }
    }

    /// Matter may end at a mesh's bounds without a surface, so a piece may reach into it from
    /// outside. Each is sampled on its first triangle within them, in whatever order they come.
    void sample_within_bounds(const Object& inner, const Object& outer, const Box& overlap)
    {
        const auto sample = [&](const toolkit::TriangleRef& which,
                                toolkit::PreciseTriangle triangle) {
            const std::pair piece(
                which.part, pieces_.of(inner.mesh.parts()[which.part]).of_triangle[which.triangle]);
            if (const auto known = samples_.find(piece);
                known != samples_.end() && known->second.triangle <= which.triangle) {
                return Visit::more;
            }
            for (toolkit::Point& corner : triangle) {
                corner = outer.inverse_linear * (corner - outer.position.cast<double>());
            }
            if (const auto point = toolkit::point_in_box(triangle, outer.mesh.bounds())) {
                samples_[piece] = {which.triangle, outer.to_world(point->cast<float>())};
            }
            return Visit::more;
        };
        visit_solid_faces(*geometry_, inner, toolkit::local_probe(inner, Probe::around(overlap)),
                          sample);
    }

    struct Sample {
        std::uint32_t triangle;
        Vec3 point;
    };

    /// By part and piece.
    std::map<std::pair<std::uint32_t, std::uint32_t>, Sample> samples_;
    const Traversal* geometry_ = nullptr;
    toolkit::MatterFinder matter_;
    MeshPieces pieces_;
    std::vector<const Object*> by_age_;
    std::vector<const Object*> near_;
    std::vector<ObjectPair> pairs_;
    std::vector<Contact> contacts_;
    std::vector<ObjectId> overlaps_;
};

} // namespace

QueryPrototype collision()
{
    return prototype<GenericCollision>();
}

} // namespace atrium::generic
