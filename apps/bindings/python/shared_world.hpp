#pragma once

#include <mutex>
#include <optional>

#include <pybind11/pybind11.h>

#include <atrium/collision.hpp>
#include <atrium/detail/platform.hpp>
#include <scene/requests.hpp>

#include "vector_caster.hpp"

namespace atrium::python {

namespace py = pybind11;

/// These two convert through JSON, so that Python gets exactly what `atrium query` prints. Arrays
/// become lists, and paths become text.
[[nodiscard]] Value to_value(const py::handle& object);
[[nodiscard]] py::object to_python(const Value& value);
/// Makes a Python string, replacing bad bytes, since a message may quote a path that is not UTF-8.
[[nodiscard]] py::object decoded(const std::string& text);

/// A world that any of Python's threads may use, and that never holds the GIL as it works.
class SharedWorld {
public:
    SharedWorld(const Value& config, const std::filesystem::path& scene);

    /// Runs `work` as the writer, and then passes on any warnings. It must not touch Python.
    void write(FunctionRef<void()> work);
    /// Runs `work` without the GIL or a lock, at the same time as other readers and the writer.
    static void read(FunctionRef<void()> work);

    [[nodiscard]] World& world();

private:
    long process_ = platform::process_id();
    std::mutex mutex_;
    std::vector<std::string> warnings_;

public:
    // For the writer.
    scene::SceneWorld scene_world;
    scene::RequestHandler requests{scene_world};
    /// These handles are kept because their caches speed up later calls.
    std::optional<Collision> collision;
    std::optional<Acoustics> acoustics;
};

/// Adds Mesh, Hits, and the methods of World that take and give arrays.
void add_batches(py::module_& module, py::class_<SharedWorld>& world);

} // namespace atrium::python
