// Packet tracing, for the closest hits of a camera's rays, 64 at a time.
//
// The rays share an origin and run almost alike. They go down the trees together, as one beam
// (beam-inl.hpp) or a few. Each triangle that is left is tested against many rays at once, with the
// arithmetic of toolkit::RayContact::find, so the hits are the same bit for bit. A packet that
// turns out not to be coherent gives up, and its rays are traced as a wavefront.
#if defined(ATRIUM_BVH_PACKET) == defined(HWY_TARGET_TOGGLE)
#ifdef ATRIUM_BVH_PACKET
#undef ATRIUM_BVH_PACKET
#else
#define ATRIUM_BVH_PACKET
#endif

#include <atrium/toolkit/search.hpp>

#include "beam-inl.hpp"
#include "routines.hpp"
#include "traverse-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace atrium::bvh::HWY_NAMESPACE {

/// Traces one packet at a time. It is scratch space for one thread.
class Packet {
public:
    using Rays = std::span<const Ray, packet_size>;

    /// A quick test of the first and the last ray.
    [[nodiscard]] static HWY_INLINE bool may_be_coherent(Rays rays)
    {
        const Vec3& first = rays.front().direction;
        const Vec3& last = rays.back().direction;
        return rays.front().origin == rays.back().origin &&
               first.dot(last) >= min_cosine * first.norm() * last.norm();
    }

    explicit Packet(const Trees& trees) : trees_(trees) {}

    /// Returns false, and writes no hits, if the rays are not coherent after all, or meet so many
    /// triangles that they are faster apart.
    HWY_NOINLINE HWY_FLATTEN bool trace(Rays rays, std::span<Hit, packet_size> hits)
    {
        if (!load(rays)) {
            return false;
        }
        const Visit state =
            trees_.only != nullptr ? trace_object(*trees_.only, ~RayMask{0}) : trace_top();
        if (state == Visit::stop) {
            return false;
        }
        store(hits);
        return true;
    }

private:
    /// No ray may be more than about 11 degrees from the first. A wider beam touches too many boxes
    /// that none of its rays do.
    static constexpr float min_cosine = 0.98F;
    /// A packet gives up after three leaves for each ray, since it then shares little work.
    static constexpr int max_leaves = 3 * packet_size;
    /// It also gives up when its table of triangles that were hit is full.
    static constexpr std::size_t max_faces = 4 * packet_size;

    using PreciseTag = hn::CappedTag<double, 8>;
    using NarrowTag = hn::Rebind<float, PreciseTag>;
    using Doubles = hn::Vec<PreciseTag>;
    using Floats = hn::Vec<NarrowTag>;
    static constexpr std::size_t precise_lanes = hn::MaxLanes(PreciseTag());

    /// What the hits on one triangle have in common.
    struct FaceHit {
        Hit hit;
        toolkit::TriangleRef which;
    };
    union FaceSlot {
        FaceSlot() {} // NOLINT(modernize-use-equals-default): that would be deleted.
        FaceHit face;
    };

    /// What the test of a triangle needs that is the same for every ray.
    struct PacketTriangle {
        toolkit::TriangleRef which;
        toolkit::Corners corners;
        MaterialId material;
        Eigen::Vector3d normal;
        double height;
        /// The least width, and the sum of depth and origin, for toolkit::inside_margin.
        float least_width;
        float reach;
        /// Its index in `faces_`, or zero until a ray hits it.
        std::uint32_t face = 0;
    };

    /// Transposes the rays into columns. Returns false unless they are valid and coherent.
    HWY_INLINE bool load(Rays rays)
    {
        const Ray& model = first_ray_ = rays.front();
        static_assert(offsetof(Ray, max_distance) == offsetof(Ray, direction) + sizeof(Vec3) &&
                      sizeof(Ray) == offsetof(Ray, max_distance) + sizeof(Float4));
        const auto head = [](const Ray& ray) HWY_ATTR { return simd::load<Int4>(&ray.origin); };
        const auto tail = [](const Ray& ray)
                              HWY_ATTR { return simd::load<Int4>(&ray.max_distance); };
        Int4 heads_differ{};
        Int4 tails_differ{};
        for (std::size_t first = 0; first < packet_size; first += 4) {
            std::array<Float4, 4> rows;
            for (std::size_t i = 0; i < 4; ++i) {
                heads_differ |= head(rays[first + i]) ^ head(model);
                tails_differ |= tail(rays[first + i]) ^ tail(model);
                rows[i] = simd::load<Float4>(&rays[first + i].direction);
            }
            const auto [x, y, z, limits] = simd::transposed(rows);
            simd::store(&direction_[0][first], x);
            simd::store(&direction_[1][first], y);
            simd::store(&direction_[2][first], z);
            simd::store(&limit_[first], limits);
        }
        // The rays must agree in origin, layers and ignored object.
        const bool alike = (heads_differ[0] | heads_differ[1] | heads_differ[2] | tails_differ[1] |
                            tails_differ[2] | tails_differ[3]) == 0;
        if (!alike || !toolkit::WorldRay(model).valid) {
            return false;
        }
        const PreciseTag tag;
        for (std::size_t first = 0; first < packet_size; first += precise_lanes) {
            const auto [x, y, z] = world_directions(first);
            const Doubles length = hn::Sqrt(x * x + y * y + z * z);
            hn::Store(length, tag, &precise_length_[first]);
            hn::Store(hn::DemoteTo(NarrowTag(), length), NarrowTag(), &length_[first]);
        }
        const Vec3 heading = model.direction / length_[0];
        const RayMask fit = rays_where([&](std::size_t first) HWY_ATTR {
            const auto at = [&](const Column<float>& column)
                                HWY_ATTR { return hn::Load(RayTag(), &column[first]); };
            const auto all = [](float value) HWY_ATTR { return hn::Set(RayTag(), value); };
            const auto along = at(direction_[0]) * all(heading.x()) +
                               at(direction_[1]) * all(heading.y()) +
                               at(direction_[2]) * all(heading.z());
            // toolkit::WorldRay leaves directions of such lengths as they are.
            return hn::And(
                hn::And(hn::Gt(at(length_), all(2e-3F)), hn::Lt(at(length_), all(5e2F))),
                hn::And(hn::Ge(along, at(length_) * all(min_cosine)), hn::Ge(at(limit_), all(0))));
        });
        for (std::size_t first = 0; first < packet_size; first += ray_lanes) {
            hn::Store(hn::Set(RayTag(), infinity), RayTag(), &distance_[first]);
            for (Column<float>* column : {point_.data(), &point_[1], &point_[2], &u_, &v_}) {
                hn::Store(hn::Zero(RayTag()), RayTag(), &(*column)[first]);
            }
            const hn::RebindToUnsigned<RayTag> numbers;
            hn::Store(hn::Zero(numbers), numbers, &face_[first]);
        }
        new (&faces_[0].face) FaceHit{};
        face_count_ = 1;
        leaves_left_ = max_leaves;
        return fit == ~RayMask{0};
    }

    /// Writes the hits with few, wide stores, since stores are most of the cost of a simple view.
    HWY_INLINE void store(std::span<Hit, packet_size> hits) const
    {
        static_assert(offsetof(Hit, point) == offsetof(Hit, distance) + sizeof(float) &&
                      offsetof(Hit, v) == offsetof(Hit, u) + sizeof(float));
        for (std::size_t first = 0; first < packet_size; first += 4) {
            const auto at = [&](const Column<float>& column)
                                HWY_ATTR { return simd::load<Float4>(&column[first]); };
            const auto positions =
                simd::transposed({at(distance_), at(point_[0]), at(point_[1]), at(point_[2])});
            const auto weights = simd::transposed({at(u_), at(v_), Float4{}, Float4{}});
            for (std::size_t i = 0; i < 4; ++i) {
                Hit& hit = hits[first + i];
                toolkit::copy(faces_[face_[first + i]].face.hit, hit);
                simd::store(&hit.distance, positions[i]);
                simd::store(&hit.u, simd::load<std::array<float, 2>>(&weights[i]));
            }
        }
    }

    [[nodiscard]] HWY_INLINE std::array<Doubles, 3> world_directions(std::size_t first) const
    {
        const auto along = [&](int axis) HWY_ATTR {
            return hn::PromoteTo(PreciseTag(), hn::Load(NarrowTag(), &direction_[axis][first]));
        };
        return {along(0), along(1), along(2)};
    }

    template <class Visitor>
    HWY_INLINE Visit for_each_beam(const Vec3& origin, const Directions& directions, RayMask rays,
                                   const Visitor& visit)
    {
        while (rays != 0) {
            RayBeam beam(origin, directions, length_, rays);
            rays &= ~beam.members();
            beam.set_limits(limit_);
            if (visit(beam) == Visit::stop) {
                return Visit::stop;
            }
        }
        return Visit::more;
    }

    HWY_NOINLINE HWY_FLATTEN Visit trace_top()
    {
        return for_each_beam(
            first_ray_.origin, direction_, ~RayMask{0}, [&](RayBeam& beam) HWY_ATTR {
                return traverse_slabs(trees_.top->data(), beam.slabs(), beam.limit(),
                                      [&](std::uint32_t slot) HWY_ATTR {
                                          const Visit state = trace_object(
                                              trees_.instances.object(slot), beam.members());
                                          beam.set_limits(limit_);
                                          // Entering an object costs about as much as this many
                                          // leaves.
                                          leaves_left_ -= 4;
                                          return leaves_left_ < 0 ? Visit::stop : state;
                                      });
            });
    }

    HWY_NOINLINE HWY_FLATTEN Visit trace_object(const Object& object, RayMask rays)
    {
        if (!toolkit::sees(first_ray_.layers, first_ray_.ignore, object)) {
            return Visit::more;
        }
        const toolkit::WorldRay model(first_ray_);
        local_origin_ = model.line().in(object).origin;
        const toolkit::InverseLinear inverse(object);
        for (std::size_t first = 0; first < packet_size; first += precise_lanes) {
            const std::array<Doubles, 3> world = world_directions(first);
            ATRIUM_UNROLL(3)
            for (int axis = 0; axis < 3; ++axis) {
                const Doubles local = object.only_moved ? world[axis]
                                                        : dot(inverse.rows[axis], world) *
                                                              hn::Set(PreciseTag(), inverse.scale);
                hn::Store(local, PreciseTag(), &precise_local_[axis][first]);
                hn::Store(hn::DemoteTo(NarrowTag(), local), NarrowTag(), &local_[axis][first]);
            }
        }
        const Instances::Shape& shape = trees_.instances.shape(object.id.slot);
        return for_each_beam(model.in(object).origin, local_, rays, [&](RayBeam& beam) HWY_ATTR {
            const auto each = [&](std::uint32_t part) HWY_ATTR {
                return trace_part(beam, object, *shape.parts[part], part);
            };
            return shape.index.nodes.empty()
                       ? each(0)
                       : traverse_slabs(shape.index.nodes.data(), beam.slabs(), beam.limit(), each);
        });
    }

    HWY_NOINLINE HWY_FLATTEN Visit trace_part(RayBeam& beam, const Object& object,
                                              const Instances::Part& part, std::uint32_t index)
    {
        const auto test_leaf = [&](std::uint32_t leaf_index) HWY_ATTR {
            if (--leaves_left_ < 0 || face_count_ + width > max_faces) {
                return Visit::stop;
            }
            const TrianglePacket& leaf = part.tree->leaves[leaf_index];
            const std::size_t faces_before = face_count_;
            beam.visit_triangles(leaf, [&](std::size_t lane, RayMask rays) HWY_ATTR {
                intersect_triangle(beam,
                                   {&object, part.mesh.get(), index,
                                    TrianglePacket::triangle_of(leaf.triangles[lane])},
                                   leaf.corners(lane), rays);
            });
            if (face_count_ != faces_before) {
                beam.set_limits(limit_);
            }
            return Visit::more;
        };
        return traverse_slabs(part.tree->nodes.data(), beam.slabs(), beam.limit(), test_leaf);
    }

    template <class Vector>
    [[nodiscard]] static HWY_INLINE Doubles dot(const Vector& one,
                                                const std::array<Doubles, 3>& many)
    {
        const PreciseTag tag;
        return hn::Set(tag, one[0]) * many[0] + hn::Set(tag, one[1]) * many[1] +
               hn::Set(tag, one[2]) * many[2];
    }

    HWY_INLINE void intersect_triangle(const RayBeam& beam, const toolkit::TriangleRef& which,
                                       const toolkit::Corners& corners, RayMask rays)
    {
        const MaterialId material = which.object->material_of(*which.mesh, which.triangle);
        if (material == air_material) {
            return;
        }
        const Eigen::Vector3d normal = toolkit::area_normal(corners);
        const toolkit::ShearedRay& middle = beam.middle();
        const auto depth = [&](int i) { return corners[i][middle.z] - middle.origin[middle.z]; };
        const float least = std::min(std::min(depth(0), depth(1)), depth(2));
        const float most = std::max(std::max(depth(0), depth(1)), depth(2));
        // The floor of the width keeps the margin from underflowing.
        PacketTriangle triangle{which,
                                corners,
                                material,
                                normal,
                                toolkit::height_of(corners[0], normal, local_origin_),
                                (most - least) * toolkit::least_width + 1e-15F,
                                std::max(most, -least) + beam.origin_size()};
        while (rays != 0) {
            const std::size_t first = std::countr_zero(rays) / precise_lanes * precise_lanes;
            const RayMask some = rays >> first & ((1U << precise_lanes) - 1);
            rays ^= some << first;
            intersect_lanes(beam, triangle, first, some);
        }
    }

    /// Tests one vector of rays. Bit 0 of `rays` is the ray `first`.
    HWY_INLINE void intersect_lanes(const RayBeam& beam, PacketTriangle& triangle,
                                    std::size_t first, RayMask rays)
    {
        const PreciseTag tag;
        const NarrowTag narrow;
        const auto along = [&](int axis)
                               HWY_ATTR { return hn::Load(tag, &precise_local_[axis][first]); };
        const Doubles steps =
            hn::Set(tag, triangle.height) / dot(triangle.normal, {along(0), along(1), along(2)});
        const auto [u, v, w, margin] = weights(beam, triangle, first);
        const Doubles least = hn::Min(hn::Min(u, v), w);
        const Doubles most = hn::Max(hn::Max(u, v), w);
        const Doubles inside = hn::Max(least, hn::Neg(most));
        const RayMask ordinary = bits_of(tag, hn::Gt(inside, margin));
        for (RayMask odd = rays & ~ordinary & bits_of(tag, hn::Ge(inside, hn::Zero(tag)));
             odd != 0;) {
            intersect_scalar(triangle, first + take_first(odd));
        }

        const Floats distance =
            hn::DemoteTo(narrow, steps * hn::Load(tag, &precise_length_[first]));
        const Floats limit = hn::Load(narrow, &limit_[first]);
        rays &= ordinary & bits_of(narrow, hn::And(hn::Ge(distance, hn::Zero(narrow)),
                                                   hn::Le(distance, limit)));
        for (RayMask tied = rays & bits_of(narrow, hn::Eq(distance, limit)); tied != 0;) {
            const std::size_t lane = take_first(tied);
            rays ^= static_cast<RayMask>(!wins_tie(triangle, first + lane)) << lane;
        }
        if (rays == 0) {
            return;
        }
        const auto hitting = mask_of(narrow, rays);
        const auto put = [&](Column<float>& column, Floats values) HWY_ATTR {
            hn::Store(hn::IfThenElse(hitting, values, hn::Load(narrow, &column[first])), narrow,
                      &column[first]);
        };
        put(limit_, distance + hn::Zero(narrow));
        put(distance_, distance + hn::Zero(narrow));
        const std::array<Doubles, 3> world = world_directions(first);
        ATRIUM_UNROLL(3)
        for (int axis = 0; axis < 3; ++axis) {
            put(point_[axis],
                hn::DemoteTo(narrow, hn::Set(tag, first_ray_.origin[axis]) + steps * world[axis]));
        }
        const Doubles share = hn::Set(tag, 1) / (u + v + w);
        put(u_, hn::DemoteTo(narrow, v * share) + hn::Zero(narrow));
        put(v_, hn::DemoteTo(narrow, w * share) + hn::Zero(narrow));
        const hn::RebindToUnsigned<NarrowTag> numbers;
        hn::Store(hn::IfThenElse(hn::RebindMask(numbers, hitting),
                                 hn::Set(numbers, face_of(triangle)),
                                 hn::Load(numbers, &face_[first])),
                  numbers, &face_[first]);
    }

    /// The edge functions, as in toolkit::Projection, and what they must exceed for a ray to be
    /// well inside.
    [[nodiscard]] static HWY_INLINE std::array<Doubles, 4>
    weights(const RayBeam& beam, const PacketTriangle& triangle, std::size_t first)
    {
        const NarrowTag narrow;
        const toolkit::ShearedRay& ray = beam.middle();
        Floats widths = hn::Set(narrow, triangle.least_width);
        const auto project = [&](const Vec3& corner) HWY_ATTR {
            const auto offset = [&](Eigen::Index axis) HWY_ATTR {
                return hn::Set(narrow, corner[axis]) - hn::Set(narrow, ray.origin[axis]);
            };
            const Floats x = offset(ray.x) - hn::Load(narrow, &beam.shear_x[first]) * offset(ray.z);
            const Floats y = offset(ray.y) - hn::Load(narrow, &beam.shear_y[first]) * offset(ray.z);
            widths = hn::Max(widths, hn::Max(hn::Abs(x), hn::Abs(y)));
            return std::array{hn::PromoteTo(PreciseTag(), x), hn::PromoteTo(PreciseTag(), y)};
        };
        const auto side = [](const auto& from, const auto& to)
                              HWY_ATTR { return to[0] * from[1] - to[1] * from[0]; };
        const auto a = project(triangle.corners[0]);
        const auto b = project(triangle.corners[1]);
        const auto c = project(triangle.corners[2]);
        const Floats margin = widths * hn::Set(narrow, toolkit::inside_margin) *
                              (widths + hn::Set(narrow, triangle.reach));
        return {side(b, c), side(c, a), side(a, b), hn::PromoteTo(PreciseTag(), margin)};
    }

    /// The slow path, for a ray that passes near an edge.
    HWY_NOINLINE void intersect_scalar(PacketTriangle& triangle, std::size_t i)
    {
        const toolkit::WorldRay ray(
            {first_ray_.origin, {direction_[0][i], direction_[1][i], direction_[2][i]}});
        const auto contact = toolkit::RayContact::find(ray, ray.in(*triangle.which.object),
                                                       triangle.which, triangle.corners, limit_[i]);
        if (!contact || (contact->distance == limit_[i] && !wins_tie(triangle, i))) {
            return;
        }
        Hit hit;
        contact->describe(ray, hit);
        limit_[i] = distance_[i] = hit.distance;
        for (int axis = 0; axis < 3; ++axis) {
            point_[axis][i] = hit.point[axis];
        }
        u_[i] = hit.u;
        v_[i] = hit.v;
        face_[i] = face_of(triangle);
    }

    [[nodiscard]] HWY_INLINE bool wins_tie(const PacketTriangle& triangle, std::size_t ray) const
    {
        return face_[ray] == 0 || triangle.which.rank() < faces_[face_[ray]].face.which.rank();
    }

    HWY_INLINE std::uint32_t face_of(PacketTriangle& triangle)
    {
        if (triangle.face == 0) {
            triangle.face = static_cast<std::uint32_t>(face_count_++);
            FaceHit& face = *new (&faces_[triangle.face].face) FaceHit{{}, triangle.which};
            toolkit::describe_face(triangle.which, triangle.normal, triangle.material, face.hit);
        }
        return triangle.face;
    }

    Directions direction_;
    Column<double> precise_length_;
    Column<float> length_;
    Column<float> limit_;
    /// In the space of the object that is being traced.
    std::array<Column<double>, 3> precise_local_;
    Directions local_;
    Eigen::Vector3d local_origin_;

    /// The nearest hit so far of each ray. Face 0 is a miss.
    Column<std::uint32_t> face_;
    Column<float> distance_;
    std::array<Column<float>, 3> point_;
    Column<float> u_;
    Column<float> v_;

    const Trees& trees_;
    Ray first_ray_;
    int leaves_left_ = 0;
    std::size_t face_count_ = 0;
    std::array<FaceSlot, max_faces> faces_;
};

} // namespace atrium::bvh::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
