#pragma once

#include "core/agent/protocol.h"
#include "core/posix/posix.h"

namespace signalbox::agent {

/// One stream of a job, kept in a file: its beginning up to a cap, then a notice and its end. The job never notices the
/// cap or a full disk. A stream that stays empty makes no file.
class OutputLog {
public:
    /// `spareFolder` takes the place of a `folder` that has gone by the time of the first write.
    OutputLog(std::string folder, std::string spareFolder, std::string name, std::uint64_t cap)
        : folder_(std::move(folder)), spareFolder_(std::move(spareFolder)), name_(std::move(name)), cap_(cap) {}

    void write(std::string_view bytes);
    /// Returns the size of the file.
    std::uint64_t close();
    /// After close(): why output that is within the cap was not kept. Empty if it all was.
    [[nodiscard]] const std::string& loss() const { return loss_; }
    /// The end of the stream, whether or not it reached the file.
    [[nodiscard]] std::string_view tail(std::size_t most) const;

private:
    void store(std::string_view bytes);

    std::string folder_;
    std::string spareFolder_;
    std::string name_;
    std::uint64_t cap_;
    posix::Fd file_;
    std::uint64_t seen_ = 0;
    std::uint64_t stored_ = 0;
    std::uint64_t nextSpaceCheck_ = 0;
    std::string loss_;
    std::string tail_;
};

/// The answer to Read, for a process that is in the agent's folder.
Chunk readChunk(const Read& read);

} // namespace signalbox::agent
