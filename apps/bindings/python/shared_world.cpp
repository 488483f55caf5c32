#include "shared_world.hpp"

#include <scene/units.hpp>

namespace atrium::python {
namespace {

class WithoutGil {
public:
    WithoutGil() = default;
    WithoutGil(const WithoutGil&) = delete;
    WithoutGil& operator=(const WithoutGil&) = delete;

    ~WithoutGil()
    {
        try {
            PyEval_RestoreThread(state_);
        } catch (...) {
            // As Python exits, it ends a daemon thread here by unwinding its stack. Those frames
            // need the GIL, so the thread sleeps until the process ends instead.
            while (true) {
                ::pause();
            }
        }
    }

private:
    PyThreadState* state_ = PyEval_SaveThread();
};

} // namespace

SharedWorld::SharedWorld(const Value& config, const std::filesystem::path& scene)
    : scene_world(config, scene,
                  [this](const Warning& warning) { warnings_.push_back(warning.text); })
{
    scene::warn_of_wrong_units(scene_world);
}

World& SharedWorld::world()
{
    if (forks != forks_at_birth_) {
        throw Error("a world's threads do not survive a fork; make it in the process that uses it");
    }
    return scene_world.world();
}

void SharedWorld::note_fork()
{
    ++forks;
}

Collision& SharedWorld::collision()
{
    if (!collision_) {
        collision_ = world().query<Collision>();
    }
    return *collision_;
}

void SharedWorld::drop_unused_handles()
{
    std::erase_if(idle_, [](const IdleHandle& idle) { return !idle.is_recent; });
    for (IdleHandle& idle : idle_) {
        idle.is_recent = false;
    }
}

void SharedWorld::write(FunctionRef<void()> work)
{
    // This checks for a fork first, since the lock may have been held when the process forked.
    std::ignore = world();
    std::vector<std::string> texts;
    read([&] {
        const std::scoped_lock lock(mutex_);
        work();
        texts.swap(warnings_);
    });
    for (const std::string& text : texts) {
        py::module_::import("warnings")
            .attr("warn")(decoded(text), py::module_::import("atrium").attr("AtriumWarning"));
    }
}

void SharedWorld::read(FunctionRef<void()> work)
{
    const WithoutGil released;
    work();
}

} // namespace atrium::python
