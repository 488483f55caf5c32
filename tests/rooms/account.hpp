#pragma once

#include <random>
#include <set>

#include <atrium/container.hpp>

#include "site.hpp"

namespace atrium::testing {

/// Everything that a world says about its regions, each of which goes by its size and point.
inline std::multiset<std::vector<float>> account_of(Site& site, const Box& space)
{
    std::multiset<std::vector<float>> account;
    const auto describe = [&](RegionId id, std::vector<float>& line) {
        const Region region = site.lookup->find(id).value_or(Region{});
        const Vec3 point = region.outside ? Vec3::Ones() : region.point;
        line.insert(line.end(), {region.volume, region.area, point.x(), point.y(), point.z()});
    };
    std::mt19937 random(7);
    std::uniform_real_distribution<float> share(-0.05F, 1.05F);
    for (int i = 0; i < 500; ++i) {
        const Vec3 shares{share(random), share(random), share(random)};
        std::vector line{static_cast<float>(i)};
        describe(site.at(space.min() + space.sizes().cwiseProduct(shares)).id, line);
        account.insert(line);
    }
    for (const Region& region : site.lookup->all()) {
        std::vector<float> name;
        describe(region.id, name);
        account.insert(name);
        for (const Aperture& aperture : site.search->of(region.id)) {
            std::vector<float> line = name;
            describe(aperture.to, line);
            line.push_back(aperture.area);
            line.insert(line.end(), aperture.center.begin(), aperture.center.end());
            for (const Vec3& corner : aperture.outline) {
                line.insert(line.end(), corner.begin(), corner.end());
            }
            for (const ApertureLayer& layer : aperture.layers) {
                line.insert(line.end(), {static_cast<float>(layer.material), layer.thickness});
            }
            account.insert(line);
        }
    }
    return account;
}

/// One of the figures that the rooms report about themselves.
inline double room_statistic(World& world, const char* name)
{
    for (const StructureReport& report : world.service<Container>().report()) {
        if (const Value* figure = report.statistics.find(name)) {
            return figure->number();
        }
    }
    throw Error("no structure has rooms");
}

} // namespace atrium::testing
