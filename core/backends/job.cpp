#include "core/backends/job.h"

#include "core/backends/agent/agent_link.h"

namespace signalbox {

std::string JobId::name() const {
    return keyOf(*this).name();
}

std::filesystem::path RunEnvironment::outputFile(JobId job, Stream stream) const {
    return outputFolder() / keyOf(job).fileName(stream == Stream::Err ? agent::JobFile::Err : agent::JobFile::Out);
}

std::filesystem::path RunEnvironment::answerFile(JobId job) const {
    return outputFolder() / keyOf(job).fileName(agent::JobFile::Answer);
}

} // namespace signalbox
