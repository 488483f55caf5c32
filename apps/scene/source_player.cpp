#include <scene/source_player.hpp>

#include <utility>

#include <scene/errors.hpp>

namespace atrium::scene {

SourcePlayer::SourcePlayer(Audio& audio, const SceneContent& content) : audio_(audio)
{
    for (const Source& source : content.sources) {
        sources_.push_back({source.sound, with_location(source.sound, [&] {
                                return audio_.load(source.settings.sound);
                            })});
    }
}

void SourcePlayer::update(const TimelinePlayer& timeline)
{
    for (std::size_t i = 0; i < sources_.size(); ++i) {
        Playing& source = sources_[i];
        if (!timeline.is_on(i)) {
            audio_.stop(source.id);
        } else if (source.id) {
            send_changes(source, timeline.settings(i));
        } else if (!source.refused) {
            start(source, timeline.settings(i));
        }
    }
}

void SourcePlayer::stop_all()
{
    for (const Playing& source : sources_) {
        audio_.stop(source.id);
    }
}

void SourcePlayer::start(Playing& source, const SourceSettings& settings)
{
    try {
        source.id = audio_.play(settings);
        source.sent = settings;
    } catch (const NoSoundCard&) {
        source.refused = true;
        throw;
    } catch (const Error& error) {
        source.refused = true;
        source.location.fail(error.what());
    }
}

void SourcePlayer::send_changes(Playing& source, const SourceSettings& settings)
{
    SourceSettings& sent = source.sent;
    if (std::exchange(sent.object, settings.object) != settings.object) {
        audio_.attach(source.id, settings.object, settings.position);
    }
    if (std::exchange(sent.position, settings.position) != settings.position) {
        audio_.move(source.id, settings.position);
    }
    if (std::exchange(sent.facing, settings.facing) != settings.facing) {
        audio_.turn(source.id, settings.facing);
    }
    if (std::exchange(sent.gain_db, settings.gain_db) != settings.gain_db) {
        audio_.set_gain(source.id, settings.gain_db);
    }
}

} // namespace atrium::scene
