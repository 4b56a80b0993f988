#pragma once

// Where the tasks of `signalbox each` run, and how many at once.

#include "app/command.h"
#include "core/model/scenario.h"

namespace signalbox::app {

/// --jobs, --ssh, --slurm, --login and --endpoints.
Options destinationOptions();

/// Empty with --endpoints, which loadFrom() reads. Throws InputError.
std::vector<EndpointEntry> endpointsFrom(const Arguments& arguments);

/// The value of --jobs: N, 0 for no limit, or +N, -N or N% of what a host's CPUs have room for.
class JobLimit {
public:
    /// Throws InputError.
    explicit JobLimit(const Arguments& arguments);

    /// Sizes the endpoints for the scenario's tasks, which must all ask for the same. Where that takes a host's CPUs or
    /// GPUs, it asks the host. Needs a LiveProcess. Throws InputError or EnvironmentError.
    void applyTo(Scenario& scenario) const;

private:
    enum class Kind : std::uint8_t { NotGiven, Count, Unlimited, Offset, Percent };

    [[nodiscard]] bool isRelative() const { return kind_ == Kind::Offset || kind_ == Kind::Percent; }
    [[nodiscard]] std::size_t jobsFor(double room, std::size_t tasks) const;

    Kind kind_ = Kind::NotGiven;
    double number_ = 0;
};

} // namespace signalbox::app
