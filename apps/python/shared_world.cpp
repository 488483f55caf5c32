#include "shared_world.hpp"

#include <scene/json.hpp>

namespace atrium::python {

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

SharedWorld::SharedWorld(const Value& config, const std::filesystem::path& scene)
    : stage(config, scene, [this](const Warning& warning) { warnings_.push_back(warning.text); })
{
}

void SharedWorld::write(FunctionRef<void()> work)
{
    std::vector<std::string> texts;
    read([&] {
        const std::scoped_lock lock(mutex_);
        work();
        texts.swap(warnings_);
    });
    for (const std::string& text : texts) {
        py::module_::import("warnings")
            .attr("warn")(py::bytes(text).attr("decode")("utf-8", "replace"),
                          py::module_::import("atrium").attr("AtriumWarning"));
    }
}

void SharedWorld::read(FunctionRef<void()> work)
{
    const py::gil_scoped_release released;
    work();
}

} // namespace atrium::python
