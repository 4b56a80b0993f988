#include "core/backends/slurm/slurm_backend.h"
#include "core/backends/slurm/survey.h"
#include "core/backends/slurm/test_jobs.h"
#include "core/model/quantities.h"

#include <fmt/format.h>

namespace signalbox {
namespace {

void sizeSlurmEndpoint(const slurm::Survey& found, EndpointCheck& check) {
    const Resources& node = found.commonest;
    const Resources& largest = found.largest;
    Endpoint& endpoint = check.discovered;
    Resources& each = endpoint.perNode;
    if (!endpoint.cpusGiven) {
        endpoint.nodes = endpoint.nodes > 1 ? endpoint.nodes : found.nodes;
        each.cpus = node.cpus;
        each.gpus = each.gpus > Gpus() ? each.gpus : node.gpus;
    }
    if (each.memory.isUnlimited() && node.memory > Bytes()) {
        each.memory = node.memory;
    }
    // Jobs are submitted ahead only where that cannot take more of the cluster than was declared.
    const Resources all{node.cpus, node.memory, each.gpus > Gpus() ? node.gpus : Gpus()};
    endpoint.cpusGiven =
        !(each * endpoint.nodes).covers(all * found.nodes) || (endpoint.nodes > 1 && each.cpus != node.cpus);
    if (each.cpus > largest.cpus || each.gpus > largest.gpus ||
        (!each.memory.isUnlimited() && each.memory > largest.memory)) {
        check.warnings.push_back(fmt::format("The endpoint declares more than any node has ({} CPUs, {}, {} GPUs), so "
                                             "Slurm will refuse the largest tasks.",
                                             largest.cpus.value(), formatBytes(largest.memory), largest.gpus.value()));
    }
}

} // namespace

EndpointCheck checkSlurmEndpoint(const Endpoint& endpoint, const std::filesystem::path& startFolder,
                                 const RunInputs* work) {
    EndpointCheck check{.discovered = endpoint};
    if (const std::optional<slurm::Survey> found = slurm::survey(startFolder, check)) {
        sizeSlurmEndpoint(*found, check);
        slurm::tryTestJobs(found->partitions, work, check);
    }
    return check;
}

} // namespace signalbox
