// Plays a workload on one structure, and times its builds and its requests within a cap on time.

#include "replay.hpp"

#include <algorithm>
#include <chrono>
#include <cmath>
#include <numbers>

#include <atrium/container.hpp>
#include <atrium/region_lookup.hpp>

namespace atrium::bench {
namespace {

/// The most requests that are timed together. It is enough that reading the clock costs nothing
/// beside the quickest query.
constexpr std::size_t longest_run = 64;
/// How many of a query's requests, evenly spread, are asked again for their answers or visits.
constexpr std::size_t spot_checks = 128;

template <class Work>
double seconds_of(const Work& work)
{
    const auto start = std::chrono::steady_clock::now();
    work();
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

/// Asks one query's requests, phase by phase.
class QueryTimer {
public:
    QueryTimer(QueryType::Reader read, std::size_t total, double cap, std::string source)
        : read_(std::move(read)), total_(total), cap_(cap), source_(std::move(source))
    {
    }

    void time(std::span<const Request> requests)
    {
        std::vector<Question> questions;
        for (std::size_t at = 0; at < requests.size();) {
            if (!within_cap(timed_seconds_, passed_ + at)) {
                ++at;
                continue;
            }
            const auto run = requests.subspan(at, std::min(run_length(), requests.size() - at));
            questions.clear();
            for (const Request& request : run) {
                naming_line(request, [&] { questions.push_back(read_(request.arguments)); });
            }
            timed_seconds_ += seconds_of([&] {
                for (std::size_t i = 0; i < run.size(); ++i) {
                    naming_line(run[i], [&] { questions[i](nullptr); });
                }
            });
            timed_ += run.size();
            at += run.size();
        }
    }

    /// Asks those that are spot checks. `visits_so_far` is called on either side of them.
    void spot_check(std::span<const Request> requests, FunctionRef<Visits()> visits_so_far)
    {
        std::optional<Visits> before;
        for (std::size_t at = 0; at < requests.size(); ++at) {
            if (is_spot_check(passed_ + at) && within_cap(checked_seconds_, passed_ + at)) {
                before = before ? *before : visits_so_far();
                checked_seconds_ += seconds_of([&] {
                    naming_line(requests[at],
                                [&] { read_(requests[at].arguments)(&answers_[passed_ + at]); });
                });
            }
        }
        if (before) {
            const Visits after = visits_so_far();
            visits_.nodes += after.nodes - before->nodes;
            visits_.triangles += after.triangles - before->triangles;
        }
    }

    void end_phase(std::size_t requests) { passed_ += requests; }

    [[nodiscard]] bool has_begun() const { return passed_ > 0; }
    [[nodiscard]] const Answers& answers() const { return answers_; }
    [[nodiscard]] Measurement cell() const
    {
        Measurement cell{timed_ > 0 ? std::max(timed_seconds_ / timed_, 1e-9) : 0, timed_};
        if (const double count = answers_.size(); count > 0) {
            cell.visits = {visits_.nodes / count, visits_.triangles / count};
        }
        return cell;
    }

private:
    /// One request of each stride is. Its place there follows the golden ratio, since a fixed one
    /// could meet the same kind of request in every frame of a game.
    [[nodiscard]] bool is_spot_check(std::size_t place) const
    {
        const std::size_t stride = (total_ + spot_checks - 1) / spot_checks;
        const std::size_t strides = place / stride;
        const double share = std::fmod(strides * std::numbers::phi, 1);
        return place % stride == static_cast<std::size_t>(share * stride);
    }

    /// Half of the time budget is available from the start. The rest is released as the workload
    /// goes on, so that even a slow query is sampled in every part of it.
    [[nodiscard]] bool within_cap(double spent, std::size_t place) const
    {
        return spent <= cap_ * (1 + static_cast<double>(place) / total_) / 2;
    }

    /// A run cannot be stopped, so it grows only as the requests prove quick.
    [[nodiscard]] std::size_t run_length() const
    {
        const double affordable = cap_ / 50 * timed_ / std::max(timed_seconds_, 1e-9);
        return std::max(1.0, std::min<double>(affordable, std::min(timed_, longest_run)));
    }

    template <class Work>
    void naming_line(const Request& request, const Work& work) const
    {
        try {
            work();
        } catch (const Error& error) {
            if (request.line == 0) {
                throw;
            }
            throw Error(source_ + ":" + std::to_string(request.line) + ": " + error.what());
        }
    }

    QueryType::Reader read_;
    std::size_t total_;
    double cap_;
    std::string source_;
    /// The requests of earlier phases.
    std::size_t passed_ = 0;
    std::size_t timed_ = 0;
    double timed_seconds_ = 0;
    double checked_seconds_ = 0;
    Answers answers_;
    Visits visits_;
};

/// Binds everything to one structure, except the stores that these queries do not need, so that an
/// optional dependency is not built.
Value config_for(const BenchSetup& setup, const std::string& structure, const Names& queries,
                 bool count_visits)
{
    std::set<std::string> stores{""};
    for (const std::string& query : queries) {
        stores.merge(setup.inventory.stores_of(query));
    }
    Value bindings = Value::map();
    for (const auto& [name, query] : setup.inventory.queries) {
        if (setup.inventory.structures.at(structure).offers.contains(name) &&
            stores.contains(query.store)) {
            bindings.set(name, structure);
        }
    }
    Value config = setup.config;
    Value& container = config["plugins"]["cds_container"];
    container.set("queries", std::move(bindings));
    container.set("count_visits", count_visits);
    return config;
}

class Replayer {
public:
    Replayer(const BenchSetup& setup, const std::string& structure, const Names& queries,
             const Options& options)
        : workload_(setup.workload), structure_(structure), options_(options),
          scene_world_(config_for(setup, structure, queries, options.count_visits), setup.scene,
                       [](const Warning&) {})
    {
    }

    Replay play(const Names& queries)
    {
        const StructureReport built = report();
        result_.structure.build_seconds = built.build_ms / 1000;
        result_.bytes = built.bytes;
        result_.stores.build_seconds = seconds_of([&] { open(queries); });
        result_.seconds = result_.stores.build_seconds + seconds_of([&] { play_phases(); });
        for (const auto& [query, timer] : timers_) {
            result_.cells[query] = timer.cell();
            result_.answers[query] = timer.answers();
        }
        return std::move(result_);
    }

private:
    StructureReport report()
    {
        for (StructureReport& report : scene_world_.world().service<Container>().report()) {
            if (report.name == structure_) {
                return std::move(report);
            }
        }
        throw Error("the structure " + structure_ + " answers no query");
    }

    Visits visits_so_far()
    {
        if (!options_.count_visits) {
            return {};
        }
        const Value statistics = report().statistics;
        return {statistics.find("nodes_visited")->number(),
                statistics.find("triangles_offered")->number()};
    }

    void open(const Names& queries)
    {
        World& world = scene_world_.world();
        const auto counts = workload_.counts();
        for (const QueryType& type : world.service<Container>().query_types()) {
            if (std::ranges::find(queries, type.name) != queries.end()) {
                timers_.try_emplace(type.name, type.open(world), counts.at(type.name), options_.cap,
                                    workload_.source);
            }
        }
        // Rooms are made on demand, and that work belongs to the store and not to the first
        // queries.
        const auto asks_for_rooms = [](const std::string& name) {
            return name == "RegionLookup" || name == "ApertureSearch";
        };
        if (std::ranges::any_of(queries, asks_for_rooms)) {
            auto rooms = world.query<RegionLookup>();
            static_cast<void>(rooms.all());
        }
        world.settle();
    }

    void play_phases()
    {
        World& world = scene_world_.world();
        ask(workload_.phases.front());
        double building = 0;
        double settling = 0;
        std::size_t frames = 0;
        for (const Phase& phase : std::span(workload_.phases).subspan(1)) {
            // The kernel's share of an edit is the same for every structure, so it is not timed.
            for (const scene::Edit& edit : phase.edits) {
                scene::apply_edit(world, edit);
            }
            building += seconds_of([&] { world.build(phase.dt); });
            settling += seconds_of([&] { world.settle(); });
            ++frames;
            result_.structure.update_seconds = building / frames;
            result_.stores.update_seconds = settling / frames;
            ask(phase);
            if (settling > options_.cap && std::ranges::all_of(timers_, [](const auto& entry) {
                    return entry.second.has_begun();
                })) {
                break;
            }
        }
    }

    void ask(const Phase& phase)
    {
        for (auto& [query, timer] : timers_) {
            const auto requests = phase.requests.find(query);
            if (requests == phase.requests.end()) {
                continue;
            }
            if (!options_.count_visits) {
                timer.time(requests->second);
            }
            if (options_.count_visits || options_.compare_answers) {
                timer.spot_check(requests->second, [&] { return visits_so_far(); });
            }
            timer.end_phase(requests->second.size());
        }
    }

    const Workload& workload_;
    std::string structure_;
    const Options& options_;
    scene::SceneWorld scene_world_;
    std::map<std::string, QueryTimer> timers_;
    Replay result_;
};

} // namespace

Replay replay(const BenchSetup& setup, const std::string& structure, const Names& queries,
              const Options& options)
{
    return Replayer(setup, structure, queries, options).play(queries);
}

} // namespace atrium::bench
