#pragma once

#include <chrono>
#include <future>

#include <atrium/acoustics.hpp>

namespace atrium::view {

/// Finds paths and reverb rays for the overlays on another thread, since that can take a while.
class SoundWorker {
public:
    struct Request {
        Vec3 listener = Vec3::Zero();
        std::vector<Endpoint> sources{};
        bool wants_reverb = false;
        /// Whether the first source is the chosen one.
        bool has_chosen = false;
        /// Any number that changes when the world does.
        std::uint64_t world = 0;

        friend bool operator==(const Request&, const Request&) = default;
    };
    struct Path {
        PathKind kind;
        float length;
        Bands loss_db;
        std::vector<Vec3> points;
    };
    struct Result {
        /// For each source, the loudest first.
        std::vector<std::vector<Path>> paths;
        std::vector<ReverbRay> reverb;
        bool has_chosen = false;
    };

    explicit SoundWorker(Acoustics acoustics) : acoustics_(std::move(acoustics)) {}

    /// Starts a search if the request has changed, and returns the latest result. It never waits,
    /// so that may be for an earlier request. It throws whatever the search threw.
    const Result& ask(const Request& request);
    [[nodiscard]] const Result& result() const { return result_; }
    /// Whether the result is for the last request.
    [[nodiscard]] bool is_current() const { return is_current_; }

private:
    using Clock = std::chrono::steady_clock;

    Result search(const Request& request);

    Acoustics acoustics_;
    Request asked_;
    Result result_;
    bool is_current_ = true;
    Clock::time_point idle_until_;
    /// This is the last member, so that the search has ended before the others are destroyed.
    std::future<Result> search_;
};

} // namespace atrium::view
