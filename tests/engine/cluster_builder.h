#pragma once

#include "tests/support/scenarios.h"

namespace signalbox::test {

/// A scenario with a cluster's rules. Under `slurm`, both passes see each job as it arrives.
class ClusterBuilder : public ScenarioBuilder {
public:
    explicit ClusterBuilder(const std::string& strategy, Settings settings = {})
        : ScenarioBuilder(strategy, std::move(settings)) {
        scenario.settings.merge(Settings{{"batch_sched_delay", "0"},
                                         {"pass_delay", "0"},
                                         {"bf_interval", "1"},
                                         {"bf_resolution", "1"},
                                         {"eta", "off"}});
        scenario.rules = shared_;
    }

    /// They are named NAME/1, NAME/2 and so on; a lone one NAME.
    Endpoint& nodes(std::string name, std::uint32_t count, double cpus,
                    std::vector<std::string> partitions = {"main"}) {
        Endpoint& added = endpoint(std::move(name), cpus).declared;
        added.nodes = count;
        added.partitions = std::move(partitions);
        return added;
    }

    /// Its limit is its duration, unless it has one.
    TaskId job(Job job, const JobOptions& options = {}) {
        job.limit = job.limit < 0 ? job.duration : job.limit;
        job.partition = job.partition.empty() ? "main" : job.partition;
        const auto detail = detailWith(options);
        job.detail = detail ? *detail : job.detail;
        return add(job);
    }

    [[nodiscard]] std::vector<double> starts() const {
        Trial trial(*this);
        trial.finish();
        std::vector<double> times;
        std::ranges::transform(trial.tasks, std::back_inserter(times), &Fate::start);
        return times;
    }

    ClusterRules& rules() { return *shared_; }

private:
    std::shared_ptr<ClusterRules> shared_ = std::make_shared<ClusterRules>();
};

using Starts = std::vector<double>;

} // namespace signalbox::test
