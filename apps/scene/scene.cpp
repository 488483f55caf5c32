// The public Scene: the loader, the timeline and the source player behind one small interface.
// loader.cpp says how the files of this folder fit together.

#include <atrium/detail/platform.hpp>
#include <atrium/scene.hpp>

#include <algorithm>
#include <cmath>

#include <atrium/detail/require.hpp>
#include <scene/loader.hpp>
#include <scene/source_player.hpp>

namespace atrium {
namespace {

scene::SceneContent load_into_game(const std::filesystem::path& file, scene::WorldChanges& changes)
{
    // The loader reads what it may have to restore from the latest snapshot, which lacks the
    // materials and reverbs that the game has defined since its last build.
    changes.world().build();
    scene::EditReader edits(changes.world());
    return scene::load_file(file, changes, edits, {.bake = scene::Bake::lenient});
}

} // namespace

struct Scene::State {
    State(World& into, const std::filesystem::path& file)
        : changes(into), content(load_into_game(file, changes)), timeline(into, content)
    {
    }

    [[nodiscard]] SceneSource source(std::size_t index) const
    {
        return {content.sources[index].name, timeline.settings(index), timeline.is_on(index),
                player ? player->id(index) : SourceId{}};
    }

    scene::WorldChanges changes;
    scene::SceneContent content;
    scene::TimelinePlayer timeline;
    /// Empty until play(), so that a game with no sound never loads the audio plugin.
    std::optional<scene::SourcePlayer> player;
    double seconds = 0;
};

Scene::Scene(World& world, const std::filesystem::path& file)
{
    const platform::MaskedFloatTraps masked;
    state_ = std::make_unique<State>(world, file);
}

Scene::~Scene() = default;
Scene::Scene(Scene&& other) noexcept = default;
Scene& Scene::operator=(Scene&& other) noexcept = default;

std::vector<ObjectId> Scene::objects() const
{
    return state_ ? state_->changes.objects() : std::vector<ObjectId>();
}

std::vector<SceneSource> Scene::sources() const
{
    const platform::MaskedFloatTraps masked;
    std::vector<SceneSource> all;
    for (std::size_t i = 0; state_ && i < state_->content.sources.size(); ++i) {
        all.push_back(state_->source(i));
    }
    return all;
}

SceneSource Scene::source(std::string_view name) const
{
    const platform::MaskedFloatTraps masked;
    for (std::size_t i = 0; state_ && i < state_->content.sources.size(); ++i) {
        if (state_->content.sources[i].name == name) {
            return state_->source(i);
        }
    }
    std::vector<std::string> known;
    std::ranges::transform(sources(), std::back_inserter(known), &SceneSource::name);
    throw Error(known.empty() ? "the scene has no sources, so none is \"" + std::string(name) + '"'
                              : unknown_name("source", name, known));
}

std::optional<SceneListener> Scene::listener() const
{
    const platform::MaskedFloatTraps masked;
    if (!state_ || state_->content.listener.stops().empty()) {
        return std::nullopt;
    }
    const scene::Pose pose = state_->content.listener.at(state_->seconds);
    return SceneListener{pose.position, pose.facing};
}

void Scene::play()
{
    const platform::MaskedFloatTraps masked;
    if (!state_ || state_->player) {
        return;
    }
    scene::SourcePlayer player(state_->changes.world().service<Audio>(), state_->content);
    try {
        player.update(state_->timeline);
    } catch (...) {
        player.stop_all();
        throw;
    }
    state_->player.emplace(std::move(player));
}

void Scene::advance(float dt)
{
    const platform::MaskedFloatTraps masked;
    require(std::isfinite(dt) && dt >= 0, "dt must be finite and not negative");
    if (!state_) {
        return;
    }
    state_->seconds += dt;
    state_->timeline.apply_until(state_->seconds,
                                 [&](const scene::Edit& edit) { state_->changes.apply(edit); });
    if (state_->player) {
        state_->player->update(state_->timeline);
    }
}

void Scene::unload()
{
    const platform::MaskedFloatTraps masked;
    if (!state_) {
        return;
    }
    World& world = state_->changes.world();
    // As in loading, the materials are read from the latest snapshot.
    world.build();
    const std::unique_ptr<State> state = std::move(state_);
    if (state->player) {
        state->player->stop_all();
        for (const scene::Source& source : state->content.sources) {
            world.service<Audio>().forget(source.settings.sound);
        }
    }
    const std::exception_ptr from_subscriber = state->changes.undo(world.snapshot());
    world.build();
    if (from_subscriber) {
        std::rethrow_exception(from_subscriber);
    }
}

} // namespace atrium
