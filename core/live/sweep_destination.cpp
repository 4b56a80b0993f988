#include "core/formats/input_limits.h"
#include "core/formats/overrides.h"
#include "core/formats/text/hostlist.h"
#include "core/formats/text/strings.h"
#include "core/live/sweep.h"
#include "core/model/errors.h"

namespace signalbox {
namespace {

/// Each host is an endpoint of its own, so that it has its own size and health, and results name it.
EndpointEntry endpointOfHost(std::string_view host) {
    EndpointEntry entry;
    if (const std::size_t slash = host.find('/'); formats::allDigits(host.substr(0, slash)) && slash < host.size()) {
        setField(entry, "cpus", host.substr(0, slash));
        host.remove_prefix(slash + 1);
    }
    if (host.empty()) {
        throw InputError("a host has no name", "Write HOST, or CPUS/HOST.");
    }
    entry.declared.name = host == ":" ? "local" : host;
    if (host != ":") {
        setField(entry, "backend", "ssh");
        setField(entry, "hosts", host);
    }
    return entry;
}

EndpointEntry pilotEndpoint(const Destination& destination) {
    EndpointEntry entry{{.name = "slurm"}};
    setField(entry, "backend", "slurm");
    setField(entry, "partitions", destination.slurm.value_or(""));
    setField(entry, "login", destination.login);
    entry.declared.access.pilot.emplace();
    return entry;
}

} // namespace

std::vector<EndpointEntry> endpointsAt(const Destination& destination) {
    constexpr std::size_t mostHosts = 10'000;
    std::vector<EndpointEntry> endpoints;
    for (const std::string& list : destination.ssh) {
        const std::vector<std::string> hosts = formats::expandHostlist(list, mostHosts - endpoints.size());
        if (hosts.empty()) {
            throw InputError("a list of hosts is empty", "Name one, or ':' for this computer.");
        }
        for (const std::string& host : hosts) {
            EndpointEntry entry = endpointOfHost(host);
            const auto isIt = [&](const EndpointEntry& other) { return other.declared.name == entry.declared.name; };
            if (std::ranges::none_of(endpoints, isIt)) {
                endpoints.push_back(std::move(entry));
            }
        }
    }
    if (destination.slurm || !destination.login.empty()) {
        endpoints.push_back(pilotEndpoint(destination));
    }
    if (endpoints.empty()) {
        endpoints.push_back(endpointOfHost(":"));
    }
    return endpoints;
}

void limitJobs(Endpoint& endpoint, std::size_t jobs, const Resources& request) {
    const Cpus cpus = Cpus::atMost(std::min(request.cpus.value() * static_cast<double>(jobs), limits::processors));
    if (endpoint.access.pilot) {
        endpoint.access.pilot->totalCpus = cpus;
    } else if (endpoint.access.kind().batchSystem) {
        endpoint.access.maxSubmitted = static_cast<std::uint32_t>(std::min(jobs, limits::tasks));
    } else {
        endpoint.perNode.cpus = cpus;
        endpoint.cpusGiven = true;
    }
}

} // namespace signalbox
