#pragma once

#include <string>
#include <string_view>
#include <vector>

#include <atrium/internal/snapshot_feed.hpp>

namespace atrium {

/// The service to which the kernel leaves everything about queries. The container provides it.
class QueryProvider {
public:
    static constexpr std::string_view id = "QueryProvider/2";
    static constexpr std::string_view plugin = "cds_container";

    /// Frees the snapshots that readers have let go of since the last build. It comes before a
    /// frame's first edit, so that the edits reuse that memory. It never waits.
    virtual void collect() = 0;
    /// Publishes the frame of the last Build message, which every subscriber has accepted.
    virtual void commit() = 0;
    virtual void settle() = 0;
    virtual void bind(std::string_view query, std::string_view structure) = 0;

    // Any thread may call these three.

    /// Builds what a query needs, and publishes a snapshot that can answer it.
    virtual void activate(std::string_view query_id) = 0;
    [[nodiscard]] virtual NamedQuery open(std::string_view name) = 0;
    /// See World::prepare.
    [[nodiscard]] virtual std::shared_ptr<const void> prepare(const Mesh& mesh) = 0;

protected:
    ~QueryProvider() = default;
};

/// The service that the kernel offers to the container in return.
class KernelServices {
public:
    static constexpr std::string_view id = "KernelServices/2";
    static constexpr std::string_view plugin{};

    [[nodiscard]] virtual SnapshotFeed& feed() = 0;
    /// Whether every edit of an object since the last build has been an update.
    [[nodiscard]] virtual bool has_only_updates() const = 0;
    /// Loads a plugin unless it is loaded. Returns false if there is no plugin of that name.
    virtual bool load_plugin(std::string_view name) = 0;
    /// The names of the plugins in one subfolder of the installed ones.
    [[nodiscard]] virtual std::vector<std::string> installed(std::string_view folder) const = 0;
    /// The names of all the plugins that could be loaded.
    [[nodiscard]] virtual std::vector<std::string> available() const = 0;
    /// The settings of a loaded plugin, each with its default.
    [[nodiscard]] virtual Value defaults_of(std::string_view name) const = 0;
    /// Names the caller for a message: the plugin that this thread is loading, if any.
    [[nodiscard]] virtual std::string caller() const = 0;

protected:
    ~KernelServices() = default;
};

} // namespace atrium
