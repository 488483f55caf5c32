#include "walk.hpp"

#include <numbers>
#include <random>

#include <atrium/region_lookup.hpp>
#include <measure/scenes.hpp>
#include <measure/timing.hpp>

namespace atrium::measure {
namespace {

constexpr float stride = 0.05F;

} // namespace

double percentile(std::vector<double> samples, std::size_t percent)
{
    ATRIUM_ASSERT(!samples.empty() && percent < 100);
    std::ranges::sort(samples);
    return samples[samples.size() * percent / 100];
}

bool is_loud(const Propagation& heard, const Vec3& source, const Vec3& listener)
{
    return heard.loss_db[1] + 20 * std::log10(std::max(1.0F, (source - listener).norm())) < 40;
}

SoundScene::SoundScene(const SoundLevel& level, int scale, const Value& config)
    : world(config), places(level.build(world, scale))
{
    static_cast<void>(world.query<Acoustics>());
    // In a game the rooms' worker makes these, and its time is no part of a slice. Those near the
    // walk are asked for last, so that they are not evicted.
    auto rooms = world.query<RegionLookup>();
    static_cast<void>(rooms.all());
    for (std::size_t i = 0; i < places.size(); ++i) {
        rooms.prepare(places[i], i == source_count ? 128 : i < moving_count ? 48 : 0);
    }
    world.settle();
}

void SoundScene::settle()
{
    world.build();
    world.settle();
}

void RandomWalker::step(RayShooting& rays, ObjectId body)
{
    const auto ray = [&](const Vec3& from, const Vec3& direction, float reach) {
        return Ray{.origin = from, .direction = direction, .max_distance = reach, .ignore = body};
    };
    const Vec3 next = position + heading_ * stride;
    const auto floor = rays.closest(ray(next, -Vec3::UnitY(), 2 * ear_height));
    if (!floor || rays.any(ray(position, heading_, 0.5F)) ||
        rays.any(ray(next, Vec3::UnitY(), 0.1F))) {
        turn();
        return;
    }
    const float rise = std::clamp(ear_height - floor->distance, -stride / 2, stride / 2);
    position = next + rise * Vec3::UnitY();
}

void RandomWalker::turn()
{
    const float angle =
        std::uniform_real_distribution<float>(0, 2 * std::numbers::pi_v<float>)(random_);
    heading_ = {std::cos(angle), 0, std::sin(angle)};
}

SoundWalk::SoundWalk(SoundScene& site)
    : listener(site.places[source_count], source_count), heard(source_count),
      rays_(site.world.query<RayShooting>()), acoustics_(site.world.query<Acoustics>())
{
    for (std::size_t i = 0; i < source_count; ++i) {
        sources.push_back({i, {site.places[i]}});
        if (i < moving_count) {
            walkers_.emplace_back(site.places[i], i);
        }
    }
}

void SoundWalk::move_sources()
{
    for (std::size_t i = 0; i < moving_count; ++i) {
        walkers_[i].step(rays_);
        sources[i].place.position = walkers_[i].position;
    }
}

void SoundWalk::shift(const Vec3& by)
{
    listener.position += by;
    for (RandomWalker& walker : walkers_) {
        walker.position += by;
    }
    for (FollowedSource& source : sources) {
        source.place.position += by;
    }
}

double SoundWalk::listen()
{
    return processor_milliseconds_for([&] {
        acoustics_.follow(sources, {listener.position}, frame_seconds, heard);
        static_cast<void>(acoustics_.followed_reverbs());
    });
}

} // namespace atrium::measure
