#pragma once

#include <boost/crc.hpp>

#include <scene/json.hpp>
#include <scene/requests.hpp>
#include <scene/yaml.hpp>

#include "support/scratch_folder.hpp"

namespace atrium::testing {

/// Gives bytes to one of Atrium's own parsers, by the extension that a file of them would have.
class Feeder {
public:
    /// Returns why they were refused, or nothing. Any other exception than Error is a fault.
    std::string feed(const std::string& extension, std::string_view bytes)
    {
        try {
            read(extension, bytes);
            return {};
        } catch (const Error& error) {
            return error.what();
        }
    }

private:
    static scene::SceneWorld world_of(const Value& document)
    {
        // The fuzzer is built without the structures.
        const Value config = Value::parse("plugins: {cds_container: {queries: {}}}", "feeder");
        return {config, scene::Document{document}, [](const Warning&) {}};
    }

    void read(const std::string& extension, std::string_view bytes)
    {
        if (extension == ".yaml") {
            const Value document = Value::parse(bytes, "input");
            std::ignore = scene::to_flow_yaml(document);
            world_of(document);
        } else if (extension == ".json") {
            Value request = scene::from_json(bytes);
            std::ignore = scene::to_json(request);
            Fields fields(request);
            std::ignore = scene_world_.edits().read(fields);
        } else if (extension == ".bake") {
            // With the right checksum, or nothing behind it would be reached.
            boost::crc_32_type sum;
            sum.process_bytes(bytes.data(), bytes.size());
            std::string whole(bytes);
            for (unsigned shift = 0; shift < 32; shift += 8) {
                whole += static_cast<char>(sum.checksum() >> shift);
            }
            scene_world_.world().service<SoundFields>().load_bake(
                folder_.write("input.bake", whole));
        } else {
            std::ignore = scene_world_.world().service<Importers>().load(
                folder_.write("input" + extension, bytes));
        }
    }

    ScratchFolder folder_;
    scene::SceneWorld scene_world_ = world_of(Value::parse(
        "{fields: [{name: a, size: [2, 2], area: {min: [0, 0], max: [8, 8]}, voices: 2}],"
        " edits: [{op: paint, name: a, center: [2, 2], radius: 1}]}",
        "feeder"));
};

} // namespace atrium::testing
