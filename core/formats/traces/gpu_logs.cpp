// The public logs of three GPU clusters: Alibaba's of 2023, Microsoft's Philly and SenseTime's Helios.

#include "core/formats/input_limits.h"
#include "core/formats/task_collector.h"
#include "core/formats/text/strings.h"
#include "core/formats/traces/readers.h"

namespace signalbox::formats {
namespace {

/// The attempts of one of Philly's jobs, as one stretch of work.
struct PhillyAttempts {
    Time start = never;
    Duration length{};
    std::size_t timed = 0;
    std::size_t gpus = 0;
    std::string host;

    explicit PhillyAttempts(const Node& attempts) {
        for (const Node& attempt : attempts.items) {
            const std::optional<Duration> began = parseDate(attempt["start_time"].text);
            const std::optional<Duration> ended = parseDate(attempt["end_time"].text);
            if (!began || !ended || *ended < *began) {
                continue;
            }
            std::size_t held = 0;
            for (const Node& server : attempt["detail"].items) {
                held += server["gpus"].items.size();
                host = host.empty() ? server["ip"].text : host;
            }
            start = std::min(start, Time(*began));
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
    const Column created = table.find("creationtime");
    const Column deleted = table.find("deletiontime");
    const Column scheduled = table.find("scheduledtime creationtime");
    TaskCollector collector(reading);
    collector.forEachRow(table, [&] {
        const std::optional<Time> start = collector.time(table, scheduled);
        if (!start) {
            return collector.skip(table.line(), "the pod was never scheduled");
        }
        const Time end = required(collector.time(table, deleted), table, deleted);
        if (end < *start) {
            table.refuse(deleted, "is before the start", "Correct it.");
        }
        TaskRow row =
            recordedRow(std::min(required(collector.time(table, created), table, created), *start), end - *start);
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
        collector.add(std::move(row), table.text(name), table.line(), {*start, end});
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
        const std::optional<Duration> submitted = parseDate(job["submitted_time"].text);
        const PhillyAttempts attempts(job["attempts"]);
        if (!submitted || attempts.timed == 0) {
            collector.skip(job.line, submitted ? "it has no attempt with a start and an end" : "it has no submit time");
            continue;
        }
        if (attempts.timed > 1) {
            collector.note(job.line, "had several attempts, whose times were added up");
        }
        TaskRow row = recordedRow(std::min(Time(*submitted), attempts.start), attempts.length);
        row.function = collector.function(job["vc"] ? job["vc"].text : "job");
        row.user = collector.user(job["user"].text);
        row.cpus = Cpus::of(attempts.gpus > 0 ? 0 : 1);
        row.gpus = Gpus::of(static_cast<double>(attempts.gpus));
        collector.add(std::move(row), job["jobid"].text, job.line,
                      {attempts.start, attempts.start + attempts.length, attempts.host});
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
    const Column running = table.find("duration durations");
    // A published slice has other headings, counts microseconds, and copies each duration into its time limit.
    const double unit = table.find("numchips") ? 1e-6 : 1;
    TaskCollector collector(reading);
    collector.forEachRow(table, [&] {
        const Time submitted = required(collector.time(table, submit, unit), table, submit);
        const std::optional<Time> began = collector.time(table, start, unit);
        const Duration duration = required(table.duration(running), table, running);
        TaskRow row = recordedRow(std::min(submitted, began.value_or(never)), duration);
        row.gpus = Gpus::of(processorsIn(table, gpus).value_or(0));
        row.cpus = Cpus::of(processorsIn(table, cpus).value_or(row.gpus > Gpus() ? 0 : 1));
        row.nodes = wholeNumberIn(table, nodes, limits::nodes).value_or(0);
        row.function = collector.function(cluster ? table.text(cluster) : "job");
        row.user = collector.user(table.text(user));
        collector.add(std::move(row), table.text(id), table.line(),
                      began ? Recording{*began, *began + duration} : Recording());
    });
    return {.tasks = collector.finish()};
}

} // namespace signalbox::formats
