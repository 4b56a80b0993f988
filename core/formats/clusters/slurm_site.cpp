#include "core/formats/clusters/slurm_site.h"

#include "core/formats/clusters/readers.h"
#include "core/formats/native/values.h"
#include "core/formats/text/strings.h"

#include <fmt/format.h>

#include <set>

namespace signalbox::formats {
namespace {

/// Whole nodes are chosen by their memory even where it is not shared out.
bool schedulesMemory(const SlurmSite& site) {
    return !site.options.contains("selecttypeparameters") || site.optionHas("selecttype", "select/linear") ||
           lower(site.option("selecttypeparameters")).contains("memory");
}

/// Leaves out nodes that do not exist yet or are in no partition, and says so in the notes.
std::vector<Machine> usableMachines(std::vector<SlurmNode> nodes, const Location& file, LoadNotes& notes) {
    const auto warn = [&](std::size_t count, std::string_view text) {
        if (count > 0) {
            notes.warn(file, fmt::format("{} {}.", counted(count, "node"), text));
        }
    };
    const bool partitioned =
        std::ranges::any_of(nodes, [](const SlurmNode& node) { return !node.machine.partitions.empty(); });
    std::vector<Machine> machines;
    std::size_t unusable = 0;
    std::size_t down = 0;
    for (SlurmNode& node : nodes) {
        node.computeResources();
        if (node.isFuture() || (partitioned && node.machine.partitions.empty())) {
            ++unusable;
            ++notes.skipped;
            notes.problems.push_back({{file.file, node.machine.line},
                                      fmt::format("the node {} is {}", shown(node.machine.name),
                                                  node.isFuture() ? "in the state FUTURE" : "in no partition")});
            continue;
        }
        down += node.isDown() ? 1 : 0;
        machines.push_back(std::move(node.machine));
    }
    warn(unusable, "in no partition or in the state FUTURE got no endpoint");
    warn(down, "down or drained at the time counted as working");
    return machines;
}

} // namespace

std::string_view SlurmSite::option(std::string_view name) const {
    const auto found = options.find(name);
    return found == options.end() ? std::string_view() : found->second.value;
}

bool SlurmSite::optionHas(std::string_view name, std::string_view word) const {
    return std::ranges::count(split(option(name), ","), word, lower) > 0;
}

bool enforcesLimits(const SlurmSite& site) {
    constexpr std::string_view option = "accountingstorageenforce";
    return !site.options.contains(option) || std::ranges::any_of(split("limits safe all 2", " "), [&](auto word) {
        return site.optionHas(option, word);
    });
}

std::string calculationOffset(const SlurmSite& site, ExportClock clock) {
    const std::optional<Time> boot = clock.timeOf(site.option("boot_time"));
    const Duration period = slurmTime(site.option("prioritycalcperiod")).value_or(Duration{});
    return boot && period > Duration{} ? timeText((boot->time_since_epoch() % period + period) % period) : "";
}

SlurmSite siteIn(Input& input, LoadNotes& notes) {
    return locateErrors(input.source().at(), [&] {
        if (isScontrol(input, FileKind::Endpoints)) {
            return siteShownByScontrol(input.source());
        }
        return isSinfo(input, FileKind::Endpoints) ? siteInSinfo(input, notes) : siteInConf(input.source(), notes);
    });
}

Contents contentsOf(SlurmSite site, const Location& file, LoadNotes& notes) {
    Contents contents;
    joinPartitions(site, notes);
    addSettings(site, contents);
    addPartitionRules(site, contents.rules);
    if (site.nodes.empty()) {
        return contents;
    }
    std::set<std::string> gpuModels;
    for (const SlurmNode& node : site.nodes) {
        gpuModels.insert(node.gpuModels());
    }
    gpuModels.erase("");
    if (gpuModels.size() > 1) {
        contents.rules.unmodelled.emplace_back("The model of GPU that a job asks for");
    }
    std::vector<Machine> machines = usableMachines(std::move(site.nodes), file, notes);
    if (!schedulesMemory(site)) {
        std::ranges::for_each(machines, [](Machine& machine) { machine.resources.memory = Bytes::unlimited(); });
    }
    contents.endpoints = locateErrors(file, [&] { return endpointsOf(std::move(machines), backendNamed("slurm")); });
    return contents;
}

Contents contentsOfFile(SlurmSite site, const Reading& reading) {
    if (site.nodes.empty()) {
        throw InputError("the file describes no node that jobs can use", "Check that it is whole, and the right file.");
    }
    return contentsOf(std::move(site), reading.input.source().at(), reading.notes);
}

} // namespace signalbox::formats
