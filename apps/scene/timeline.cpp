#include <scene/timeline.hpp>

#include <utility>

#include <atrium/detail/platform.hpp>
#include <scene/errors.hpp>
#include <scene/values.hpp>

namespace atrium::scene {
namespace {

Vec3 facing_in_world(const Object& carrier, const Vec3& facing)
{
    return (carrier.linear * facing).stableNormalized();
}

} // namespace

TimelinePlayer::TimelinePlayer(World& world, const SceneContent& content)
    : world_(world), pending_(content.timeline),
      removals_(world_.subscribe<ObjectRemoved>(
          [this](const ObjectRemoved& message) { detach_sources_from(message.object); }))
{
    for (const Source& source : content.sources) {
        sources_.push_back({source.settings, source.start});
    }
}

bool TimelinePlayer::apply_until(double seconds, FunctionRef<void(const Edit&)> apply)
{
    ATRIUM_ASSERT(seconds >= seconds_);
    seconds_ = seconds;
    bool edited = false;
    while (!pending_.empty() && pending_.front().at <= seconds) {
        const Event& event = pending_.front();
        pending_ = pending_.subspan(1);
        if (const auto* edit = std::get_if<Edit>(&event.action)) {
            if (!std::holds_alternative<EndFrame>(*edit)) {
                with_location(event.op, [&] { apply(*edit); });
            }
            edited = true;
        } else if (const auto* update = std::get_if<UpdateSource>(&event.action)) {
            start_tweens(*update, event.at);
        } else {
            sources_[std::get<RemoveSource>(event.action).source].removed = true;
        }
    }
    for (AnimatedSource& source : sources_) {
        source.evaluate_at(seconds);
    }
    return edited;
}

bool TimelinePlayer::advance_to(double seconds)
{
    const bool edited = apply_until(seconds, [&](const Edit& edit) { apply_edit(world_, edit); });
    if (edited) {
        world_.build(static_cast<float>(seconds - std::exchange(last_build_, seconds)));
    }
    return edited;
}

SourceSettings TimelinePlayer::in_world(std::size_t index) const
{
    SourceSettings placed = settings(index);
    if (const Object* carrier = world_.find(placed.object)) {
        placed.position = carrier->to_world(placed.position);
        placed.facing = facing_in_world(*carrier, placed.facing);
    }
    return placed;
}

bool TimelinePlayer::is_on(std::size_t index) const
{
    return sources_[index].start <= seconds_ && !sources_[index].removed;
}

void TimelinePlayer::AnimatedSource::evaluate_at(double seconds)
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

void TimelinePlayer::start_tweens(const UpdateSource& update, double seconds)
{
    ATRIUM_ASSERT(update.source < sources_.size());
    AnimatedSource& source = sources_[update.source];
    source.evaluate_at(seconds);
    const SourceSettings& now = source.settings;
    const Object* carrier = world_.find(now.object);
    if (const auto& to = update.position) {
        source.position = {now.position, carrier != nullptr ? carrier->to_local(*to) : *to, seconds,
                           update.over};
    }
    if (const auto& to = update.facing) {
        source.facing = {now.facing, carrier != nullptr ? facing_in_object(*carrier, *to) : *to,
                         seconds, update.over};
    }
    if (update.gain_db) {
        source.gain_db = {now.gain_db, *update.gain_db, seconds, update.over};
    }
}

/// When an object is removed, each source that it carried stays where it was, even one that has yet
/// to start. Its settings and tweens are converted to world space.
void TimelinePlayer::detach_sources_from(const Object& object)
{
    for (AnimatedSource& source : sources_) {
        if (source.settings.object != object.id) {
            continue;
        }
        source.settings.object = {};
        source.settings.position = object.to_world(source.settings.position);
        source.settings.facing = facing_in_world(object, source.settings.facing);
        if (source.position) {
            source.position->from = object.to_world(source.position->from);
            source.position->to = object.to_world(source.position->to);
        }
        if (source.facing) {
            source.facing->from = facing_in_world(object, source.facing->from);
            source.facing->to = facing_in_world(object, source.facing->to);
        }
    }
}

} // namespace atrium::scene
