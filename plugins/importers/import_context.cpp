#include "import_context.hpp"

namespace atrium::importers {

Imported import_file(const Importer& importer, const std::filesystem::path& file,
                     const Value& options)
{
    Fields fields(options);
    for (const std::string& key : importer.options) {
        std::ignore = fields.optional(key);
    }
    fields.reject_unknown();
    return importer.read(file, options.is_null() ? Value::map() : options);
}

ImportContext::ImportContext(World& world, const std::filesystem::path& file, const Value& options)
    : world_(&world), file_(file), surfaces_(world, options.find("surfaces"))
{
}

void ImportContext::with_file_name(FunctionRef<void()> step) const
{
    try {
        if (std::error_code ignored; !std::filesystem::is_regular_file(file_, ignored)) {
            throw Error("there is no such file");
        }
        step();
    } catch (const Error& error) {
        throw Error(file_.string() + ": " + error.what());
    }
}

Mesh ImportContext::finish(FunctionRef<Mesh()> step) const
{
    Mesh mesh;
    with_file_name([&] { mesh = step(); });
    for (const std::string& pattern : surfaces_.unused_patterns()) {
        warn("the `surfaces` pattern \"" + pattern + "\" applies to no face");
    }
    return mesh;
}

void ImportContext::warn(const std::string& text) const
{
    world_->send(Warning{file_.string() + ": " + text});
}

} // namespace atrium::importers
