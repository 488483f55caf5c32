#pragma once

#include "echo.hpp"
#include "reverb_tracer.hpp"

namespace atrium::sound::acoustics {

/// One measurement of a place's reverb and echo, which can be spread over many calls.
class ReverbJob {
public:
    void start(ReverbTracer::Request request, std::size_t echo_rays)
    {
        echo_.start(request.listener, echo_rays);
        tracer_.start(std::move(request));
    }

    /// Works until it has finished, or has done `work`, which is counted in rays. Returns the work
    /// done, which may be up to a batch of rays more.
    double run(RayShooting& rays, double work = infinity)
    {
        double done = 0;
        while (done < work && !finished()) {
            done += static_cast<double>(tracer_.finished() ? echo_.step(rays) : tracer_.step(rays));
        }
        return done;
    }

    [[nodiscard]] bool finished() const { return tracer_.finished() && echo_.finished(); }

    [[nodiscard]] Reverb result() const
    {
        Reverb reverb = tracer_.result();
        reverb.echo = echo_.result();
        return reverb;
    }

    [[nodiscard]] std::vector<Vec3> echo_points() const { return echo_.points(); }

private:
    ReverbTracer tracer_;
    EchoFinder echo_;
};

} // namespace atrium::sound::acoustics
