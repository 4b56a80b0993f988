#include "core/backends/trainer/gang_members.h"

#include <fmt/format.h>

#include <set>

namespace signalbox {
namespace {

std::map<std::string, std::string> sharedVariables(const Launch& launch, const Function& function, bool probe) {
    std::map<std::string, std::string> env{{"SIGNALBOX_RESUME", launch.resume ? "1" : "0"},
                                           {"SIGNALBOX_PROBE", probe ? "1" : "0"}};
    if (const std::optional<double> epochs = launch.task.details().epochs) {
        env["SIGNALBOX_EPOCHS"] = fmt::format("{}", *epochs);
    }
    if (const std::optional<TrainingProfile>& profile = function.training) {
        env["SIGNALBOX_MODE"] = profile->mode == TrainingMode::Sync ? "sync" : "async";
        env["SIGNALBOX_STEPS_PER_EPOCH"] = fmt::format("{}", profile->stepsPerEpoch);
        env["SIGNALBOX_CONVERGE"] = fmt::format("{}", profile->converge);
    }
    return env;
}

std::size_t machinesOf(const Allocation& allocation, const Catalog& catalog) {
    std::set<NodeId> machines;
    for (const Share& share : allocation.shares) {
        const bool here = catalog[catalog.endpointOf(share.node)].access.kind().reach == Reach::ThisComputer;
        machines.insert(here ? NodeId() : share.node);
    }
    return machines.size();
}

} // namespace

bool hasTrainerProfile(const Task& task, const Catalog& catalog) {
    const Function& function = catalog[task.function];
    return function.training || stagesOf(task, function) != nullptr;
}

bool isTrainer(const Launch& launch, const Catalog& catalog) {
    const bool candidate = launch.mayTrain && !commandOf(launch.task, catalog[launch.task.function]).empty();
    return (candidate || hasTrainerProfile(launch.task, catalog)) && !launch.allocation.shares.empty() &&
           std::ranges::all_of(launch.allocation.shares, [&](const Share& share) {
               return catalog[catalog.endpointOf(share.node)].access.kind().agents;
           });
}

std::vector<GangMember> gangMembers(LiveExecutor& executor, const Launch& launch, bool probe) {
    const Catalog& catalog = executor.catalog();
    const Function& function = catalog[launch.task.function];
    const bool counted = function.training && launch.allocation.workers() > 0;
    std::vector<GangMember> members;
    std::map<std::string, std::string> shared = sharedVariables(launch, function, probe);
    shared["SIGNALBOX_MACHINES"] = std::to_string(machinesOf(launch.allocation, catalog));
    for (const bool server : {true, false}) {
        int rank = 0;
        for (std::size_t index = 0; index < launch.allocation.shares.size(); ++index) {
            const Share& share = launch.allocation.shares[index];
            Launch there = launch;
            there.endpoint = catalog.endpointOf(share.node);
            if (counted) {
                there.allocation.shares[index].held = server ? function.training->server : function.training->worker;
            }
            const int count = counted ? (server ? share.servers : share.workers) : (server ? 0 : 1);
            for (int made = 0; made < count; ++made) {
                GangMember& member = members.emplace_back(executor.makeJob(there), there.endpoint, server, rank++);
                member.job.id.part = static_cast<std::uint32_t>(members.size());
                member.job.share = index;
            }
        }
        shared[server ? "SIGNALBOX_SERVERS" : "SIGNALBOX_WORKERS"] = std::to_string(rank);
    }
    // Only the shell knows the working folder in full.
    const std::string checkpoint =
        fmt::format("export SIGNALBOX_CHECKPOINT=\"$PWD\"/.signalbox-checkpoint-{}-{}{}\n", executor.place().token,
                    launch.task.id.index() + 1, probe ? "-probe" : "");
    for (GangMember& member : members) {
        member.job.channel = true;
        member.job.script.insert(0, checkpoint);
        member.job.program.clear();
        member.job.env.insert(shared.begin(), shared.end());
        member.job.env["SIGNALBOX_ROLE"] = member.role();
        member.job.env["SIGNALBOX_RANK"] = std::to_string(member.rank);
    }
    return members;
}

} // namespace signalbox
