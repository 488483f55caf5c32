#include <atrium/container.hpp>
#include <atrium/material.hpp>
#include <atrium/ray_shooting.hpp>

#include "support/errors.hpp"

// Each of these types stands for a header of another release.

namespace atrium::testing {
namespace {

class OtherRays : public QueryHandle {
public:
    static constexpr std::string_view id = "RayShooting/99";

    struct Interface final : Query {
        using Type = OtherRays;
        void attach(const QueryInputs& /*inputs*/) {}
    };
};

struct OtherContainer {
    static constexpr std::string_view id = "Container/0";
    static constexpr std::string_view plugin = "cds_container";
};

struct OtherBuilt {
    static constexpr std::string_view id = "atrium.built/0";
};

struct OtherMaterial {
    static constexpr std::string_view resource_type = "Material/0";
    void validate() const {}
};

QueryPrototype query_with_id(std::string id)
{
    QueryPrototype query = prototype<OtherRays::Interface>();
    query.id = std::move(id);
    return query;
}

/// Makes a world with the plugin "stale", whose constructor does `work`.
auto loading(const std::function<void(World&)>& work, const char* structure = "bvh")
{
    return [work, structure] {
        Value config;
        config["plugins"]["stale"] = Value::map();
        config["plugins"]["cds_container"]["queries"]["all"] = structure;
        const World world(config, {{"stale", [&](World& host, Fields& /*settings*/) {
                                        work(host);
                                        return std::make_unique<Plugin>();
                                    }}});
    };
}

auto refuses_stale(std::string_view used, std::string_view served)
{
    return refuses("plugin \"stale\" was built against " + std::string(used), served, "rebuild");
}

TEST(Versions, AStructureWithAnotherVersionOfAQueryIsRefused)
{
    const auto add = [](World& world) {
        world.service<Container>().add_structure("stale", [](Fields& /*settings*/) {
            return StructureSetup{{}, {{{prototype<OtherRays::Interface>()}}}};
        });
    };
    EXPECT_THAT(loading(add, "stale"), refuses_stale(OtherRays::id, RayShooting::id));
}

TEST(Versions, AGenericQueryOfAnotherVersionIsRefused)
{
    const auto add = [](World& world) {
        world.service<Container>().add_generic([](Fields&, const StructureSetup&) {
            return QuerySet{{prototype<OtherRays::Interface>()}};
        });
    };
    EXPECT_THAT(loading(add), refuses(OtherRays::id, RayShooting::id, "\"stale\"", "rebuild"));
}

TEST(Versions, AComposedQueryIsRefusedForItsOwnVersionOrADependencys)
{
    using Ids = std::vector<std::string>;
    const auto composing = [](const std::string& id, const Ids& needs, const Ids& wishes) {
        return loading([=](World& world) {
            world.service<Container>().add_composed(query_with_id(id), needs, wishes);
        });
    };
    const std::string other(OtherRays::id);
    const auto is_refused = refuses(other, RayShooting::id, "\"stale\"", "rebuild");
    EXPECT_THAT(composing(other, {}, {}), is_refused);
    EXPECT_THAT(composing("Mine/1", {other}, {}), is_refused);
    EXPECT_THAT(composing("Mine/1", {}, {other}), is_refused);
    EXPECT_NO_THROW(composing("Mine/1", {std::string(RayShooting::id)}, {})());
}

TEST(Versions, AskingForAnotherVersionOfAQueryIsRefused)
{
    World world;
    EXPECT_THAT([&] { static_cast<void>(world.query<OtherRays>()); },
                refuses("the caller was built against", OtherRays::id, RayShooting::id, "rebuild"));
    EXPECT_NO_THROW(static_cast<void>(world.query<RayShooting>()));
}

TEST(Versions, ServicesMessagesAndResourcesOfAnotherVersionAreRefused)
{
    EXPECT_THAT(loading([](World& world) { static_cast<void>(world.service<OtherContainer>()); }),
                refuses_stale(OtherContainer::id, Container::id));
    OtherContainer other;
    EXPECT_THAT(loading([&](World& world) { world.provide(other); }),
                refuses_stale(OtherContainer::id, Container::id));
    EXPECT_THAT(loading([](World& world) {
                    static_cast<void>(world.subscribe<OtherBuilt>([](const OtherBuilt&) {}));
                }),
                refuses_stale(OtherBuilt::id, Built::id));
    EXPECT_THAT(loading([](World& world) { world.define("wood", OtherMaterial()); }),
                refuses_stale(OtherMaterial::resource_type, Material::resource_type));
}

TEST(Versions, OnlyANumberAfterTheSlashIsAVersion)
{
    World world;
    auto& container = world.service<Container>();
    for (const char* id : {"game/doors", "game/windows", "Door1", "Door2"}) {
        EXPECT_NO_THROW(container.add_composed(query_with_id(id), {})) << id;
    }
}

} // namespace
} // namespace atrium::testing
