#include "shared_world.hpp"

#include <scene/json.hpp>

#include <atrium/detail/platform.hpp>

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

Value to_value(const py::handle& object)
{
    const py::cpp_function plain([](const py::object& other) {
        if (py::hasattr(other, "tolist")) {
            return other.attr("tolist")();
        }
        return py::hasattr(other, "keys") ? py::dict(other)
                                          : py::module_::import("os").attr("fspath")(other);
    });
    const py::object text = py::module_::import("json").attr("dumps")(
        object, py::arg("default") = plain, py::arg("allow_nan") = false);
    return scene::from_json(text.cast<std::string>());
}

py::object to_python(const Value& value)
{
    return py::module_::import("json").attr("loads")(scene::to_json(value));
}

py::object decoded(const std::string& text)
{
    return py::bytes(text).attr("decode")("utf-8", "replace");
}

SharedWorld::SharedWorld(const Value& config, const std::filesystem::path& scene)
    : scene_world(config, scene,
                  [this](const Warning& warning) { warnings_.push_back(warning.text); })
{
}

World& SharedWorld::world()
{
    if (platform::process_id() != process_) {
        throw Error("a world's threads do not survive a fork; make it in the process that uses it");
    }
    return scene_world.world();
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
