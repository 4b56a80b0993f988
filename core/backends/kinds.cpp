#include "core/backends/agent/agent_backend.h"
#include "core/backends/agent/agent_check.h"
#include "core/backends/globus/globus_backend.h"
#include "core/backends/slurm/slurm_backend.h"
#include "core/backends/slurm/slurm_check.h"
#include "core/model/errors.h"

namespace signalbox {
namespace {

template <typename Kind>
std::unique_ptr<EndpointBackend> makeBackend(BackendContext context) {
    return std::make_unique<Kind>(std::move(context));
}

const BackendKind kinds[] = {
    {Backend::Local, "local", checkAgentEndpoint, makeBackend<AgentBackend>},
    {Backend::Ssh, "ssh", checkAgentEndpoint, makeBackend<AgentBackend>},
    {Backend::Slurm, "slurm", checkSlurmEndpoint, makeBackend<SlurmBackend>, checkSlurmEndpointFor},
    {Backend::Globus, "globus", checkGlobusEndpoint, makeBackend<GlobusBackend>},
};

} // namespace

const BackendKind& backendKind(Backend backend) {
    const BackendKind* kind = std::ranges::find(kinds, backend, &BackendKind::backend);
    if (kind == std::end(kinds)) {
        throw InputError("this build has no such back end", "Use local, ssh, slurm or globus.");
    }
    return *kind;
}

} // namespace signalbox
