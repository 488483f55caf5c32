// `atrium check`: differential testing of a structure against brute_force, the oracle. Two worlds
// get the same seeded history of edits, from cases.cpp. After each build, both are asked the same
// random requests of every query type. At the first disagreement, the history is shrunk greedily,
// by dropping edits, keys and triangles while the failure remains, and is written out as a scene
// file that replays it.

#include <check/check.hpp>

#include <algorithm>
#include <map>

#include <atrium/container.hpp>
#include <atrium/region_lookup.hpp>
#include <atrium/store_failure.hpp>
#include <scene/edit.hpp>
#include <scene/json.hpp>

#include "cases.hpp"

namespace atrium::check {
namespace {

bool is_op(const Value& edit, std::string_view op)
{
    return edit.find("op")->text() == op;
}

Value bound_to(Value config, const std::string& structure)
{
    config["plugins"]["cds_container"]["queries"].set("all", structure);
    return config;
}

/// A world that is edited and asked as `atrium query` would.
class TestWorld {
public:
    explicit TestWorld(const Value& config) : world_(config) {}

    [[nodiscard]] World& world() { return world_; }

    /// Returns false if the edit was skipped, because it adds a name that exists or changes one
    /// that does not. A build that fails shows in every later answer.
    bool apply(const Value& edit)
    {
        const Value* name = edit.find("name");
        if (name != nullptr && (world_.find(name->text()) == nullptr) != is_op(edit, "add")) {
            return false;
        }
        Fields fields(edit);
        const scene::Edit read = edits_.read(fields);
        try {
            scene::apply_edit(world_, read);
        } catch (const Error& error) {
            failure_ = error.what();
        }
        return true;
    }

    [[nodiscard]] Value ask(const std::string& query, const Value& request)
    {
        try {
            if (!queries_.contains(query)) {
                queries_.emplace(query, world_.query(query));
                settle_or_warn(world_); // Its optional dependencies too.
            }
            return failure_.empty() ? queries_.at(query)(request)
                                    : Value::map({{"error", failure_}});
        } catch (const std::exception& error) {
            return Value::map({{"error", error.what()}});
        }
    }

private:
    World world_;
    scene::EditReader edits_{world_};
    std::map<std::string, NamedQuery> queries_;
    std::string failure_;
};

/// A history after which the two sides disagree on a request.
struct Failure {
    History history;
    const QueryType* type;
    Value request;
    Value answer{};
    Value wanted{};
};

class Checker {
public:
    Checker(const Value& config, const std::string& structure)
        : structure_(structure), tested_(bound_to(config, structure)),
          oracle_(bound_to(config, "brute_force"))
    {
        World world(tested_);
        types_ = world.service<Container>().query_types();
        survey_ = world.service<Container>().survey();
        // The oracle has nothing to say on a query that only this structure answers.
        std::erase_if(types_, [&](const QueryType& type) {
            const Value* facts = survey_.find("queries")->find(type.name);
            return !type.sample || facts == nullptr ||
                   (facts->find("needs")->items().empty() &&
                    !lists("brute_force", "queries", type.name));
        });
        const std::optional<float> plan_height = world.service<Container>().is_bound("RegionLookup")
                                                     ? world.query<RegionLookup>().plan_height()
                                                     : std::nullopt;
        if (plan_height && lists(structure, "native", "RegionLookup")) {
            skip_room_queries();
        } else {
            match_oracle(plan_height);
        }
    }

    [[nodiscard]] const std::vector<std::string>& unjudged() const { return unjudged_; }

    std::optional<Failure> play(unsigned seed, std::size_t& requests) const
    {
        const History whole = random_history(seed);
        TestWorld tested(tested_);
        TestWorld oracle(oracle_);
        History played;
        for (const Value& edit : whole) {
            if (oracle.apply(edit)) {
                tested.apply(edit);
                played.push_back(edit);
            }
            if (!is_op(edit, "build")) {
                continue;
            }
            const Snapshot latest = oracle.world().snapshot();
            Sampler sampler(latest.frame(), seed + static_cast<unsigned>(played.size()));
            for (const QueryType& type : types_) {
                for (int left = requests_per_frame(type, &edit == &whole.back()); left > 0;
                     --left, ++requests) {
                    Failure trial{{}, &type, type.sample(sampler)};
                    if (disagree(tested, oracle, trial)) {
                        trial.history = played;
                        return trial;
                    }
                }
            }
        }
        return {};
    }

    /// Drops edits, keys and triangles, for as long as it still fails.
    void shrink(Failure& failure) const
    {
        for (std::size_t before = 0, passes = 0; before != weight(failure) && passes < 5;
             ++passes) {
            before = weight(failure);
            for (std::size_t i = failure.history.size() - 1; i-- > 0;) {
                if (!attempt(failure, [&](History& history) {
                        history.erase(history.begin() + static_cast<std::ptrdiff_t>(i));
                    })) {
                    simplify_edit(failure, i);
                }
            }
        }
    }

    [[nodiscard]] std::string scene_of(const Failure& failure) const
    {
        Value request = Value::map({{"query", failure.type->name}});
        for (const Value& entry : failure.request.entries()) {
            request.set(entry.key(), entry);
        }
        const History& history = failure.history;
        const auto loaded =
            std::ranges::find_if(history, [](const Value& edit) { return !is_op(edit, "add"); });
        std::string text =
            "# " + scene::to_json(structure_) +
            " differs from brute_force on the last of these requests. To see it:\n" +
            "#   sed -n 's/^#> //p' THIS_FILE | atrium query THIS_FILE --bind all=STRUCTURE\n";
        for (auto edit = loaded + 1; edit != history.end(); ++edit) {
            // Asked first too, so that the structure lives through the edits.
            text += (edit == loaded + 1 ? "#> " + scene::to_json(request) + '\n' : "") + "#> " +
                    scene::to_json(*edit) + '\n';
        }
        text += "#> " + scene::to_json(request) + "\n# got:    " + scene::to_json(failure.answer) +
                "\n# wanted: " + scene::to_json(failure.wanted) + "\nversion: 1\nobjects:\n";
        for (const Value& edit : std::span(history.begin(), loaded)) {
            text += "  - " + scene::to_json(without(edit, "op")) + '\n';
        }
        return text;
    }

private:
    [[nodiscard]] bool lists(const std::string& structure, const char* list,
                             const std::string& query) const
    {
        const auto names = survey_.find("structures")->find(structure)->find(list)->items();
        return std::ranges::count(names, Value(query)) > 0;
    }

    /// Settings such as `cell_size` change what the right answer is.
    void match_oracle(std::optional<float> plan_height)
    {
        Value& structures = oracle_["plugins"]["cds_container"]["structures"];
        const Value& known = *survey_.find("structures")->find("brute_force")->find("settings");
        Value settings = Value::map();
        if (const Value* given = structures.find(structure_)) {
            for (const Value& setting : given->entries()) {
                if (known.find(setting.key()) != nullptr) {
                    settings.set(setting.key(), setting);
                }
            }
        }
        if (plan_height) {
            settings.set("plan_height", *plan_height);
        }
        structures.set("brute_force", std::move(settings));
    }

    void skip_room_queries()
    {
        std::erase_if(types_, [&](const QueryType& type) {
            const bool aside = asks_for_rooms(type.name);
            if (aside) {
                unjudged_.push_back(type.name);
            }
            return aside;
        });
        // The rooms are left unbound, so that a query for which they are optional does without them
        // in both worlds.
        for (const auto& [config, name] :
             {std::pair(&tested_, structure_), {&oracle_, "brute_force"}}) {
            Value bindings = Value::map();
            for (const QueryType& type : types_) {
                if (lists(name, "queries", type.name)) {
                    bindings.set(type.name, name);
                }
            }
            (*config)["plugins"]["cds_container"].set("queries", std::move(bindings));
        }
    }

    [[nodiscard]] bool asks_for_rooms(const std::string& query) const
    {
        const Value* facts = survey_.find("queries")->find(query);
        return query == "RegionLookup" || query == "ApertureSearch" ||
               (facts != nullptr &&
                std::ranges::any_of(facts->find("needs")->items(), [&](const Value& need) {
                    return asks_for_rooms(need.text());
                }));
    }

    static Value without(const Value& map, std::string_view key)
    {
        Value rest = Value::map();
        for (const Value& entry : map.entries()) {
            if (entry.key() != key) {
                rest.set(entry.key(), entry);
            }
        }
        return rest;
    }

    static std::size_t weight(const Failure& failure)
    {
        return scene::to_json(Value::list(failure.history)).size();
    }

    static bool disagree(TestWorld& tested, TestWorld& oracle, Failure& trial)
    {
        trial.wanted = oracle.ask(trial.type->name, trial.request);
        trial.answer = tested.ask(trial.type->name, trial.request);
        const bool errors =
            trial.answer.find("error") != nullptr || trial.wanted.find("error") != nullptr;
        return errors ? trial.answer != trial.wanted
                      : !trial.type->same(trial.answer, trial.wanted);
    }

    /// Stores and composed queries are slow on the oracle, so they get one request, in the last
    /// frame.
    [[nodiscard]] int requests_per_frame(const QueryType& type, bool is_last_frame) const
    {
        const Value& facts = *survey_.find("queries")->find(type.name);
        if (facts.find("store")->is_null() && facts.find("needs")->items().empty()) {
            return 16;
        }
        return is_last_frame ? 1 : 0;
    }

    /// Keeps a change of the history if the failure survives it, as its scene file would replay it.
    template <class Change>
    bool attempt(Failure& failure, const Change& change) const
    {
        Failure trial = failure;
        change(trial.history);
        const auto loaded = std::ranges::find_if(
            trial.history, [](const Value& edit) { return !is_op(edit, "add"); });
        if (!is_op(*loaded, "build")) {
            return false;
        }
        TestWorld tested(tested_);
        TestWorld oracle(oracle_);
        for (const Value& edit : trial.history) {
            if (!oracle.apply(edit)) {
                return false;
            }
            tested.apply(edit);
            if (&edit == &*loaded) {
                disagree(tested, oracle, trial);
            }
        }
        if (!disagree(tested, oracle, trial)) {
            return false;
        }
        failure = std::move(trial);
        return true;
    }

    void simplify_edit(Failure& failure, std::size_t index) const
    {
        for (const char* key : {"rotation", "scale", "top_speed", "role"}) {
            if (failure.history[index].find(key) != nullptr) {
                attempt(failure,
                        [&](History& history) { history[index] = without(history[index], key); });
            }
        }
        const Value* triangles = failure.history[index].find("triangles");
        for (std::size_t i = triangles != nullptr ? triangles->items().size() : 0; i-- > 0;) {
            attempt(failure, [&](History& history) { drop_triangle(history[index], i); });
        }
    }

    /// Each triangle of a random history has three vertices of its own, in order.
    static void drop_triangle(Value& edit, std::size_t index)
    {
        const auto triangles = edit.find("triangles")->items();
        const auto vertices = edit.find("vertices")->items();
        if (triangles.size() > 1) {
            std::vector<Value> kept(vertices.begin(), vertices.end());
            const auto first = kept.begin() + static_cast<std::ptrdiff_t>(3 * index);
            kept.erase(first, first + 3);
            Value fewer = Value::list({triangles.begin(), triangles.end() - 1});
            edit.set("vertices", Value::list(std::move(kept)));
            edit.set("triangles", std::move(fewer));
        }
    }

    std::string structure_;
    Value tested_;
    Value oracle_;
    std::vector<QueryType> types_;
    Value survey_;
    std::vector<std::string> unjudged_;
};

} // namespace

Outcome against_oracle(const Value& config, const std::string& structure, const Options& options)
{
    const Checker checker(config, structure);
    Outcome outcome;
    outcome.unjudged = checker.unjudged();
    for (unsigned round = 0; round < options.rounds && !outcome.failure; ++round) {
        if (auto failure = checker.play(options.seed * 1000 + round, outcome.requests)) {
            checker.shrink(*failure);
            outcome.failure = checker.scene_of(*failure);
        }
    }
    return outcome;
}

} // namespace atrium::check
