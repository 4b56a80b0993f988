#include "core/live/slowdown.h"

#include "core/backends/agent/agent_check.h"
#include "core/model/errors.h"
#include "core/model/quantities.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <set>

namespace signalbox {
namespace {

Bytes upToWholeMebibytes(Bytes bytes) {
    return mebibytes(1) * static_cast<std::int64_t>(std::ceil(bytes.value() / mebibytes(1).value()));
}

void requireMemoryLimits(const SlowdownRequest& request) {
    const EndpointCheck check = checkAgentEndpointWithLimits(request.endpoint, request.startFolder);
    if (!check.problems.empty()) {
        throw EnvironmentError(fmt::format("Nothing was run.\n{}", fmt::join(check.problems, "\n")));
    }
    if (!check.limitsMemory) {
        throw EnvironmentError(
            fmt::format("Nothing was run, as the command's memory cannot be limited.\n{}", check.whyNoMemoryLimits));
    }
}

class SlowdownMeasurement {
public:
    explicit SlowdownMeasurement(const SlowdownRequest& request)
        : request_(request), runs_(request.endpoint, request.startFolder),
          timeLimit_(request.timeLimit.value_or(forever)) {}

    Slowdown run() && {
        // The first run is charged for the files that it reads into the cache, and later ones are not.
        const LimitedRun warmUp = runOnce({}, "Warming up");
        if (warmUp.exited.exit != Exit::Succeeded) {
            if (!result_.stopped) {
                warn(fmt::format("With no limit on its memory, the command {}.", outcomeOf(warmUp)));
            }
            return std::move(result_);
        }
        if (!request_.memory && warmUp.peakMemory == Bytes()) {
            throw EnvironmentError(
                "This kernel does not tell how much memory the command used, so that size must be given.");
        }
        std::set<double, std::greater<>> ratios(request_.ratios.begin(), request_.ratios.end());
        ratios.insert(1);
        result_.memory = request_.memory.value_or(Bytes());
        for (const double ratio : ratios) {
            if (!measureAt(ratio)) {
                break;
            }
        }
        return std::move(result_);
    }

private:
    LimitedRun runOnce(Bytes limit, const std::string& doing) {
        LimitedRun run = runs_.run(request_.command, limit, timeLimit_, [&] {
            return result_.stopped = result_.stopped || (request_.progress && !request_.progress(doing));
        });
        for (const std::string& warning : run.warnings) {
            warn(fmt::format("{}: {}", doing, warning));
        }
        return run;
    }

    void warn(std::string text) {
        if (std::ranges::count(result_.warnings, text) == 0) {
            result_.warnings.push_back(std::move(text));
        }
    }

    /// False if it failed or was stopped.
    bool measureAt(double ratio) {
        SlowdownStep step{.ratio = ratio, .limit = Bytes::of(std::ceil(ratio * result_.memory.value()))};
        std::vector<LimitedRun> runs;
        while (runs.size() < request_.repeats && (runs.empty() || runs.back().exited.exit == Exit::Succeeded)) {
            runs.push_back(runOnce(step.limit, fmt::format("At a ratio of {}", ratio)));
            if (result_.stopped) {
                return false;
            }
        }
        step.run = runs.back();
        const auto timeOf = [](const LimitedRun& run) { return run.exited.runTime; };
        std::ranges::sort(runs, {}, timeOf);
        step.shortest = timeOf(runs.front());
        step.longest = timeOf(runs.back());
        if (step.succeeded()) {
            step.run = runs[(runs.size() - 1) / 2];
        }
        if (result_.steps.empty()) {
            const Bytes peak = std::ranges::max(runs, {}, &LimitedRun::peakMemory).peakMemory;
            step.limit = result_.memory = request_.memory.value_or(upToWholeMebibytes(peak));
            constexpr int mostSlowdown = 20;
            timeLimit_ =
                request_.timeLimit.value_or(std::max<Duration>(mostSlowdown * step.longest, std::chrono::seconds(30)));
        }
        return result_.steps.emplace_back(std::move(step)).succeeded();
    }

    const SlowdownRequest& request_;
    LimitedRuns runs_;
    Duration timeLimit_;
    Slowdown result_;
};

std::string poorFitWarning(const SlowdownFit& fit, std::span<const SlowdownPoint> points) {
    std::string text =
        fit.worstError >= fit.swing
            ? fmt::format("The fit is poor: at a ratio of {} it is {:.0f}% from the measured time.", fit.worstRatio,
                          100 * fit.worstError)
            : fmt::format("The fit is poor: between two ratios it strays {:.0f}% from their times.", 100 * fit.swing);
    constexpr std::size_t fewestPoints = 3;
    for (std::size_t count = points.size() - 1; count >= fewestPoints; --count) {
        if (!fitSlowdown(points.first(count)).poor()) {
            return fmt::format("{} The ratios down to {} fit well by themselves, so measure again with those.", text,
                               points[count - 1].ratio);
        }
    }
    return text + " Measure again with more repeats, or with ratios that lie closer together.";
}

void fitAndJudge(Slowdown& slowdown) {
    std::vector<SlowdownPoint> points;
    bool swapped = false;
    for (const SlowdownStep& step : slowdown.steps) {
        if (step.succeeded()) {
            points.push_back({step.ratio, toSeconds(std::max(step.run.exited.runTime, Duration(1)))});
            swapped = swapped || step.run.out > Bytes();
        } else {
            slowdown.warnings.push_back(
                fmt::format("At a ratio of {} ({} local), the command {}. No lower ratio was tried{}.", step.ratio,
                            formatBytes(step.limit), outcomeOf(step.run),
                            points.size() > 1 ? fmt::format(", and min_ratio is {}", points.back().ratio) : ""));
        }
    }
    if (points.size() < 2) {
        return;
    }
    const SlowdownFit& fit = slowdown.fit.emplace(fitSlowdown(points));
    if (fit.poor()) {
        slowdown.warnings.push_back(poorFitWarning(fit, points));
    }
    if (points.size() == 2) {
        slowdown.warnings.emplace_back("A line fits any two ratios, so nothing shows that the curve is one.");
    }
    if (!swapped) {
        slowdown.warnings.emplace_back("Nothing went to swap at any ratio, so these times say nothing of far memory. "
                                       "The command needs less memory than it was given, or uses it for cached files.");
    } else if (const Bytes far = slowdown.steps.front().run.peakFar; far.value() > slowdown.memory.value() / 50) {
        slowdown.warnings.push_back(
            fmt::format("Even at a ratio of 1, {} of the command was in swap: it needs more than {}.", formatBytes(far),
                        formatBytes(slowdown.memory)));
    }
    if (points.front().seconds < 1) {
        slowdown.warnings.emplace_back("The command takes less than a second, so its times may be mostly noise.");
    }
}

} // namespace

Slowdown measureSlowdown(const SlowdownRequest& request) {
    requireMemoryLimits(request);
    Slowdown slowdown = SlowdownMeasurement(request).run();
    fitAndJudge(slowdown);
    return slowdown;
}

std::string outcomeOf(const LimitedRun& run) {
    const Exited& exited = run.exited;
    const std::string message = exited.message.empty() ? "" : fmt::format(" ({})", exited.message);
    switch (exited.exit) {
    case Exit::Succeeded:
        return "succeeded";
    case Exit::TimedOut:
        return "timed out" + message;
    case Exit::OutOfMemory:
        return "ran out of memory";
    default:
        return exited.exitCode ? fmt::format("failed with status {}{}", *exited.exitCode, message)
                               : fmt::format("could not be run{}", message);
    }
}

} // namespace signalbox
