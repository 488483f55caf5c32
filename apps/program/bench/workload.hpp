#pragma once

#include <map>
#include <string>
#include <vector>

#include <scene/scene_world.hpp>

namespace atrium::bench {

struct Request {
    /// The request without its `query` key.
    Value arguments;
    /// Its line in the recording, or 0 if it was generated.
    std::size_t line = 0;
};

/// Edits, a build, and the requests that follow it, by query.
struct Phase {
    std::vector<scene::Edit> edits{};
    float dt = 0;
    std::map<std::string, std::vector<Request>> requests{};
};

/// What an application does with a scene once it is loaded.
struct Workload {
    /// The first has no edits and no build: it asks about the scene as loaded.
    std::vector<Phase> phases{Phase{}};
    /// The recording's name, for errors.
    std::string source{};

    [[nodiscard]] std::size_t frames() const { return phases.size() - 1; }
    /// How many requests each query has, if it has any.
    [[nodiscard]] std::map<std::string, std::size_t> counts() const;
};

struct Sampling {
    std::size_t frames = 15;
    /// How many requests of each query are made before the first frame and after each.
    std::size_t requests = 256;
};

/// Typical requests of every type, and frames in which one object in a hundred moves. It is the
/// same every time.
[[nodiscard]] Workload sample_workload(World& world, const Sampling& sampling = {});

/// Makes a workload of the requests that `atrium query` takes.
class Recorder {
public:
    /// Edits are tried on `scene_world`.
    Recorder(scene::SceneWorld& scene_world, std::string source);

    /// Throws for a bad edit or an unknown query. It passes over `bind`.
    void add(const Value& request, std::size_t line);
    /// Throws if no query was asked.
    [[nodiscard]] Workload finish();

private:
    void add_edit(const Value& request);

    scene::SceneWorld& scene_world_;
    std::vector<std::string> known_queries_;
    std::vector<scene::Edit> pending_;
    Workload workload_;
};

} // namespace atrium::bench
