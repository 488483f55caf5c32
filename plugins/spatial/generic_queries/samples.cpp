#include "samples.hpp"

namespace atrium::generic {
namespace {

/// The keys of a shape that is about `size` metres from its middle to its surface.
Value sample_shape(Sampler& sampler, float size)
{
    if (sampler.one_in(4)) {
        return Value::map({{"half_size", Vec3(size, size / 2, size)},
                           {"rotation", Vec3(sampler.direction() * 90)}});
    }
    return Value::map({{"radius", size}, {"half_axis", Vec3(0, sampler.one_in(2) ? size : 0, 0)}});
}

} // namespace

Value sample_ray(Sampler& sampler)
{
    return Value::map({{"origin", sampler.point()}, {"direction", sampler.direction()}});
}

Value sample_occlusion(Sampler& sampler)
{
    return Value::map({{"from", sampler.point()}, {"to", sampler.point()}});
}

/// Most samples are the shape queries that a character makes many times a frame. A few ask for all
/// pairs.
Value sample_collision(Sampler& sampler)
{
    if (sampler.one_in(32)) {
        return Value::map();
    }
    const Vec3 centre = sampler.point();
    const float size = sampler.length(0.01F);
    Value shape = sample_shape(sampler, size);
    Value request = Value::map();
    if (sampler.one_in(2)) {
        shape.set("from", centre);
        shape.set("to", Vec3(centre + 10 * size * sampler.direction()));
        request.set("sweep", std::move(shape));
    } else {
        shape.set("center", centre);
        const bool wants_contacts = sampler.one_in(2);
        request.set(wants_contacts ? "contacts" : "overlaps", std::move(shape));
        if (wants_contacts && sampler.one_in(2)) {
            request.set("mode", "all");
        }
    }
    if (sampler.one_in(8)) {
        const Value ignored = Value::list({sampler.object_name(), sampler.object_name()});
        if (!ignored.items().front().text().empty()) {
            request.set("ignore", ignored);
        }
    }
    return request;
}

Value sample_proximity(Sampler& sampler)
{
    return sampler.one_in(4)
               ? Value::map({{"point", sampler.point()}, {"radius", sampler.length(0.1F)}})
               : Value::map({{"point", sampler.point()}, {"count", sampler.one_in(2) ? 1 : 4}});
}

Value sample_visibility(Sampler& sampler)
{
    return Value::map({{"position", sampler.point()},
                       {"facing", sampler.direction()},
                       {"fov", 60},
                       {"aspect", 1.5},
                       {"far", sampler.length(1)},
                       {"occlusion", sampler.one_in(2)},
                       {"bounds_only", sampler.one_in(2)}});
}

} // namespace atrium::generic
