// The inputs of other schedulers' simulators: Muri, Tiresias and CFM.

#include "core/formats/input_limits.h"
#include "core/formats/native/entries.h"
#include "core/formats/native/scenario_file.h"
#include "core/formats/task_collector.h"
#include "core/formats/text/strings.h"
#include "core/formats/traces/readers.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace signalbox::formats {
namespace {

constexpr double secondsPerMillisecond = 1e-3;

/// The columns that Muri's and Tiresias's traces share. `complete` gives a row its duration.
Contents readGpuJobs(const Reading& reading, Table& table, double unitSeconds,
                     const std::function<void(TaskRow&)>& complete) {
    const Column id = table.find("jobid");
    const Column model = table.find("modelname");
    const Column gpus = table.find("numgpu");
    const Column submit = table.find("submittime");
    TaskCollector collector(reading);
    collector.forEachRow(table, [&] {
        TaskRow row{.arrival = required(collector.time(table, submit, unitSeconds), table, submit),
                    .gpus = Gpus::of(required(processorsIn(table, gpus), table, gpus))};
        row.cpus = Cpus::of(row.gpus > Gpus() ? 0 : 1);
        complete(row);
        row.function = collector.function(model ? table.text(model) : "job");
        collector.add(std::move(row), table.text(id), table.line());
    });
    return {.tasks = collector.finish()};
}

} // namespace

Contents readMuri(const Reading& reading) {
    // Muri's simulator makes every iteration this much longer than it was profiled, under all policies.
    constexpr double iterationOverhead = 1.015;
    Table table = reading.input.table("numgpu submittime iterations iterationtime");
    const Column iterations = table.find("iterations");
    const Column iteration = table.find("iterationtime");
    std::vector<Column> stages;
    for (std::size_t i = 0; i < table.headings().size(); ++i) {
        if (keyOf(table.headings()[i]).contains("resourcetime")) {
            table.markNumeric(stages.emplace_back(i));
        }
    }
    std::ranges::stable_sort(stages, {}, [&](Column stage) { return keyOf(table.headings()[stage.index()]); });
    if (!stages.empty() && stages.size() != 3 && stages.size() != 4) {
        throw InputError(fmt::format("the trace has {} of resource_time", counted(stages.size(), "column")),
                         "Give three or four.", table.header());
    }
    return readGpuJobs(reading, table, secondsPerMillisecond, [&](TaskRow& row) {
        const double each =
            required(table.number(iteration), table, iteration) * secondsPerMillisecond * iterationOverhead;
        const double count = required(table.number(iterations), table, iterations);
        if (each * std::max(count, 1.0) > limits::seconds) {
            table.refuse(iterations, "is too large", "Check it and the iteration time.");
        }
        StageProfile profile{.iteration = fromSeconds(each)};
        for (const Column stage : stages) {
            profile.stages.push_back(required(table.duration(stage, secondsPerMillisecond), table, stage));
        }
        if (!stages.empty() && !isValid(profile)) {
            table.refuse(iteration, "or the stage times are 0", "Give the measured times.");
        }
        row.truth.duration = fromSeconds(count * toSeconds(profile.iteration));
        if (!stages.empty()) {
            row.detail = std::make_shared<TaskDetail>(TaskDetail{.stages = std::move(profile)});
        }
    });
}

Contents readTiresias(const Reading& reading) {
    Table table = reading.input.table("numgpu submittime duration");
    const Column running = table.find("duration");
    return readGpuJobs(reading, table, 1,
                       [&](TaskRow& row) { row.truth.duration = required(table.duration(running), table, running); });
}

Contents readCfm(const Reading& reading) {
    Table table = reading.input.table("submittime functionid");
    const Column submit = table.find("submittime");
    const Column function = table.find("functionid");
    const std::vector<std::string> names = workloadNames(reading.options.settings);
    TaskCollector collector(reading, TaskCollector::Origin::Written);
    collector.startAtFirstArrival();
    collector.forEachRow(table, [&] {
        const std::optional<Time> arrival = collector.time(table, submit, secondsPerMillisecond);
        const std::uint32_t number = required(wholeNumberIn(table, function, UINT32_MAX), table, function);
        if (number < 1 || number > names.size()) {
            table.refuse(function, "names no workload",
                         fmt::format("Give 1 to {} ({}), or list others in the setting `workloads`.", names.size(),
                                     fmt::join(names, ", ")));
        }
        collector.add({.function = collector.function(names[number - 1]), .arrival = required(arrival, table, submit)},
                      {}, table.line());
    });
    Contents contents{.tasks = collector.finish()};
    // CFM's own scheduler starts its clock a second before the first arrival.
    for (const TaskId id : contents.tasks->rows().ids()) {
        contents.tasks->row(id).arrival += std::chrono::seconds(1);
    }
    // Its default rack.
    Endpoint rack{.name = "rack", .nodes = 16, .cpusGiven = true, .farMemoryPerNode = mebibytes(1024)};
    rack.perNode.cpus = Cpus::of(16);
    rack.perNode.memory = mebibytes(65536);
    contents.endpoints = {{rack}};
    return contents;
}

} // namespace signalbox::formats
