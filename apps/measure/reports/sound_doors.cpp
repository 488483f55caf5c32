// `atrium-reports --sound --only doors`: shuts and opens a door in each doorway, and counts the
// frames until the sources behind it are heard as an unhurried query hears them.

#include <random>

#include <atrium/aperture_search.hpp>
#include <measure/table.hpp>
#include <measure/timing.hpp>

#include "walk.hpp"

namespace atrium::measure {
namespace {

/// A source counts if opening the door gains it at least the first figure. It is heard once its
/// loss is within the second of its final value.
constexpr float least_gain_db = 6;
constexpr float heard_within_db = 3;
constexpr std::size_t most_frames_waited = 2 * frames_per_second;

/// An opening, with a place on each side from which it is in sight.
struct Doorway {
    ObjectSettings door;
    Vec3 listener;
    Vec3 source;
};

/// A slab of concrete that overlaps an opening all round.
ObjectSettings door_for(const Aperture& way)
{
    const Vec3 normal = way.normal;
    const Vec3 across = Vec3::UnitY().cross(normal).normalized();
    Eigen::Matrix3f axes;
    axes << across, normal.cross(across), normal;
    Box slab;
    for (const Vec3& corner : way.outline) {
        slab.extend(axes.transpose() * (corner - way.center));
    }
    const Vec3 overlap(0.3F, 0.3F, 0.15F);
    return {.mesh = box(slab.min() - overlap, slab.max() + overlap),
            .position = way.center,
            .rotation = Rotation(axes)};
}

/// From 1 to 10 m away on one side, and not close to any surface.
std::optional<Vec3> place_before(RayShooting& rays, const Vec3& center, const Vec3& side,
                                 std::mt19937& random)
{
    std::uniform_real_distribution<float> share(0, 1);
    for (int tries = 0; tries < 100; ++tries) {
        const Vec3 way = Eigen::AngleAxisf(2.4F * (share(random) - 0.5F), Vec3::UnitY()) * side;
        const float distance = 1 + 9 * share(random);
        if (!rays.any({center, way, distance + 0.3F})) {
            return center + way * distance;
        }
    }
    return std::nullopt;
}

/// Upright openings of 1 to 20 square metres, in a random order.
std::vector<Doorway> doorways_of(World& world)
{
    auto rays = world.query<RayShooting>();
    auto lookup = world.query<RegionLookup>();
    auto search = world.query<ApertureSearch>();
    std::mt19937 random(1);
    std::vector<Doorway> doorways;
    for (const Region& room : lookup.all()) {
        for (const Aperture& way : search.of(room.id)) {
            if (!way.open || way.area < 1 || way.area > 20 || std::abs(way.normal.y()) > 0.5F) {
                continue;
            }
            const auto listener = place_before(rays, way.center, -way.normal, random);
            const auto source = place_before(rays, way.center, way.normal, random);
            if (listener && source) {
                doorways.push_back({door_for(way), *listener, *source});
            }
        }
    }
    std::ranges::shuffle(doorways, random);
    return doorways;
}

/// Milliseconds, each from a door's removal until one source is heard through its doorway.
struct Delays {
    /// Simulated, for the source that was put behind the door, and for the others.
    std::vector<double> behind;
    std::vector<double> others;
    /// The processor's, for the edit and all that followed until the first of those was heard.
    std::vector<double> work;
};

class DoorTrials {
public:
    explicit DoorTrials(SoundScene& site)
        : site_(site), walk_(site), reference_(site.world.query<Acoustics>())
    {
    }

    void run(const Doorway& doorway)
    {
        walk_.listener.position = doorway.listener;
        walk_.sources.back().place.position = doorway.source;
        // Anything farther is too faint.
        std::vector<Expected> open;
        for (std::size_t i = moving_count; i < source_count; ++i) {
            const Endpoint& source = walk_.sources[i].place;
            if ((source.position - doorway.listener).norm() < 100) {
                const Propagation heard = reference_.propagate(source, {doorway.listener});
                if (is_loud(heard, source.position, doorway.listener)) {
                    open.push_back({i, heard.loss_db[1]});
                }
            }
        }
        for (const Role role : {Role::architecture, Role::prop}) {
            ObjectSettings door = doorway.door;
            door.role = role;
            shut_and_open(door, open, delays[role == Role::prop ? 1 : 0]);
        }
    }

    /// For doors that are architecture, and for props.
    std::array<Delays, 2> delays;

private:
    struct Expected {
        std::size_t source;
        float loss_db;
    };

    double step()
    {
        walk_.move_sources();
        return walk_.listen();
    }

    void shut_and_open(const ObjectSettings& door, std::vector<Expected> awaited, Delays& found)
    {
        const ObjectId id = site_.world.add(door);
        site_.settle();
        for (std::size_t frame = 0; frame < frames_per_second; ++frame) {
            step();
        }
        std::erase_if(awaited, [&](const Expected& open) {
            const Propagation shut =
                reference_.propagate(walk_.sources[open.source].place, {walk_.listener.position});
            return shut.loss_db[1] < open.loss_db + least_gain_db;
        });
        double work_ms = processor_milliseconds_for([&] {
            site_.world.remove(id);
            site_.settle();
        });
        // The door may have opened just after a frame began, so the first counts in full.
        for (std::size_t frame = 1; !awaited.empty(); ++frame) {
            work_ms += step();
            std::erase_if(awaited, [&](const Expected& open) {
                const float rest = std::abs(walk_.heard[open.source].loss_db[1] - open.loss_db);
                if (rest > heard_within_db && frame < most_frames_waited) {
                    return false;
                }
                const bool is_behind = open.source + 1 == source_count;
                (is_behind ? found.behind : found.others)
                    .push_back(1000.0 * static_cast<double>(frame) / frames_per_second);
                if (is_behind) {
                    found.work.push_back(work_ms);
                }
                return true;
            });
        }
    }

    SoundScene& site_;
    SoundWalk walk_;
    Acoustics reference_;
};

void print_delays(std::string_view role, const Delays& delays)
{
    print_figure(fmt::format("Doors, as {}, that made a difference", role),
                 static_cast<double>(delays.behind.size()));
    if (!delays.behind.empty()) {
        print_figure("... until the source behind is heard: median ms", median(delays.behind));
        print_figure("... slowest", std::ranges::max(delays.behind));
        print_figure("... the processor's ms until then: median", median(delays.work));
        print_figure("... slowest", std::ranges::max(delays.work));
    }
    if (!delays.others.empty()) {
        const auto count = static_cast<double>(delays.others.size());
        const auto soon = std::ranges::count_if(delays.others, [](double ms) { return ms <= 100; });
        print_figure("... other loud sources that they let in", count);
        print_figure("... heard within 100 ms, %", 100 * static_cast<double>(soon) / count);
        print_figure("... median ms", median(delays.others));
    }
}

} // namespace

void time_opening_doors(const SoundLevel& level, const Effort& effort)
{
    SoundScene site(level, effort.scale);
    std::vector<Doorway> doorways = doorways_of(site.world);
    doorways.resize(std::min(doorways.size(), effort.rounds));
    print_figure("Doorways tried", static_cast<double>(doorways.size()));
    DoorTrials trials(site);
    for (const Doorway& doorway : doorways) {
        trials.run(doorway);
    }
    print_delays("architecture", trials.delays[0]);
    print_delays("props", trials.delays[1]);
}

} // namespace atrium::measure
