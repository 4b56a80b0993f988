#pragma once

// The jobs of pickled calls. What a worker is sent is described in worker.py.

#include "core/backends/job.h"
#include "core/model/endpoint.h"
#include "core/model/function.h"

namespace signalbox {

/// A script for /bin/sh that runs the endpoint's `setup` and becomes a worker.
std::string workerScript(const PickledFunction& function, const Endpoint& endpoint, std::string_view shell);

/// Makes the calls of one run, and keeps the definitions that they share.
class PickledCalls {
public:
    /// Sets Job::call, and moves there the variables that differ from call to call. Throws InputError if the call or
    /// its function is too large.
    void attach(Job& job, const Function& function);

private:
    std::shared_ptr<const Definition> share(std::string bytes);

    std::map<FunctionId, std::vector<std::shared_ptr<const Definition>>> byFunction_;
    std::map<std::string, std::shared_ptr<const Definition>> byName_;
};

/// The same job for a back end without an agent: its script makes the call and exits. Standard output is the answer,
/// so what the call prints goes to standard error. A result too large for `outputCap` becomes an exception.
Job withoutWorker(Job job, Bytes outputCap);

} // namespace signalbox
