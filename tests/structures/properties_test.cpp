// Whatever the edits, each structure gives brute_force's answers, on any number of threads.
// RapidCheck cuts a list that fails down to the few edits that matter.

#include <rapidcheck.h>
#include <rapidcheck/detail/TestListenerAdapter.h>

#include <atrium/container.hpp>

#include "on_each.hpp"
#include "shapes.hpp"
#include "support/worlds.hpp"

namespace atrium::testing {
namespace {

/// What to do, and a seed for its particulars.
using Step = std::pair<int, std::uint16_t>;
constexpr int kinds_of_step = 8;

/// All the answers that a world gives on its way through the steps. Collision is on a structure of
/// its own, so that two build at once.
class Playthrough {
public:
    Playthrough(const std::string& structure, const std::string& second, int threads)
        : world_(configured(structure, second, threads))
    {
        for (const QueryType& type : world_.service<Container>().query_types()) {
            // These read the rooms, which catch up with an edit in their own time.
            if (type.name != "Acoustics" && type.name != "Hearing" &&
                type.name != "ApertureSearch" && type.name != "RegionLookup") {
                queries_.emplace_back(type, world_.query(type.name));
            }
        }
    }

    std::vector<Value> answers(const std::vector<Step>& steps)
    {
        for (const auto& [kind, seed] : steps) {
            Dice dice(seed);
            take(kind, dice);
        }
        build_and_ask();
        return answers_;
    }

private:
    static Value configured(const std::string& structure, const std::string& second, int threads)
    {
        Value config = all_on(structure);
        config["plugins"]["cds_container"]["queries"].set("Collision", second);
        config["plugins"]["cds_container"].set("threads", threads);
        return config;
    }

    static Mesh any_mesh(Dice& dice)
    {
        // The ball has enough triangles to be worth a second thread.
        return dice.one_in(30) ? lumpy_ball(dice, 16) : small_mesh(dice);
    }

    static Mesh small_mesh(Dice& dice)
    {
        return dice.one_in(3) ? triangle_soup(dice, 20)
                              : cube(dice.on_grid(1), dice.between(0.1F, 3));
    }

    void take(int kind, Dice& dice)
    {
        if (kind < 3 || ids_.empty()) {
            ids_.push_back(world_.add({.mesh = any_mesh(dice),
                                       .position = dice.on_grid(5),
                                       .top_speed = dice.between(0, 2)}));
            return;
        }
        const ObjectId id = ids_[dice.below(ids_.size())];
        if (kind < 5) {
            world_.update(
                id, {.position = world_.find(id)->position + dice.within(kind == 3 ? 0.1F : 6)});
        } else if (kind == 5 && dice.one_in(2)) {
            world_.rebuild(id, any_mesh(dice));
        } else if (kind == 5) {
            world_.remove(id);
            std::erase(ids_, id);
        } else {
            build_and_ask();
        }
    }

    void build_and_ask()
    {
        world_.build(0.05F);
        Sampler sampler(frame_of(world_.snapshot()), static_cast<unsigned>(answers_.size()));
        for (const auto& [type, ask] : queries_) {
            for (int i = 0; i < 3; ++i) {
                answers_.push_back(ask(type.sample(sampler)));
            }
        }
    }

    World world_;
    std::vector<std::pair<QueryType, NamedQuery>> queries_;
    std::vector<ObjectId> ids_;
    std::vector<Value> answers_;
};

class Properties : public ::testing::TestWithParam<const char*> {};

TEST_P(Properties, AnswersAreTheOraclesOnAnyNumberOfThreads)
{
    const std::string structure = GetParam();
    const std::string second = structure == "bvh" ? "octree" : "bvh";
    const auto property = [&] {
        const auto step = rc::gen::pair(rc::gen::resize(100, rc::gen::inRange(0, kinds_of_step)),
                                        rc::gen::resize(100, rc::gen::arbitrary<std::uint16_t>()));
        const auto steps = *rc::gen::container<std::vector<Step>>(step);
        const auto wanted = Playthrough("brute_force", "brute_force", 1).answers(steps);
        const bool alone = Playthrough(second, structure, 1).answers(steps) == wanted &&
                           Playthrough(structure, second, 1).answers(steps) == wanted;
        return alone && Playthrough(structure, second, 2).answers(steps) == wanted;
    };
    rc::detail::TestParams parameters;
    parameters.seed = 1;
    parameters.maxSuccess = 25;
    rc::detail::TestListenerAdapter silent;
    const auto result =
        rc::detail::checkProperty(rc::detail::toProperty(property), {}, parameters, silent, {});
    std::ostringstream report;
    rc::detail::printResultMessage(result, report);
    EXPECT_TRUE(result.is<rc::detail::SuccessResult>()) << report.str();
}

INSTANTIATE_TEST_SUITE_P(On, Properties, ::testing::Values("bvh", "kdtree", "octree", "quadtree"),
                         [](const auto& each) { return each.param; });

} // namespace
} // namespace atrium::testing
