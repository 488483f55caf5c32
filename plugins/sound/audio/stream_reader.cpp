#include "stream_reader.hpp"

namespace atrium::sound::audio {

void StreamReader::Request::release()
{
    sound.reset();
    steps_unclaimed = 0;
    state = State::free;
}

void StreamReader::take(const std::shared_ptr<const Sound>& sound, std::int64_t chunk,
                        FunctionRef<void(std::span<const float>)> use)
{
    Request* spare = nullptr;
    for (Request& request : requests_) {
        if (request.state == State::free) {
            spare = spare != nullptr ? spare : &request;
        } else if (request.sound == sound && request.chunk == chunk) {
            if (request.state == State::done) {
                request.release();
                if (request.failure) {
                    std::rethrow_exception(request.failure);
                }
                use(request.samples);
            }
            return;
        }
    }
    if (spare != nullptr) {
        spare->sound = sound;
        spare->chunk = chunk;
        spare->state = State::pending;
    }
}

void StreamReader::drop_abandoned()
{
    // A voice that wants a chunk asks in every step, though its turn to upload may take a few.
    constexpr int most_steps_unclaimed = 20;
    for (Request& request : requests_) {
        if (request.state == State::done && ++request.steps_unclaimed > most_steps_unclaimed) {
            request.release();
        }
    }
}

void StreamReader::read_pending()
{
    for (Request& request : requests_) {
        if (request.state != State::pending) {
            continue;
        }
        request.failure = nullptr;
        try {
            const std::span<const float> samples = request.sound->chunk(request.chunk);
            request.samples.assign(samples.begin(), samples.end());
        } catch (const std::exception&) {
            request.failure = std::current_exception();
        }
        request.state = State::done;
    }
}

} // namespace atrium::sound::audio
