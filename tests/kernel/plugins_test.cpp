#include <atrium/ray_shooting.hpp>

#include "support/errors.hpp"
#include "support/scratch_folder.hpp"
#include "support/worlds.hpp"

namespace atrium::testing {
namespace {

auto loading(const std::string& plugins)
{
    return [plugins] {
        Value config = Value::parse("plugins: {" + plugins + "}", "config");
        config.set("plugin_path", Value::list({FAULTY_PLUGINS}));
        const World world(config);
    };
}

TEST(Plugins, AMissingOneIsNamedWithItsLikelyMeaning)
{
    EXPECT_THAT(loading("throwr: {}"), refuses("unknown plugin \"throwr\"", "\"thrower\""));
}

TEST(Plugins, AnotherAbiIsRefusedBeforeAnyCall)
{
    EXPECT_THAT(loading("old_abi: {}"), refuses("libold_abi", "ABI 0", "rebuild"));
    EXPECT_THAT(loading("other_library: {}"), refuses("libother_library", "standard library"));
    EXPECT_THAT(loading("missing_symbol: {}"), refuses("libmissing_symbol", "rebuild"));
}

TEST(Plugins, ALibraryWithoutTheEntryPointIsRefused)
{
    EXPECT_THAT(loading("no_entry: {}"), refuses("libno_entry", "not an Atrium plugin"));
}

TEST(Plugins, ThePathIsTakenFromTheFileAndComesBeforeTheInstalledOnes)
{
    const ScratchFolder folder;
    std::ignore = folder.write("libbvh.so", "not a library");
    const auto config = folder.write(
        "config.yaml", "plugin_path: [.]\nplugins: {cds_container: {structures: {bvh: {}}}}");
    EXPECT_THAT([&] { const World world = World::from_config(config); },
                refuses("config.yaml:2", folder.path().string(), "cannot be loaded"));
}

TEST(Plugins, WhateverOneThrowsBecomesAnErrorThatNamesIt)
{
    EXPECT_THAT(loading("thrower: {when: made}"), refuses("\"thrower\"", "too long"));
    EXPECT_THAT(loading("thrower: {when: made_oddly}"), refuses("\"thrower\"", "std::exception"));
    EXPECT_THAT(loading("thrower: {when: started}"), refuses("\"thrower\"", "too late"));
}

TEST(Plugins, ASettingThatNobodyReadsIsAnError)
{
    EXPECT_THAT(loading("thrower: {when: started, colour: red}"), refuses("colour", "unknown key"));
    EXPECT_THAT(loading("cds_container: {querys: {}}"), refuses("querys", "\"queries\""));
    EXPECT_THAT([] { const World world(Value::parse("version: 2", "c")); }, refuses("version"));
}

struct Counter {
    static constexpr std::string_view id = "Counter/1";
    static constexpr std::string_view plugin = "counter";
    int count = 0;
};

struct CounterPlugin final : Plugin {
    CounterPlugin(World& world, bool fail)
    {
        world.provide(counter);
        if (fail) {
            throw Error("not today");
        }
    }
    Counter counter;
};

TEST(Plugins, ALinkedOneLoadsOnFirstUseAndMayBeTriedAgain)
{
    int attempts = 0;
    World world(default_config(), {{"counter", [&](World& host, Fields& /*settings*/) {
                                        return std::make_unique<CounterPlugin>(host,
                                                                               ++attempts == 1);
                                    }}});
    EXPECT_EQ(attempts, 0);
    EXPECT_THAT([&] { static_cast<void>(world.service<Counter>()); }, refuses("not today"));
    world.service<Counter>().count = 7;
    EXPECT_EQ(world.service<Counter>().count, 7);
    EXPECT_EQ(attempts, 2);
}

/// Changes the working folder for as long as it lives.
class WorkingFolder {
public:
    explicit WorkingFolder(const std::filesystem::path& folder)
    {
        std::filesystem::current_path(folder);
    }
    WorkingFolder(const WorkingFolder&) = delete;
    WorkingFolder& operator=(const WorkingFolder&) = delete;
    ~WorkingFolder()
    {
        std::error_code ignored;
        std::filesystem::current_path(original_, ignored);
    }

private:
    std::filesystem::path original_ = std::filesystem::current_path();
};

struct NeverProvided {
    static constexpr std::string_view id = "NeverProvided/1";
    static constexpr std::string_view plugin = "fake";
};

TEST(Plugins, RelativePathsSurviveAChangeOfTheWorkingFolder)
{
    const ScratchFolder folder;
    const auto library = folder.write("libfake.so", "not a library");
    const std::string yaml = "plugin_path: [.]\nplugins: {reader: {file: libfake.so}}";
    const auto file = folder.write("config.yaml", yaml).filename();
    Value setting;
    const std::vector<LinkedPlugin> reader{{"reader", [&](World& /*world*/, Fields& settings) {
                                                setting = settings.required("file");
                                                return std::make_unique<Plugin>();
                                            }}};
    const auto expect_paths_hold = [&](World& world) {
        EXPECT_TRUE(std::filesystem::equivalent(setting.path(), library));
        EXPECT_THAT([&] { static_cast<void>(world.service<NeverProvided>()); },
                    refuses("libfake.so cannot be loaded"));
    };

    std::optional<WorkingFolder> inside(folder.path());
    const Value from_file = Value::load(file);
    World from_text(Value::parse(yaml, "text"), reader);
    inside.reset();
    expect_paths_hold(from_text);
    World made_elsewhere(from_file, reader);
    expect_paths_hold(made_elsewhere);
}

TEST(Plugins, AHandleOutlivesItsWorld)
{
    std::optional<RayShooting> rays;
    {
        World world;
        rays = world.query<RayShooting>();
        world.add({.mesh = cube({3, 0, 0})});
        world.build();
    }
    EXPECT_EQ(rays->closest({0, 0, 0}, {1, 0, 0}).value().distance, 2.5F);
}

} // namespace
} // namespace atrium::testing
