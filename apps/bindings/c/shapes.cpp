// The C interface's sweeps, contacts and overlaps. Each call for one capsule or box is a batch of
// one atrium_shape.

#include <atrium/collision.hpp>
#include <atrium/internal/sweep_of.hpp>

#include "reader.hpp"

using namespace atrium;
using namespace atrium::c;

namespace {

Shape shape_of(const atrium_shape& shape, IgnoredObjects ignore)
{
    const Vec3 center = from_c(shape.center);
    switch (shape.kind) {
    case ATRIUM_CAPSULE:
        return Capsule{center, shape.radius, from_c(shape.half_axis), shape.layers, ignore};
    case ATRIUM_BOX:
        return OrientedBox{center, from_c(shape.half_size), from_c(shape.rotation), shape.layers,
                           ignore};
    case ATRIUM_HULL:
        return Hull{non_null(shape.hull, "hull")->mesh,
                    center,
                    from_c(shape.rotation),
                    from_c(shape.scale),
                    shape.layers,
                    ignore};
    default:
        throw Error("`kind` is none of its constants");
    }
}

/// A batch of shapes in a reader's scratch space. `Item` is a Shape or a Sweep.
template <class Item>
class ShapeBatch {
public:
    /// `make(shape, index)` makes each item.
    template <class Make>
    ShapeBatch(atrium_reader& reader, std::span<const atrium_shape> shapes, const Make& make)
        : items_(reader.scratch<Item>(0))
    {
        // The lists are gathered first, since the array may move as it grows.
        std::vector<ObjectId>& ignored = reader.scratch<ObjectId>(0);
        for (const atrium_shape& shape : shapes) {
            std::ranges::transform(non_null(shape.ignore, shape.ignore_count, "ignore"),
                                   std::back_inserter(ignored), unpacked<ObjectId>);
        }
        std::span<const ObjectId> rest = ignored;
        for (const atrium_shape& shape : shapes) {
            items_.push_back(make(shape_of(shape, rest.first(shape.ignore_count)), items_.size()));
            rest = rest.subspan(shape.ignore_count);
        }
    }
    ShapeBatch(const ShapeBatch&) = delete;
    ShapeBatch& operator=(const ShapeBatch&) = delete;
    /// Lets go of the hulls' meshes.
    ~ShapeBatch() { items_.clear(); }

    [[nodiscard]] std::span<const Item> items() const { return items_; }

private:
    std::vector<Item>& items_;
};

ShapeBatch<Shape> at_rest(atrium_reader& reader, const atrium_shape* shapes, size_t count)
{
    return {reader, non_null(shapes, count, "shapes"),
            [](Shape shape, std::size_t /*index*/) { return shape; }};
}

atrium_shape plain_shape(uint32_t kind, atrium_vec3 center)
{
    return {kind,    center, 0, {}, {}, nullptr, {0, 0, 0, 1}, {1, 1, 1}, ATRIUM_ALL_LAYERS,
            nullptr, 0};
}

/// The result points into the filter.
atrium_shape with_filter(atrium_shape shape, const atrium_filter* filter)
{
    if (filter != nullptr) {
        shape.layers = filter->layers;
        shape.ignore = &filter->ignore;
        shape.ignore_count = 1;
    }
    return shape;
}

atrium_shape with_filter(const atrium_capsule& capsule, const atrium_filter* filter)
{
    return with_filter(atrium_capsule_shape(capsule.center, capsule.radius, capsule.half_axis),
                       filter);
}

} // namespace

atrium_shape atrium_sphere_shape(atrium_vec3 center, float radius)
{
    return atrium_capsule_shape(center, radius, {});
}

atrium_shape atrium_capsule_shape(atrium_vec3 center, float radius, atrium_vec3 half_axis)
{
    atrium_shape shape = plain_shape(ATRIUM_CAPSULE, center);
    shape.radius = radius;
    shape.half_axis = half_axis;
    return shape;
}

atrium_shape atrium_box_shape(atrium_vec3 center, atrium_vec3 half_size, atrium_quaternion rotation)
{
    atrium_shape shape = plain_shape(ATRIUM_BOX, center);
    shape.half_size = half_size;
    shape.rotation = rotation;
    return shape;
}

atrium_shape atrium_hull_shape(const atrium_mesh* mesh, atrium_transform transform)
{
    atrium_shape shape = plain_shape(ATRIUM_HULL, transform.position);
    shape.hull = mesh;
    shape.rotation = transform.rotation;
    shape.scale = transform.scale;
    return shape;
}

atrium_status atrium_sweep_batch(atrium_reader* reader, const atrium_shape* shapes,
                                 const atrium_vec3* to, size_t count, atrium_hit* hits)
{
    return guarded([&] {
        const std::span<const atrium_vec3> ends = non_null(to, count, "to");
        const ShapeBatch<Sweep> batch(
            *non_null(reader, "reader"), non_null(shapes, count, "shapes"),
            [&](const Shape& shape, std::size_t i) { return sweep_of(shape, from_c(ends[i])); });
        std::vector<Hit>& found = reader->scratch<Hit>(count);
        reader->query<Collision>().sweep(batch.items(), found);
        std::ranges::transform(found, non_null(hits, count, "hits").begin(), hit_of);
    });
}

atrium_status atrium_contacts_batch(atrium_reader* reader, const atrium_shape* shapes, size_t count,
                                    uint32_t mode, const atrium_contact** contacts, size_t* ends)
{
    return answer_lists(
        reader, count, contacts, ends,
        [&](const auto& visit) {
            reader->query<Collision>().contacts(at_rest(*reader, shapes, count).items(), visit,
                                                checked_enum(mode, ContactMode::all, "mode"));
        },
        [](const Contact& contact) {
            return atrium_contact{packed(contact.object), to_c(contact.point), to_c(contact.normal),
                                  contact.depth, contact.material};
        });
}

atrium_status atrium_overlaps_batch(atrium_reader* reader, const atrium_shape* shapes, size_t count,
                                    const atrium_object** objects, size_t* ends)
{
    return answer_lists(
        reader, count, objects, ends,
        [&](const auto& visit) {
            reader->query<Collision>().overlaps(at_rest(*reader, shapes, count).items(), visit);
        },
        packed<ObjectId>);
}

atrium_status atrium_sweep(atrium_reader* reader, const atrium_capsule* capsule, atrium_vec3 to,
                           const atrium_filter* filter, atrium_hit* hit)
{
    if (capsule == nullptr || hit == nullptr) {
        return refuse_null(capsule == nullptr ? "capsule" : "hit");
    }
    const atrium_shape shape = with_filter(*capsule, filter);
    return atrium_sweep_batch(reader, &shape, &to, 1, hit);
}

atrium_status atrium_contacts(atrium_reader* reader, const atrium_capsule* capsule,
                              const atrium_filter* filter, const atrium_contact** contacts,
                              size_t* count)
{
    return answer_one(capsule, "capsule", contacts, count, [&] {
        const atrium_shape shape = with_filter(*capsule, filter);
        return atrium_contacts_batch(reader, &shape, 1, ATRIUM_DEEPEST_CONTACTS, contacts, count);
    });
}

atrium_status atrium_overlaps(atrium_reader* reader, const atrium_transform* box,
                              const atrium_filter* filter, const atrium_object** objects,
                              size_t* count)
{
    return answer_one(box, "box", objects, count, [&] {
        const atrium_shape shape =
            with_filter(atrium_box_shape(box->position, box->scale, box->rotation), filter);
        return atrium_overlaps_batch(reader, &shape, 1, objects, count);
    });
}
