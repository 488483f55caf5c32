#pragma once

#include <atrium/ambience.hpp>
#include <atrium/terrains.hpp>
#include <atrium/world.hpp>

#include "support/errors.hpp"

namespace atrium::testing {

template <class Function>
Raster raster_of(int columns, int rows, const Function& value)
{
    Raster raster{columns, rows};
    for (int row = 0; row < rows; ++row) {
        for (int column = 0; column < columns; ++column) {
            raster.values.push_back(value(static_cast<float>(column), static_cast<float>(row)));
        }
    }
    return raster;
}

inline float hills(float column, float row)
{
    return 6 * std::sin(column / 5) * std::cos(row / 7) + std::sin(column * row);
}

/// Flat land 256 m square, with a ridge along x = 128 that is 16 m wide at its foot.
inline ObjectId add_ridge(World& world, float height)
{
    const auto profile = [&](float column, float /*row*/) {
        return height * std::max(0.0F, 1 - std::abs(column - 32) / 2);
    };
    return world.service<Terrains>().add({}, raster_of(65, 65, profile), {4, 4});
}

/// Adds a blank field over the land of add_ridge, with pixels of 1 m.
inline SoundFields& add_field(World& world, const char* name, FieldSettings settings = {})
{
    auto& fields = world.service<SoundFields>();
    settings.area = {MapPoint(0, 0), MapPoint(256, 256)};
    fields.add(name, settings, {256, 256, std::vector<float>(std::size_t{256} * 256)});
    return fields;
}

/// Adds a hut round 4 by 2.5 by 4 m of air, whose lowest point is `corner`. Its doorway is 1 m
/// wide, in the middle of the wall toward -z. Returns the door in that doorway.
inline ObjectId add_hut(World& world, const Vec3& corner)
{
    const auto add = [&](const Vec3& min, const Vec3& max, const char* material = "concrete") {
        return world.add({.mesh = box(min, max), .material = material, .position = corner});
    };
    add({-0.2F, 2.5F, -0.2F}, {4.2F, 2.7F, 4.2F});
    add({-0.2F, -0.2F, -0.2F}, {4.2F, 0, 4.2F});
    add({-0.2F, 0, -0.2F}, {0, 2.5F, 4.2F});
    add({4, 0, -0.2F}, {4.2F, 2.5F, 4.2F});
    add({0, 0, 4}, {4, 2.5F, 4.2F});
    add({0, 0, -0.2F}, {1.5F, 2.5F, 0});
    add({2.5F, 0, -0.2F}, {4, 2.5F, 0});
    add({1.5F, 2, -0.2F}, {2.5F, 2.5F, 0});
    return add({1.5F, 0, -0.12F}, {2.5F, 2, -0.08F}, "wood");
}

} // namespace atrium::testing
