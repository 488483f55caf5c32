#include "samples.hpp"

namespace atrium::generic {

Value sample_ray(Sampler& sampler)
{
    return Value::map({{"origin", sampler.point()}, {"direction", sampler.direction()}});
}

Value sample_occlusion(Sampler& sampler)
{
    return Value::map({{"from", sampler.point()}, {"to", sampler.point()}});
}

/// Mostly what a character does many times a frame, and now and then all pairs.
Value sample_collision(Sampler& sampler)
{
    if (sampler.one_in(32)) {
        return Value::map();
    }
    const Vec3 centre = sampler.point();
    const float size = sampler.length(0.01F);
    if (sampler.one_in(4)) {
        return Value::map({{"box", Value::map({{"center", centre},
                                               {"half_size", Vec3(size, size, size)},
                                               {"rotation", Vec3(sampler.direction() * 90)}})}});
    }
    Value shape =
        Value::map({{"radius", size}, {"half_axis", Vec3(0, sampler.one_in(2) ? size : 0, 0)}});
    if (sampler.one_in(3)) {
        shape.set("center", centre);
        return Value::map({{"contacts", shape}});
    }
    shape.set("from", centre);
    shape.set("to", Vec3(centre + 10 * size * sampler.direction()));
    return Value::map({{"sweep", shape}});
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
                       {"occlusion", sampler.one_in(2)}});
}

} // namespace atrium::generic
