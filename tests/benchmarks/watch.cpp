// The cost of watching 50,000 jobs on 5,000 nodes: bench_watch [JOBS [POLLS]]. watch.py sets it beside SimGrid.
//
// Slurm's commands are stand-ins that print a file. Their time is part of the reading's, by the wall clock.

#include "core/analysis/sentences.h"
#include "core/live/watch/watch_saver.h"
#include "core/run/log_player.h"
#include "core/watch/cluster_watch.h"
#include "tests/benchmarks/busy_cluster.h"
#include "tests/benchmarks/stopwatch.h"

#include <QCoreApplication>

#include <malloc.h>
#include <unistd.h>

#include <fstream>

namespace {

using namespace signalbox;
using namespace signalbox::test;
using namespace std::chrono_literals;

enum Step : std::uint8_t { Reading, Forecasting, MakingSnapshot, Saving, StepCount };
using PollCost = std::array<Cost, StepCount>;

class TimedSource : public ClusterSource {
public:
    TimedSource(std::unique_ptr<ClusterSource> source, std::function<void()> afterReading)
        : source_(std::move(source)), afterReading_(std::move(afterReading)) {}

    void poll(WatchLog& log, Duration history, const std::function<bool()>& stopped) override {
        source_->poll(log, history, stopped);
        afterReading_();
    }

private:
    std::unique_ptr<ClusterSource> source_;
    std::function<void()> afterReading_;
};

/// Does what a watch's thread does for each poll.
class TimedWatch {
public:
    /// Ended jobs are kept so briefly that a few dozen polls show whether memory levels off.
    explicit TimedWatch(const SlurmAccess& access)
        : watch_(std::make_unique<TimedSource>(slurmSource(access), [this] { cost_[Reading] = stopwatch_.lap(); }),
                 5min) {}

    PollCost poll() {
        stopwatch_.lap();
        watch_.poll({});
        cost_[Forecasting] = stopwatch_.lap();
        snapshot_ = snapshotOf(watch_.log());
        cost_[MakingSnapshot] = stopwatch_.lap();
        saver_.save(record_, watch_.log(), snapshot_, watch_.forecaster().save());
        cost_[Saving] = stopwatch_.lap();
        ::malloc_trim(0);
        return cost_;
    }

    void measureQuestions() {
        stopwatch_.lap();
        std::size_t letters = 0;
        for (const QueueEntry& entry : watch_.log().status.queue) {
            letters += whyWaiting(*snapshot_, entry.job).why.size();
        }
        printCost(fmt::format("Why each job waits, {} kB", letters / 1000), stopwatch_.lap());
        const auto options = watch_.when({.resources = {.cpus = Cpus::of(256)}, .timeLimit = 12h});
        printCost(fmt::format("When, in {} partitions", options.size()), stopwatch_.lap());
        const ClusterWhatIf answer = watch_.whatIf({.closures = {{.nodes = {"p0"}, .to = snapshot_->now + 4h}}});
        printCost(fmt::format("What if, for {} waiting jobs", answer.current.waiting), stopwatch_.lap());
    }

    [[nodiscard]] const Snapshot& snapshot() const { return *snapshot_; }

private:
    Scratch folder_;
    WatchRecord record_{.session = folder_.path("watch.signalbox"), .info = {.mode = Mode::Watched, .recorded = true}};
    WatchSaver saver_{record_.session};
    Stopwatch stopwatch_{CLOCK_PROCESS_CPUTIME_ID};
    PollCost cost_;
    ClusterWatch watch_;
    SnapshotPtr snapshot_;
};

double residentMegabytes() {
    double pages = 0;
    std::ifstream("/proc/self/statm") >> pages >> pages;
    return pages * static_cast<double>(::sysconf(_SC_PAGESIZE)) / 1e6;
}

/// Of the steps from `first` and before `end`.
Cost sumOf(const PollCost& poll, Step first, Step end) {
    Cost sum;
    for (const Cost& step : std::span(poll).first(end).subspan(first)) {
        sum = {sum.wall + step.wall, sum.cpu + step.cpu};
    }
    return sum;
}

void printLaterPolls(std::vector<PollCost> polls) {
    const auto printOne = [&](std::string_view what, Step first, Step end, std::size_t rank) {
        std::ranges::sort(polls, {}, [&](const PollCost& poll) { return sumOf(poll, first, end).wall; });
        printCost(what, sumOf(polls[rank], first, end));
    };
    const std::size_t median = polls.size() / 2;
    printOne("Median poll: reading", Reading, Forecasting, median);
    printOne("Median poll: forecasting", Forecasting, MakingSnapshot, median);
    printOne("Median poll: snapshot", MakingSnapshot, Saving, median);
    printOne("Median poll: saving", Saving, StepCount, median);
    printOne("Median poll, read and forecast", Reading, MakingSnapshot, median);
    printOne("Median poll, in all", Reading, StepCount, median);
    printOne("Slowest poll, in all", Reading, StepCount, polls.size() - 1);
}

void measureWatch(std::size_t jobs, std::size_t polls) {
    BusyCluster cluster(jobs);
    TimedWatch watch(cluster.access());
    const PollCost first = watch.poll();
    const TaskCounts& counts = watch.snapshot().totals.tasks;
    fmt::print("{} running and {} waiting jobs on {} nodes\n", counts.running, counts.waiting,
               watch.snapshot().nodes.size());
    printCost("First poll, in all", sumOf(first, Reading, StepCount));
    std::vector<PollCost> later;
    std::string memory;
    while (later.size() < polls) {
        cluster.advance();
        later.push_back(watch.poll());
        if (later.size() % (polls / 5 + 1) == 0 || later.size() == polls) {
            memory += fmt::format("  {:.0f} MB after {}", residentMegabytes(), later.size());
        }
    }
    printLaterPolls(std::move(later));
    watch.measureQuestions();
    fmt::print("Memory by polls, with the stand-in's jobs:{}\n", memory);
}

} // namespace

int main(int argc, char** argv) {
    const QCoreApplication application(argc, argv);
    try {
        measureWatch(argc > 1 ? std::stoul(argv[1]) : 50'000, argc > 2 ? std::max(std::stoul(argv[2]), 1UL) : 60);
    } catch (const std::exception& error) {
        std::fputs(error.what(), stderr);
        return 1;
    }
}
