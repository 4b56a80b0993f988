#pragma once

// Which processes a training attempt has, and what each is told at its start. docs/trainers.md is the contract.

#include "core/backends/live_executor.h"

namespace signalbox {

struct GangMember {
    Job job;
    EndpointId endpoint;
    bool server = false;
    int rank = 0; ///< Among those of its role, from 0.

    [[nodiscard]] const char* role() const { return server ? "server" : "worker"; }
};

/// True if the task has a training or stage profile.
bool hasTrainerProfile(const Task& task, const Catalog& catalog);

/// True for a task with a profile, or a command that Launch::mayTrain, on nodes that all have agents: only an agent can
/// give a process its channel to the console.
bool isTrainer(const Launch& launch, const Catalog& catalog);

/// Servers first, then workers; an allocation that counts no workers has one on each node. The same launch always gives
/// the same parts, which a later console relies on. Throws InputError if the task has nothing to run.
std::vector<GangMember> gangMembers(LiveExecutor& executor, const Launch& launch, bool probe);

} // namespace signalbox
