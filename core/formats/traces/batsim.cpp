#include "core/formats/input_limits.h"
#include "core/formats/recorded_states.h"
#include "core/formats/task_collector.h"
#include "core/formats/text/strings.h"
#include "core/formats/traces/readers.h"
#include "core/model/quantities.h"

#include <fmt/format.h>

namespace signalbox::formats {
namespace {

/// The seconds that each profile of a workload takes.
class BatsimProfiles {
public:
    BatsimProfiles(const Node& profiles, std::string file) : file_(std::move(file)) {
        for (const Node& profile : profiles.items) {
            byName_[profile.key] = &profile;
        }
    }

    /// None for one whose time depends on the platform. Throws RowError at `job` if it is unknown.
    std::optional<double> secondsOf(const std::string& name, const Node& job, std::size_t depth = 0) {
        if (const auto known = seconds_.find(name); known != seconds_.end()) {
            return known->second;
        }
        const auto found = byName_.find(name);
        if (found == byName_.end() || depth > limits::nesting) {
            throw RowError(fmt::format("its profile {} is {}", shown(name),
                                       found == byName_.end() ? "not defined" : "part of itself"),
                           "Correct the profiles.", {file_, job.line});
        }
        const Node& profile = *found->second;
        std::optional<double> seconds = numberIn(profile, "delay", limits::seconds, file_);
        if (!seconds && profile["seq"].isList()) {
            seconds = 0;
            for (const Node& part : profile["seq"].items) {
                const std::optional<double> more = secondsOf(part.text, job, depth + 1);
                seconds = seconds && more ? std::optional(*seconds + *more) : std::nullopt;
            }
            const double repeats =
                numberIn(profile, profile["nb"] ? "nb" : "repeat", limits::seconds, file_).value_or(1);
            seconds = seconds ? std::optional(std::min(*seconds * repeats, limits::seconds)) : seconds;
        }
        return seconds_[name] = seconds ? seconds : numberIn(profile, "runtime", limits::seconds, file_);
    }

private:
    std::string file_;
    std::map<std::string, const Node*> byName_;
    std::map<std::string, std::optional<double>> seconds_;
};

/// Of "0-3 7": 7.
double highestResource(std::string_view list) {
    double highest = -1;
    for (const std::string_view number : split(list, " -,")) {
        highest = std::max(highest, quickNumber(number).value_or(-1));
    }
    return std::min(highest, limits::processors);
}

} // namespace

bool isBatsimWorkload(Input& input, FileKind /*expected*/) {
    const Node& root = input.root();
    return root["jobs"].isList() && (root["profiles"] || root["nb_res"]);
}

Contents readBatsimWorkload(const Reading& reading) {
    const Node& root = reading.input.document();
    const std::string& file = reading.input.name();
    BatsimProfiles profiles(root["profiles"], file);
    TaskCollector collector(reading);
    for (const Node& job : root["jobs"].items) {
        collector.tolerate([&] {
            const std::optional<double> submit = numberIn(job, "subtime", limits::seconds, file);
            const std::optional<double> width = numberIn(job, "res", limits::processors, file);
            if (!submit || !width) {
                return collector.skip(job.line, "it lacks subtime or res");
            }
            std::optional<double> seconds = profiles.secondsOf(job["profile"].text, job);
            if (!seconds) {
                return collector.skip(job.line, "its profile gives flops and bytes rather than a delay; read Batsim's "
                                                "jobs.csv of a run instead");
            }
            const double limit = std::min(job["walltime"].number().value_or(-1), limits::seconds);
            if (limit > 0 && *seconds > limit) {
                seconds = limit;
                collector.note(job.line, "would outlast the walltime, and ended there, as in Batsim");
            }
            TaskRow row = recordedRow(timeAt(*submit), fromSeconds(*seconds));
            row.function = collector.function(job["profile"].text);
            row.user = collector.user(job["user"].text);
            row.cpus = Cpus::of(*width);
            row.timeLimit = limit > 0 ? fromSeconds(limit) : row.timeLimit;
            collector.add(std::move(row), job["id"].text, job.line);
        });
    }
    Contents contents{.tasks = collector.finish()};
    if (const double resources = numberIn(root, "nb_res", limits::processors, file).value_or(0); resources > 0) {
        contents.endpoints = {poolOf(resources)};
    }
    return contents;
}

Contents readBatsimJobs(const Reading& reading) {
    Table table = reading.input.table("submissiontime executiontime");
    const Column id = table.find("hackyjobid jobid");
    const Column profile = table.find("profile");
    const Column submit = table.find("submissiontime");
    const Column start = table.find("startingtime");
    const Column running = table.find("executiontime");
    const Column limit = table.find("requestedtime");
    const Column width = table.find("requestednumberofresources requestednumberofprocessors");
    const Column allocated = table.find("allocatedresources allocatedprocessors");
    const Column state = table.find("finalstate");
    const Column success = table.find("success");
    TaskCollector collector(reading);
    double resources = 0;
    collector.forEachRow(table, [&] {
        const bool withdrawn =
            table.text(running).empty() || table.text(running).starts_with("-1") || table.text(start).starts_with("-1");
        if (withdrawn && !reading.options.wholeLog) {
            return collector.skip(table.line(), "the job never started");
        }
        const Time arrival = required(collector.time(table, submit), table, submit);
        TaskRow row = withdrawn ? withdrawnRow(arrival, std::nullopt)
                                : recordedRow(arrival, required(table.duration(running), table, running));
        row.cpus = Cpus::of(processorsIn(table, width).value_or(1));
        if (!table.text(limit).starts_with('-')) {
            const Duration given = table.duration(limit).value_or(Duration{});
            row.timeLimit = given > Duration{} ? given : row.timeLimit;
        }
        Recording recording = recordingOf(withdrawn ? std::nullopt : collector.time(table, start), row.truth.duration,
                                          stateMeantBy(table.text(state)));
        if (const std::optional<bool> succeeded = parseFlag(table.text(success)); succeeded && !state && !withdrawn) {
            recording.state = *succeeded ? RecordedState::Completed : RecordedState::Failed;
        }
        row.function = collector.function(profile ? table.text(profile) : "job");
        resources = std::max(
            {resources, highestResource(table.text(allocated)) + 1, allocated && !withdrawn ? row.cpus.value() : 0});
        collector.add(std::move(row), table.text(id), table.line(), std::move(recording));
    });
    Contents contents{.tasks = collector.finish()};
    if (resources > 0) { // The platform may have had more than the jobs used.
        contents.endpoints.emplace_back(poolOf(resources)).declared.cpusGiven = false;
    }
    return contents;
}

} // namespace signalbox::formats
