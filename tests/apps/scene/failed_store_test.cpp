#include <scene/json.hpp>
#include <scene/requests.hpp>

#include "support/errors.hpp"

namespace atrium::testing {
namespace {

using ::testing::HasSubstr;

TEST(Requests, GoOnWhenTheRoomsAreRefusedExceptThoseForRooms)
{
    std::vector<std::string> warnings;
    scene::SceneWorld loaded(
        Value::parse("plugins: {cds_container: {structures: {quadtree: {room_method: hybrid_2}}, "
                     "queries: {all: quadtree}}}",
                     "test"),
        "", [&](const Warning& warning) { warnings.push_back(warning.text); });
    scene::RequestHandler handler(loaded);
    const auto ask = [&](const std::string& request) {
        return scene::to_json(handler.answer(Value::parse(request, "test")));
    };
    const auto ask_region = [&] { return ask("{query: RegionLookup, point: [0, 1, 0]}"); };
    const std::string ok = R"({"ok": true})";
    ask("{op: add, name: near, box: {min: [2, 0, -1], max: [3, 3, 1]}}");
    ask("{op: build}");
    const std::string region = ask_region();

    ask("{op: add, name: far, box: {min: [-9001, 0, -1], max: [-9000, 3, 1]}}");
    EXPECT_EQ(ask("{op: build}"), ok);
    EXPECT_EQ(ask("{op: build}"), ok);
    EXPECT_THAT(warnings, ::testing::ElementsAre(HasSubstr("cells across")));
    EXPECT_THAT(ask("{query: RayShooting, origin: [0, 1, 0], direction: [-1, 0, 0]}"),
                HasSubstr("far"));
    EXPECT_THAT(ask_region, refuses("cells across"));
    EXPECT_THAT([&] { ask("{query: ApertureSearch, region: 1}"); }, refuses("cells across"));

    ask("{op: remove, name: far}");
    EXPECT_EQ(ask("{op: build}"), ok);
    EXPECT_EQ(ask_region(), region);
}

} // namespace
} // namespace atrium::testing
