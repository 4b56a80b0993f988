#pragma once

#include "tests/backends/rig.h"
#include "tests/remote/cluster.h"

namespace signalbox::test {

/// Polls ten times as often as a real run.
struct SlurmRig : Rig {
    explicit SlurmRig(Endpoint endpoint, std::vector<FunctionEntry> functions = {})
        : Rig(std::move(endpoint), std::move(functions)) {
        place.heartbeatTimeout = std::chrono::seconds(7);
    }

    bool awaitStarts(std::size_t count) {
        return eventually([&] { return seen<Started>().size() >= count; });
    }

    bool noted(std::string_view text) {
        return std::ranges::any_of(seen<Note>(), [&](const Note& note) { return note.text.contains(text); });
    }

    /// The latest report of the attempt as pending, once its reason holds this text. Empty if it never does.
    AttemptPending awaitPending(AttemptId attempt, std::string_view reason) {
        AttemptPending last;
        const bool found = eventually([&] {
            for (const AttemptPending& pending : seen<AttemptPending>()) {
                last = pending.attempt == attempt ? pending : last;
            }
            return last.attempt == attempt && last.reason.contains(reason);
        });
        return found ? last : AttemptPending();
    }

    /// The same launch, for this much on one node.
    static Launch sized(Launch launch, const Resources& size) {
        launch.allocation = Allocation::on(NodeId(0), size);
        return launch;
    }

    std::vector<std::string> lines(const char* name) const { return linesOf(place.startFolder / name); }
};

/// Puts a script in front of one of Slurm's commands. It finds the real one in $real.
inline void intercept(Endpoint& endpoint, const Scratch& folder, const std::string& command,
                      const std::string& script) {
    std::filesystem::permissions(
        folder.write(command, fmt::format("#!/bin/sh\nreal=/usr/bin/{} here=${{0%/*}}\n{}", command, script)),
        std::filesystem::perms::owner_all);
    endpoint.access.env["PATH"] = folder.path().string() + ":/usr/bin:/bin";
}

} // namespace signalbox::test
