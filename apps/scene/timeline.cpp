#include <scene/timeline.hpp>

#include <utility>

#include "source.hpp"

namespace atrium::scene {
namespace {

Vec3 facing_in_world(const Object& carrier, const Vec3& facing)
{
    return (carrier.linear * facing).stableNormalized();
}

} // namespace

Playhead::Playhead(World& world, const Scene& scene)
    : world_(world), to_come_(scene.timeline),
      removals_(world_.subscribe<ObjectRemoved>(
          [this](const ObjectRemoved& message) { follow_removed(message.object); }))
{
    for (const Source& source : scene.sources) {
        parts_.push_back({source.settings, source.start});
    }
}

bool Playhead::advance_to(double seconds)
{
    seconds_ = seconds;
    bool edited = false;
    for (; !to_come_.empty() && to_come_.front().at <= seconds; to_come_ = to_come_.subspan(1)) {
        const Event& event = to_come_.front();
        if (const auto* edit = std::get_if<Edit>(&event.action)) {
            if (!std::holds_alternative<EndFrame>(*edit)) {
                apply_edit(world_, *edit);
            }
            edited = true;
        } else if (const auto* update = std::get_if<UpdateSource>(&event.action)) {
            begin(*update, event.at);
        } else {
            parts_[std::get<RemoveSource>(event.action).source].removed = true;
        }
    }
    for (Part& part : parts_) {
        part.glide_to(seconds);
    }
    if (edited) {
        world_.build(static_cast<float>(seconds - std::exchange(last_build_, seconds)));
    }
    return edited;
}

SourceSettings Playhead::in_world(std::size_t index) const
{
    SourceSettings placed = settings(index);
    if (const Object* carrier = world_.find(placed.object)) {
        placed.position = carrier->to_world(placed.position);
        placed.facing = facing_in_world(*carrier, placed.facing);
    }
    return placed;
}

bool Playhead::is_on(std::size_t index) const
{
    return parts_[index].start <= seconds_ && !parts_[index].removed;
}

void Playhead::Part::glide_to(double seconds)
{
    if (position) {
        settings.position = position->at(seconds);
    }
    if (facing) {
        settings.facing = facing->ended(seconds)
                              ? facing->to
                              : turn_toward(facing->from, facing->to, facing->share(seconds));
    }
    if (gain_db) {
        settings.gain_db = gain_db->at(seconds);
    }
}

void Playhead::begin(const UpdateSource& update, double seconds)
{
    Part& part = parts_[update.source];
    part.glide_to(seconds);
    const SourceSettings& now = part.settings;
    const Object* carrier = world_.find(now.object);
    if (const auto& to = update.position) {
        part.position = {now.position, carrier != nullptr ? carrier->to_local(*to) : *to, seconds,
                         update.over};
    }
    if (const auto& to = update.facing) {
        part.facing = {now.facing, carrier != nullptr ? facing_within(*carrier, *to) : *to, seconds,
                       update.over};
    }
    if (update.gain_db) {
        part.gain_db = {now.gain_db, *update.gain_db, seconds, update.over};
    }
}

/// A source whose object goes stays where it was, even one that has yet to start.
void Playhead::follow_removed(const Object& object)
{
    for (Part& part : parts_) {
        if (part.settings.object != object.id) {
            continue;
        }
        part.settings.object = {};
        part.settings.position = object.to_world(part.settings.position);
        part.settings.facing = facing_in_world(object, part.settings.facing);
        if (part.position) {
            part.position->from = object.to_world(part.position->from);
            part.position->to = object.to_world(part.position->to);
        }
        if (part.facing) {
            part.facing->from = facing_in_world(object, part.facing->from);
            part.facing->to = facing_in_world(object, part.facing->to);
        }
    }
}

} // namespace atrium::scene
