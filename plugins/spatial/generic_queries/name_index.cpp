#include "name_index.hpp"

#include <atrium/error.hpp>
#include <atrium/internal/packed_id.hpp>
#include <atrium/internal/to_nfc.hpp>

namespace atrium::generic {

void NameIndex::follow(Snapshot snapshot)
{
    if (ids_ && &snapshot.frame() != &snapshot_.frame()) {
        // Should memory run out meanwhile, the next look-up starts afresh.
        Ids ids = *std::exchange(ids_, std::nullopt);
        const auto note = [&](const Object* before, const Object* after) {
            if (before != nullptr && after != nullptr && before->id == after->id) {
                return;
            }
            if (before != nullptr) {
                // An object in an earlier slot may have taken the name over.
                const auto entry = ids.find(to_nfc(before->name));
                if (entry != ids.end() && entry->second == before->id) {
                    ids.erase(entry);
                }
            }
            if (after != nullptr && !after->name.empty()) {
                ids[to_nfc(after->name)] = after->id;
            }
        };
        snapshot.frame().for_each_change(snapshot_.frame(), note);
        ids_ = std::move(ids);
    }
    snapshot_ = std::move(snapshot);
}

const Object& NameIndex::find(const Value& name)
{
    const Frame& frame = snapshot_.frame();
    if (!ids_) {
        Ids ids;
        frame.for_each_object([&](const Object& object) {
            if (!object.name.empty()) {
                ids[to_nfc(object.name)] = object.id;
            }
        });
        ids_ = std::move(ids);
    }
    const auto entry = ids_->find(to_nfc(name.text()));
    if (const Object* object =
            frame.find(entry != ids_->end() ? entry->second : id_in(name.text()))) {
        return *object;
    }
    std::vector<std::string> names;
    frame.for_each_object([&](const Object& object) {
        if (!object.name.empty()) {
            names.emplace_back(object.name);
        }
    });
    name.fail(unknown_name("object", name.text(), names));
}

} // namespace atrium::generic
