#pragma once

#include <optional>
#include <string>
#include <unordered_map>

#include <atrium/query.hpp>

namespace atrium::generic {

/// Finds the objects that requests name, as Frame::find does, but in constant time. The first
/// look-up indexes every name, and from then on a new snapshot costs what changed.
class NameIndex {
public:
    explicit NameIndex(Snapshot snapshot) : snapshot_(std::move(snapshot)) {}

    /// Moves on to another snapshot of the same world.
    void follow(Snapshot snapshot);

    /// Throws, with a suggestion, if the snapshot has no object of this name.
    [[nodiscard]] const Object& find(const Value& name);

private:
    using Ids = std::unordered_map<std::string, ObjectId>;

    Snapshot snapshot_;
    /// By name in NFC. It is empty until it is needed.
    std::optional<Ids> ids_;
};

} // namespace atrium::generic
