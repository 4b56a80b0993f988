// The public logs of three GPU clusters: Alibaba's of 2023, Microsoft's Philly and SenseTime's Helios.

#include "core/formats/input_limits.h"
#include "core/formats/recorded_states.h"
#include "core/formats/task_collector.h"
#include "core/formats/text/strings.h"
#include "core/formats/traces/readers.h"

namespace signalbox::formats {
namespace {

/// The attempts of one of Philly's jobs, as one stretch of work.
struct PhillyAttempts {
    std::optional<Time> submitted;
    Time start = never;
    Duration length{};
    std::size_t timed = 0;
    std::size_t gpus = 0;
    std::string host; ///< Those of the first attempt.

    PhillyAttempts(const Node& job, TaskCollector& collector) {
        for (const Node& attempt : job["attempts"].items) {
            JobTimes times{.submit = collector.date(job["submitted_time"].text),
                           .start = collector.date(attempt["start_time"].text),
                           .end = collector.date(attempt["end_time"].text)};
            collector.settle(times, job.line);
            const std::optional<Time>& began = times.start;
            const std::optional<Time>& ended = times.end;
            if (!began || !ended || *ended < *began) {
                continue;
            }
            submitted = timed == 0 ? times.submit : submitted;
            std::size_t held = 0;
            for (const Node& server : attempt["detail"].items) {
                held += server["gpus"].items.size();
                if (timed == 0) {
                    host.append(host.empty() ? "" : ",").append(server["ip"].text);
                }
            }
            start = std::min(start, *began);
            length = std::min(length + (*ended - *began), fromSeconds(limits::seconds));
            gpus = std::max(gpus, held);
            ++timed;
        }
    }
};

} // namespace

Contents readAlibabaPods(const Reading& reading) {
    constexpr double milli = 1e-3;
    Table table = reading.input.table("cpumilli creationtime deletiontime");
    const Column name = table.find("name");
    const Column cpus = table.find("cpumilli");
    const Column memory = table.find("memorymib");
    const Column gpus = table.find("numgpu");
    const Column share = table.find("gpumilli");
    const Column models = table.find("gpuspec");
    const Column service = table.find("qos");
    const Column phase = table.find("podphase");
    const Column created = table.find("creationtime");
    const Column deleted = table.find("deletiontime");
    const Column scheduled = table.find("scheduledtime creationtime");
    TaskCollector collector(reading);
    collector.forEachRow(table, [&] {
        const std::optional<Time> start = collector.time(table, scheduled);
        if (!start && !reading.options.wholeLog) {
            return collector.skip(table.line(), "the pod was never scheduled");
        }
        const std::optional<Time> end = collector.time(table, deleted);
        if (start && required(end, table, deleted) < *start) {
            table.refuse(deleted, "is before the start", "Correct it.");
        }
        const Time arrival = required(collector.time(table, created), table, created);
        TaskRow row = start ? recordedRow(std::min(arrival, *start), *end - *start) : withdrawnRow(arrival, end);
        row.cpus = Cpus::of(processorsIn(table, cpus, milli).value_or(0));
        row.memory = table.bytes(memory, mebibytes(1)).value_or(Bytes());
        // The share applies to a pod of one GPU.
        const double whole = processorsIn(table, gpus).value_or(0);
        const double part = processorsIn(table, share, milli).value_or(1);
        row.gpus = Gpus::of(whole == 1 && part > 0 ? std::min(part, 1.0) : whole);
        row.function = collector.function(service ? table.text(service) : "pod");
        if (!table.text(models).empty() && table.text(models) != "nan") {
            collector.note(table.line(), "asked for certain GPU models, which was ignored");
        }
        collector.add(
            std::move(row), table.text(name), table.line(),
            {.start = start.value_or(never), .finish = end.value_or(never), .state = stateMeantBy(table.text(phase))});
    });
    return {.tasks = collector.finish()};
}

bool isPhilly(Input& input, FileKind /*expected*/) {
    const Node& root = input.root();
    return root.isList() && !root.items.empty() && root.items.front()["attempts"].isList();
}

Contents readPhilly(const Reading& reading) {
    TaskCollector collector(reading);
    collector.startAtFirstArrival();
    for (const Node& job : reading.input.document().items) {
        const PhillyAttempts attempts(job, collector);
        const std::optional<Time> submitted =
            attempts.submitted ? attempts.submitted : collector.date(job["submitted_time"].text);
        const bool withdrawn = reading.options.wholeLog && job["attempts"].items.empty();
        if (!submitted || (attempts.timed == 0 && !withdrawn)) {
            collector.skip(job.line, submitted ? "it has no attempt with a start and an end" : "it has no submit time");
            continue;
        }
        if (attempts.timed > 1) {
            collector.note(job.line, "had several attempts, whose times were added up");
        }
        TaskRow row = withdrawn ? withdrawnRow(*submitted, std::nullopt)
                                : recordedRow(std::min(*submitted, attempts.start), attempts.length);
        row.function = collector.function(job["vc"] ? job["vc"].text : "job");
        row.user = collector.user(job["user"].text);
        row.cpus = Cpus::of(attempts.gpus > 0 ? 0 : 1);
        row.gpus = Gpus::of(static_cast<double>(attempts.gpus));
        collector.add(
            std::move(row), job["jobid"].text, job.line,
            {attempts.start, after(attempts.start, attempts.length), attempts.host, stateMeantBy(job["status"].text)});
    }
    return {.tasks = collector.finish()};
}

Contents readHelios(const Reading& reading) {
    Table table = reading.input.table("submittime");
    const Column id = table.find("jobid");
    const Column user = table.find("user");
    const Column cluster = table.find("vc tenant");
    const Column gpus = table.find("gpunum numchips");
    const Column cpus = table.find("cpunum");
    const Column nodes = table.find("nodenum numnodes");
    const Column submit = table.find("submittime");
    const Column start = table.find("starttime");
    const Column end = table.find("endtime");
    const Column state = table.find("state finalstatus");
    const Column running = table.find("duration durations");
    // A published slice has other headings, counts microseconds, and copies each duration into its time limit.
    const double unit = table.find("numchips") ? 1e-6 : 1;
    TaskCollector collector(reading);
    collector.forEachRow(table, [&] {
        JobTimes times{.submit = required(collector.time(table, submit, unit), table, submit),
                       .start = collector.time(table, start, unit),
                       .end = collector.date(table.text(end)),
                       .elapsed = table.duration(running)};
        collector.settle(times, table.line());
        const bool withdrawn = reading.options.wholeLog && start && !times.start && times.elapsed <= Duration{};
        TaskRow row = withdrawn ? withdrawnRow(*times.submit, times.end)
                                : recordedRow(std::min(*times.submit, times.start.value_or(never)),
                                              required(times.elapsed, table, running));
        Recording recording = recordingOf(times.start, row.truth.duration, stateMeantBy(table.text(state)));
        recording.finish = withdrawn ? times.end.value_or(never) : recording.finish;
        row.gpus = Gpus::of(processorsIn(table, gpus).value_or(0));
        row.cpus = Cpus::of(processorsIn(table, cpus).value_or(row.gpus > Gpus() ? 0 : 1));
        row.nodes = wholeNumberIn(table, nodes, limits::nodes).value_or(0);
        row.function = collector.function(cluster ? table.text(cluster) : "job");
        row.user = collector.user(table.text(user));
        collector.add(std::move(row), table.text(id), table.line(), std::move(recording));
    });
    return {.tasks = collector.finish()};
}

} // namespace signalbox::formats
