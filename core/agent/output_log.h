#pragma once

#include "core/agent/posix.h"

namespace signalbox::agent {

/// One stream of a job, kept in a file: its beginning up to a cap, then a notice and its end. The job never notices the
/// cap or a full disk. A stream that stays empty makes no file.
class OutputLog {
public:
    OutputLog(std::string file, std::uint64_t cap) : path_(std::move(file)), cap_(cap) {}

    void write(std::string_view bytes);
    /// Returns the size of the file.
    std::uint64_t close();
    /// The end of the stream, whether or not it reached the file.
    [[nodiscard]] std::string_view tail(std::size_t most) const;

private:
    bool store(std::string_view bytes);

    std::string path_;
    std::uint64_t cap_;
    Fd file_;
    std::uint64_t seen_ = 0;
    std::uint64_t stored_ = 0;
    std::uint64_t nextSpaceCheck_ = 0;
    bool diskFull_ = false;
    std::string tail_;
};

} // namespace signalbox::agent
