// The sound simulation as a service.
//
// Acoustics and Ambience can take too long for a game's frame or an audio callback. A simulation
// therefore asks them on a thread of its own, and passes data one way:
//
//   game thread             stepping thread                           reading thread
//   add, move, ...  ---->   copies the SourceTable, asks the  ---->   fetch
//                   mutex   queries, fills a SimulationResult TripleBuffer
//
// The stepping thread is whichever calls run_slice(): a worker, or one of the host's jobs. A
// TimeBudget says when a slice is due. In lockstep, it is whichever thread calls step(). It holds
// the mutex only while it copies the table, so an edit never waits for a search. It sees the
// geometry through query handles, which follow the latest snapshot without a lock. The reading
// thread takes no lock at all, even to remove a source.
//
// Point sources go straight to Acoustics::follow. FieldSimulation turns each sound field into a few
// emitters, whose anchors go into the same call, so that one budget of searches covers everything.

#include "simulation.hpp"

#include <algorithm>
#include <limits>
#include <mutex>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include <atrium/detail/platform.hpp>
#include <atrium/detail/require.hpp>
#include <sound/clock.hpp>
#include <sound/periodic_thread.hpp>
#include <sound/source_base.hpp>

#include "field_simulation.hpp"
#include "removal_queue.hpp"
#include "source_table.hpp"
#include "time_budget.hpp"
#include "triple_buffer.hpp"

namespace atrium::sound::simulation {
namespace {

using sound::PeriodicThread;
using sound::SourceBase;

/// How a source is heard when there is no geometry.
Propagation in_free_field(const Vec3& source, const Vec3& listener)
{
    const Vec3 offset = source - listener;
    const Vec3 direction =
        offset.isZero(0) ? Propagation().direction : Vec3(offset.stableNormalized());
    return {.direction = direction,
            .departure = -direction,
            .length = offset.norm(),
            .send_loss_db = {silence_db, silence_db, silence_db}};
}

FollowedSource followed_point(const SourceBase& source, const Vec3& listener)
{
    // Acoustics assumes the inverse law from 1 m. This is the gain with which such a source would
    // be as loud at the listener as this one is under its own law.
    const float distance = std::max(1.0F, (source.place.position - listener).norm());
    const float gain = source.gain * source.distance_law.gain(distance) * distance;
    return {followed_id(source.id), source.place,
            std::clamp(sound::db_from_amplitude(gain), -silence_db, silence_db)};
}

/// Turns a table of sources into a result. It belongs to the stepping thread.
class Stepper {
public:
    Stepper(World& world, const SimulationSettings& settings)
        : acoustics_(world.query<Acoustics>()), fields_(world.query<Ambience>()),
          reverbs_(settings.reverbs)
    {
        acoustics_.wait_for_rooms(settings.lockstep);
        acoustics_.limit_time(settings.lockstep ? infinity : TimeBudget::time_limit);
    }

    /// Overwrites all of `result`, and reuses its memory.
    void step(const SourceTable& table, double dt, SimulationResult& result)
    {
        followed_.clear();
        for (const SourceBase& source : table.slots()) {
            if (source.id && source.field.empty()) {
                followed_.push_back(followed_point(source, table.listener.position));
            }
        }
        const std::size_t point_count = followed_.size();
        fields_.append_anchors(table, dt, followed_);

        heard_.resize(followed_.size());
        acoustics_.follow(followed_, table.listener, static_cast<float>(dt), heard_);
        for (std::size_t i = 0; i < heard_.size(); ++i) {
            // Sources are followed even while bypassed, so that switching back needs no search.
            if (table.bypass) {
                heard_[i] = in_free_field(followed_[i].place.position, table.listener.position);
            }
            // The paths belong to the query handle, and would not outlive the next step.
            heard_[i].paths = {};
        }

        result.listener = table.listener.position;
        write_sources(table, point_count, result.sources);
        const auto reverbs = acoustics_.followed_reverbs(table.bypass ? 0 : reverbs_);
        result.reverbs.assign(reverbs.begin(), reverbs.end());
    }

private:
    void write_sources(const SourceTable& table, std::size_t point_count,
                       std::vector<HeardSource>& sources) const
    {
        std::span<const Propagation> points = std::span(heard_).first(point_count);
        std::span<const Propagation> anchors = std::span(heard_).subspan(point_count);
        sources.resize(table.source_count());
        auto next = sources.begin();
        for (const SourceBase& source : table.slots()) {
            if (!source.id) {
                continue;
            }
            ATRIUM_ASSERT(next != sources.end());
            HeardSource& entry = *next++;
            entry.id = source.id;
            entry.position = source.place.position;
            entry.emitters.clear();
            if (source.field.empty()) {
                entry.heard = points.front();
                points = points.subspan(1);
            } else {
                entry.heard = {};
                fields_.append_emitters(source.id, anchors, table.bypass, entry.emitters);
                anchors = anchors.subspan(entry.emitters.size());
            }
        }
        ATRIUM_ASSERT(next == sources.end() && points.empty() && anchors.empty());
    }

    Acoustics acoustics_;
    FieldSimulation fields_;
    std::size_t reverbs_;

    /// The point sources, then the anchors of the fields' emitters, each in the order of slots.
    std::vector<FollowedSource> followed_;
    /// One for each of `followed_`.
    std::vector<Propagation> heard_;
};

class Simulation final : public SoundSimulation {
public:
    Simulation(World& world, const SimulationSettings& settings)
        : world_(world), stepper_(world, settings), budget_(settings.core_share, seconds_now()),
          lockstep_(settings.lockstep), host_jobs_(settings.host_jobs),
          built_(world.subscribe<Built>([this](const Built& built) { on_built(built.frame); }))
    {
        if (!lockstep_ && !host_jobs_) {
            worker_.emplace(0, [this](double /*elapsed*/) { return take_slice(); });
        }
    }

    SourceId add(const SimulatedSource& settings) override
    {
        const platform::MaskedFloatTraps masked;
        SourceBase source;
        source.configure(world_, settings);
        const std::scoped_lock lock(mutex_);
        apply_removals();
        const SourceId id = table_.add(std::move(source));
        removals_.note_added(id);
        return id;
    }

    void move(SourceId id, const Vec3& position) override
    {
        const platform::MaskedFloatTraps masked;
        require_in_range(position, "a position");
        edit(id, [&](SourceBase& source) {
            source.local_position = position;
            source.apply_local_change(world_);
        });
    }

    void attach(SourceId id, ObjectId object, const Vec3& position) override
    {
        const platform::MaskedFloatTraps masked;
        require_in_range(position, "a position");
        const Object* parent = sound::checked_parent(world_, object);
        edit(id, [&](SourceBase& source) { source.attach(parent, position); });
    }

    void set_gain(SourceId id, float gain_db) override
    {
        const platform::MaskedFloatTraps masked;
        const float gain = sound::checked_gain(gain_db);
        edit(id, [&](SourceBase& source) { source.gain = gain; });
    }

    void remove(SourceId id) override { removals_.request(id); }

    void set_listener(const Endpoint& listener) override
    {
        const platform::MaskedFloatTraps masked;
        require_in_range(listener.position, "the listener's position");
        {
            const std::scoped_lock lock(mutex_);
            table_.listener = listener;
        }
        // A world that stands still is never built, so failures are reported here too.
        report_failure();
    }

    void set_bypass(bool bypass) override
    {
        const std::scoped_lock lock(mutex_);
        table_.bypass = bypass;
    }

    void step(double dt) override
    {
        const platform::MaskedFloatTraps masked;
        require(lockstep_, "step() needs a simulation that was created with lockstep set to true");
        require(dt >= 0 && dt <= std::numeric_limits<float>::max(),
                "dt must be finite and not negative");
        const std::scoped_lock turn(slice_mutex_);
        take_step(dt);
    }

    double run_slice() override
    {
        const platform::MaskedFloatTraps masked;
        require(host_jobs_,
                "run_slice() needs a simulation that was created with host_jobs set to true");
        return take_slice();
    }

    bool fetch(SimulationResult& result) noexcept override { return results_.fetch(result); }

private:
    void edit(SourceId id, FunctionRef<void(SourceBase&)> change)
    {
        const std::scoped_lock lock(mutex_);
        if (SourceBase* source = table_.find(id)) {
            change(*source);
        }
    }

    void on_built(const Frame& frame)
    {
        {
            const std::scoped_lock lock(mutex_);
            table_.follow_parents(frame);
        }
        report_failure();
    }

    /// Call it without the lock, because a subscriber may edit this simulation.
    void report_failure()
    {
        std::unique_lock lock(mutex_);
        const std::string failure = std::exchange(failure_, {});
        lock.unlock();
        if (!failure.empty()) {
            world_.send(Warning{"sound simulation: " + failure});
        }
    }

    /// Call it with the lock.
    void apply_removals()
    {
        removals_.drain([&](SourceId id) { table_.remove(id); });
    }

    double take_slice()
    {
        const std::unique_lock turn(slice_mutex_, std::try_to_lock);
        if (!turn) {
            return TimeBudget::period;
        }
        if (const std::optional<double> dt = budget_.begin_slice(seconds_now())) {
            try {
                take_step(*dt);
            } catch (const std::exception& error) {
                const std::scoped_lock lock(mutex_);
                failure_ = error.what();
            }
            budget_.end_slice(seconds_now());
        }
        return budget_.wait();
    }

    void take_step(double dt)
    {
        {
            const std::scoped_lock lock(mutex_);
            apply_removals();
            table_copy_ = table_;
        }
        stepper_.step(table_copy_, dt, results_.back());
        results_.publish();
    }

    World& world_;
    std::mutex mutex_;
    // These two are guarded by `mutex_`.
    SourceTable table_;
    /// The latest error of a slice, until the game's thread has reported it.
    std::string failure_;
    RemovalQueue removals_;

    /// The stepping thread holds it, and so owns the three members after it.
    std::mutex slice_mutex_;
    SourceTable table_copy_;
    Stepper stepper_;
    TimeBudget budget_;

    TripleBuffer<SimulationResult> results_;
    bool lockstep_;
    bool host_jobs_;
    Subscription built_;
    /// Declared last, so that it stops before what it uses is destroyed.
    std::optional<PeriodicThread> worker_;
};

} // namespace

std::unique_ptr<SoundSimulation> Simulator::create(const SimulationSettings& settings)
{
    const platform::MaskedFloatTraps masked;
    require(settings.core_share >= 0.01F && settings.core_share <= 1,
            "core_share must be from 0.01 to 1");
    return std::make_unique<Simulation>(world_, settings);
}

} // namespace atrium::sound::simulation
