#pragma once

#include "tests/remote/slurm_rig.h"
#include "tests/support/sshd.h"

namespace signalbox::test {

/// An endpoint of the cluster with two berths, whose pilots have two CPUs on each node.
inline Endpoint pilotEndpoint(const Cluster& cluster, PilotSpec pilot = {}) {
    Endpoint endpoint = cluster.endpoint();
    pilot.cpus = pilot.cpus.value_or(Cpus::of(2));
    pilot.max = 2;
    endpoint.access.pilot = pilot;
    return endpoint;
}

inline Endpoint throughLogin(Endpoint endpoint, const Sshd& sshd) {
    endpoint.access.login = "login";
    endpoint.access.sshConfig = sshd.clientConfig();
    endpoint.access.workdir = "~/work";
    return endpoint;
}

/// The test plays the scheduler's part.
struct PilotRig : SlurmRig {
    using SlurmRig::SlurmRig;

    void ask(std::size_t berth = 0) { executor().execute({}, StartPilot{EndpointId(0), BerthId(berth)}); }

    /// The berth's latest report, once the condition holds of it. Throws if it never does.
    PilotChanged awaitPilot(const std::function<bool(const PilotChanged&)>& wanted, std::size_t berth = 0) {
        std::optional<PilotChanged> last;
        const bool found = eventually([&] {
            for (const PilotChanged& change : seen<PilotChanged>()) {
                last = change.berth == BerthId(berth) ? change : last;
            }
            return last && wanted(*last);
        });
        if (!found) {
            throw std::runtime_error(last ? fmt::format("the pilot is {}: {}", nameOf(last->phase), last->message)
                                          : "no pilot was reported");
        }
        return *last;
    }

    PilotChanged awaitPilot(PilotPhase phase, std::size_t berth = 0) {
        return awaitPilot([phase](const PilotChanged& change) { return change.phase == phase; }, berth);
    }

    /// Returns Slurm's id of the running pilot.
    QString startPilot(std::size_t berth = 0) {
        ask(berth);
        return QString::number(awaitPilot(PilotPhase::Running, berth).job.index());
    }

    /// Asks for a pilot that is going to fail, and returns why it did.
    std::string failure() {
        const std::size_t before = endings();
        ask();
        eventually([&] { return endings() > before; });
        const PilotChanged ended = awaitPilot(PilotPhase::Ended);
        return ended.end == PilotEnd::Failed ? ended.message : "";
    }

    std::size_t endings() {
        return static_cast<std::size_t>(
            std::ranges::count(seen<PilotChanged>(), PilotPhase::Ended, &PilotChanged::phase));
    }

    static Launch on(std::size_t node, Launch launch) {
        launch.allocation = Allocation::on(NodeId(node), launch.task.request);
        return launch;
    }

    bool awaitLines(const char* name, std::size_t count) {
        return eventually([&] { return lines(name).size() == count; });
    }
};

inline bool queueEmpties(const Cluster& cluster) {
    return eventually([&] { return cluster.queue("%i").empty(); });
}

} // namespace signalbox::test
