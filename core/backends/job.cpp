#include "core/backends/job.h"

#include "core/backends/agent/agent_link.h"

namespace signalbox {

std::string JobId::name() const {
    return keyOf(*this).name();
}

std::filesystem::path RunEnvironment::outputFile(JobId job, Stream stream) const {
    return outputFolder() / keyOf(job).outputName(stream == Stream::Err);
}

} // namespace signalbox
