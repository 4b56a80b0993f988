#include "core/backends/pilot/pilot_check.h"

#include "core/backends/slurm/sbatch_args.h"
#include "core/backends/slurm/survey.h"
#include "core/backends/slurm/test_jobs.h"
#include "core/model/quantities.h"
#include "core/model/run_inputs.h"

#include <fmt/format.h>

namespace signalbox {
namespace {

/// What the tasks that may run on the endpoint ask for.
struct PilotWork {
    Resources total;
    double memoryPerCpu = 0; ///< The most of any task, in bytes.
    double gpusPerCpu = 0;
    Duration longestLimit{}; ///< Of those that a job of the partition can last for.
    bool elastic = false;    ///< The strategy may give a task more than it asks for.
    TaskId particular;       ///< One that asks for other nodes or GPUs than the endpoint's.
};

PilotWork pilotWorkOf(const RunInputs& work, const Endpoint& endpoint, Duration longestJob) {
    const Catalog& catalog = work.catalog();
    const slurm::Request usual = slurm::requestOf({}, {}, endpoint);
    PilotWork demand;
    for (TaskId id(0); id.index() < work.taskCount(); id = TaskId(id.index() + 1)) {
        const Task task = work.task(id);
        if (!slurm::takesPartitionOf(endpoint, task, catalog)) {
            continue;
        }
        const Function& function = catalog[task.function];
        const slurm::Request request = slurm::requestOf(task, function, endpoint);
        const double cpus = std::max(task.request.cpus, Cpus(1)).value();
        demand.total += task.request;
        demand.memoryPerCpu = std::max(demand.memoryPerCpu, task.request.memory.value() / cpus);
        demand.gpusPerCpu = std::max(demand.gpusPerCpu, task.request.gpus.value() / cpus);
        if (request.timeLimit < forever && request.timeLimit <= longestJob) {
            demand.longestLimit = std::max(demand.longestLimit, request.timeLimit);
        }
        demand.elastic = demand.elastic || function.training;
        if (request.constraint != usual.constraint || request.gpuType != usual.gpuType) {
            demand.particular = id;
        }
    }
    return demand;
}

/// `sbatch_args` win over the options that are made from `pilot`, so the pilot is what they say.
void adoptSbatchArgs(EndpointCheck& check) {
    Endpoint& endpoint = check.discovered;
    PilotSpec& pilot = *endpoint.access.pilot;
    const std::vector<std::string>& arguments = endpoint.access.fieldWords("sbatch_args");
    for (const auto& [name, letter] :
         {std::pair("nodes", 'N'), {"ntasks", 'n'}, {"ntasks-per-node", '\0'}, {"cpus-per-task", 'c'}}) {
        if (slurm::optionIn(arguments, name, letter)) {
            check.problems.push_back(fmt::format(
                "`sbatch_args` have --{}, but a pilot's size is given by `nodes` and `cpus` in `pilot`.", name));
        }
    }
    if (const std::optional<Duration> time = slurm::timeIn(slurm::optionIn(arguments, "time", 't').value_or(""))) {
        pilot.time = time;
    }
    if (const std::optional<slurm::GpuOption> gpus = slurm::gpuOptionIn(arguments)) {
        endpoint.perNode.gpus = Gpus::of(std::floor(gpus->perNode ? gpus->count : gpus->count / pilot.nodes));
    }
}

/// Settles the CPUs of a pilot's node, and how many pilots there can be.
void sizePilotCpus(const slurm::Survey& found, const std::optional<PilotWork>& demand, Endpoint& endpoint) {
    PilotSpec& pilot = *endpoint.access.pilot;
    if (!pilot.cpus && !endpoint.cpusGiven) {
        const Cpus whole = found.commonest.cpus;
        pilot.cpus = demand && !demand->elastic && demand->total.cpus < whole
                         ? Cpus::of(std::max(1.0, std::ceil(demand->total.cpus.value())))
                         : whole;
    }
    endpoint = withBerths(std::move(endpoint));
    endpoint.access.pilot->cpus = endpoint.perNode.cpus;
    endpoint.cpusGiven = true;
}

/// What is not declared is the node's in proportion to the CPUs, or more if the tasks need more for those CPUs.
void sizePilotRest(const slurm::Survey& found, const std::optional<PilotWork>& demand, Endpoint& endpoint) {
    const Resources& node = found.commonest;
    Resources& each = endpoint.perNode;
    const double share = std::min(each.cpus.value() / node.cpus.value(), 1.0);
    const auto needed = [&](Resource resource, double perCpu) {
        return std::min({demand->total[resource], perCpu * each.cpus.value(), node[resource]});
    };
    if (each.gpus == Gpus()) {
        // Against rounding errors, which would ask for a GPU more.
        const auto whole = [](double gpus) { return std::ceil(Gpus::of(gpus).value()); };
        each.gpus = Gpus::of(demand && !demand->elastic ? whole(needed(Resource::Gpu, demand->gpusPerCpu))
                                                        : whole(node.gpus.value() * share));
    }
    if (const std::optional<Bytes> given =
            slurm::memoryGiven(endpoint.access.fieldWords("sbatch_args"), each.cpus.value(), each.gpus.value())) {
        each.memory = *given;
    } else if (each.memory.isUnlimited() && node.memory > Bytes()) {
        const Bytes least = Bytes::of(demand ? needed(Resource::Memory, demand->memoryPerCpu) : 0);
        each.memory = mebibytes(std::max(std::floor(toMebibytes(node.memory) * share), std::ceil(toMebibytes(least))));
    }
}

void sizePilotTime(const slurm::Survey& found, const std::optional<PilotWork>& demand, EndpointCheck& check) {
    // For the agent to start, and for a task to be given to it.
    constexpr Duration startingTime = std::chrono::minutes(2);
    Access& access = check.discovered.access;
    std::optional<Duration>& time = access.pilot->time;
    if (!time) {
        const Duration usualLimit = access.timeLimit < forever ? access.timeLimit : Duration{};
        const Duration longest = demand ? demand->longestLimit : usualLimit;
        time = std::min(std::max(PilotSpec::usualTime, longest + startingTime), found.longestJob);
    } else if (*time > found.longestJob) {
        check.problems.push_back(fmt::format("The partition allows jobs of {} at most. Shorten `time` in `pilot`.",
                                             formatDuration(found.longestJob)));
    }
    if (*time < forever) {
        time = std::chrono::ceil<std::chrono::minutes>(*time);
    }
}

std::string describePilot(const Endpoint& endpoint) {
    const PilotSpec& pilot = *endpoint.access.pilot;
    const Resources& each = endpoint.perNode;
    return fmt::format("{}{} CPUs{}{} for {}", pilot.nodes > 1 ? fmt::format("{} nodes of ", pilot.nodes) : "",
                       each.cpus.value(), each.memory.isUnlimited() ? "" : ", " + formatBytes(each.memory),
                       each.gpus > Gpus() ? fmt::format(", {} GPUs", each.gpus.value()) : "",
                       formatDuration(pilot.timeOrUsual()));
}

/// Asks for no more pilots than the partition could run together.
void limitPilotsToPartition(const slurm::Survey& found, Endpoint& endpoint) {
    PilotSpec& pilot = *endpoint.access.pilot;
    const double perNode = std::max(1.0, std::floor(found.largest.cpus.value() / endpoint.perNode.cpus.value()));
    pilot.max = static_cast<std::uint32_t>(std::clamp<double>(perNode * found.nodes / pilot.nodes, 1, pilot.max));
    endpoint.nodes = pilot.max * pilot.nodes;
}

void tryPilot(const slurm::Survey& found, bool memoryOpen, EndpointCheck& check) {
    Endpoint& endpoint = check.discovered;
    slurm::TestAnswer answer = slurm::testJob(endpoint, pilotOptions(endpoint, found.partitions));
    // A site may keep some of each node's memory for itself, or limit a job's, and sinfo shows neither.
    constexpr std::array smallerShares{0.9, 0.75, 0.5};
    for (Endpoint smaller = endpoint; const double share : smallerShares) {
        if (answer.final() && memoryOpen && !endpoint.perNode.memory.isUnlimited()) {
            smaller.perNode.memory = mebibytes(std::floor(toMebibytes(endpoint.perNode.memory) * share));
            if (slurm::TestAnswer other = slurm::testJob(smaller, pilotOptions(smaller, found.partitions));
                other.accepted) {
                answer = std::move(other);
                endpoint = smaller;
            }
        }
    }
    if (answer.final()) {
        check.problems.push_back(fmt::format("Slurm would refuse a pilot of {} ({}). Check `pilot`, `memory`, `gpus`, "
                                             "`account`, `qos` and `sbatch_args`.",
                                             describePilot(endpoint), answer.complaint));
    } else if (!answer.accepted) {
        slurm::warnOfWait(answer, check);
    }
}

} // namespace

std::string pilotOptions(const Endpoint& endpoint, const slurm::Partitions& partitions) {
    const PilotSpec& pilot = *endpoint.access.pilot;
    slurm::Request request = slurm::requestOf({}, {}, endpoint);
    request.nodes = pilot.nodes;
    request.each = endpoint.perNode;
    request.each.memory = request.each.memory.isUnlimited() ? Bytes() : request.each.memory;
    request.timeLimit = pilot.timeOrUsual();
    request.partition = slurm::partitionFor({}, endpoint, partitions);
    return slurm::sbatchOptions(request, endpoint);
}

EndpointCheck checkPilotEndpoint(const Endpoint& endpoint, const std::filesystem::path& startFolder,
                                 const RunInputs* work) {
    EndpointCheck check{.discovered = endpoint};
    const std::optional<slurm::Survey> found = slurm::survey(startFolder, check);
    if (!found) {
        return check;
    }
    std::optional<PilotWork> demand;
    if (work != nullptr) {
        demand = pilotWorkOf(*work, check.discovered, found->longestJob);
    }
    adoptSbatchArgs(check);
    sizePilotCpus(*found, demand, check.discovered);
    sizePilotRest(*found, demand, check.discovered);
    sizePilotTime(*found, demand, check);
    limitPilotsToPartition(*found, check.discovered);
    if (check.discovered.perNode.cpus > found->largest.cpus) {
        check.problems.push_back(
            fmt::format("A pilot asks for {} CPUs on a node, and the largest has {}. Lower `cpus`.",
                        check.discovered.perNode.cpus.value(), found->largest.cpus.value()));
    }
    if (check.problems.empty()) {
        tryPilot(*found, endpoint.perNode.memory.isUnlimited(), check);
    }
    if (demand && demand->particular) {
        check.warnings.push_back(fmt::format("Task '{}' has its own constraint or gpu_type, but a pilot has the "
                                             "endpoint's. Give each kind of node an endpoint, or leave out `pilot`.",
                                             work->taskName(demand->particular)));
    }
    check.summary +=
        fmt::format("; up to {} pilots of {}", check.discovered.access.pilot->max, describePilot(check.discovered));
    return check;
}

} // namespace signalbox
