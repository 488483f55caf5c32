// Reads the attributes of a 3MF file's model, as the 3MF Core Specification gives them.

#include <map>
#include <sstream>

#include <pugixml.hpp>

#include <atrium/error.hpp>

#include "formats.hpp"

namespace atrium::importers {
namespace {

pugi::xml_document xml_member(const std::filesystem::path& file, std::string_view name)
{
    const std::string text = zip_member(file, name);
    pugi::xml_document document;
    if (const pugi::xml_parse_result result = document.load_buffer(text.data(), text.size());
        !result) {
        throw Error("its " + std::string(name) + " is not valid XML: " + result.description());
    }
    return document;
}

std::string model_part_name(const std::filesystem::path& file)
{
    const pugi::xml_document links = xml_member(file, "_rels/.rels");
    for (const pugi::xml_node link : links.document_element()) {
        if (std::string_view(link.attribute("Type").value()).ends_with("/3dmodel")) {
            const std::string_view target = link.attribute("Target").value();
            return std::string(target.substr(target.starts_with('/') ? 1 : 0));
        }
    }
    throw Error("it names no 3MF model");
}

/// Colours have no bearing on geometry. The production extension has none either, unless it is used
/// to place an object that lies in another part of the archive.
void check_required_extensions(const pugi::xml_node model)
{
    std::istringstream prefixes(model.attribute("requiredextensions").value());
    for (std::string prefix; prefixes >> prefix;) {
        const std::string name =
            model.attribute(("xmlns:" + prefix).c_str()).as_string(prefix.c_str());
        const std::string path = prefix + ":path";
        const auto has_path = [&](pugi::xml_node node) {
            return !node.attribute(path.c_str()).empty();
        };
        if (name.find("/material/") == std::string::npos &&
            (name.find("/production/") == std::string::npos ||
             !model.find_node(has_path).empty())) {
            throw Error("it requires the 3MF extension " + name + ", which Atrium does not read");
        }
    }
}

} // namespace

Eigen::Affine3d check_3mf(const std::filesystem::path& file)
{
    const pugi::xml_document document = xml_member(file, model_part_name(file));
    const pugi::xml_node model = document.document_element();
    check_required_extensions(model);
    const std::map<std::string, double> metres{{"micron", 1e-6},     {"millimeter", 1e-3},
                                               {"centimeter", 1e-2}, {"inch", 0.0254},
                                               {"foot", 0.3048},     {"meter", 1}};
    const std::string unit = model.attribute("unit").as_string("millimeter");
    if (!metres.contains(unit)) {
        throw Error("its unit \"" + unit + "\" is not one of 3MF's");
    }
    Eigen::Affine3d to_world = Eigen::Affine3d::Identity();
    to_world.linear() << 1, 0, 0, 0, 0, 1, 0, -1, 0;
    return to_world.scale(metres.at(unit));
}

} // namespace atrium::importers
