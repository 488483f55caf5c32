#pragma once

#include <chrono>
#include <future>

#include <atrium/acoustics.hpp>

namespace atrium::view {

/// Finds paths and reverb rays for the overlays on another thread, since that can take a while.
class SoundSurvey {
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
    struct Findings {
        /// For each source, the loudest first.
        std::vector<std::vector<Path>> paths;
        std::vector<ReverbRay> reverb;
        bool has_chosen = false;
    };

    explicit SoundSurvey(Acoustics acoustics) : acoustics_(std::move(acoustics)) {}

    /// Never waits, so these may be of an earlier request. Throws what the search for them threw.
    const Findings& ask(const Request& request);
    [[nodiscard]] const Findings& findings() const { return findings_; }
    /// Whether they are of the last request.
    [[nodiscard]] bool is_current() const { return is_current_; }

private:
    using Clock = std::chrono::steady_clock;

    Findings search(const Request& request);

    Acoustics acoustics_;
    Request asked_;
    Findings findings_;
    bool is_current_ = true;
    Clock::time_point rests_until_;
    /// Last, so that it is waited for before the rest goes.
    std::future<Findings> search_;
};

} // namespace atrium::view
