#pragma once

#include <span>
#include <string_view>

#include <atrium/query.hpp>

namespace example {

struct Sphere {
    atrium::Vec3 center = atrium::Vec3::Zero();
    float radius = 0;
    atrium::LayerMask layers = atrium::all_layers;
};

struct MaterialArea {
    atrium::MaterialId material;
    double square_metres;
};

/// Measures how much surface of each material lies within a sphere. Each face counts once, hidden
/// or not, and air not at all.
class SurfaceArea : public atrium::QueryHandle {
public:
    static constexpr std::string_view id = "SurfaceArea/1";

    class Interface : public atrium::Query {
    public:
        using Type = SurfaceArea;
        virtual std::span<const MaterialArea> within(const Sphere& sphere) = 0;
    };

    /// In the order of the materials' ids. None if the centre is not finite.
    [[nodiscard]] std::span<const MaterialArea> within(const Sphere& sphere) &
    {
        return current<Interface>().within(sphere);
    }
};

} // namespace example
