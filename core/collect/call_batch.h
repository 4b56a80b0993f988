#pragma once

#include "core/collect/slurm_client.h"

namespace signalbox::collect {

/// The script that runs several calls in turn, and the reader of its output.
class CallBatch {
public:
    /// For the whole script. Each call has less, where the host has `timeout`.
    static constexpr std::chrono::minutes patience{4};

    explicit CallBatch(std::span<SlurmCall* const> calls);

    /// `prelude` runs first.
    [[nodiscard]] std::string script(std::string_view prelude) const;
    /// What the prelude printed.
    [[nodiscard]] std::string_view preludeIn(std::string_view output) const;
    /// Gives each call that was run its answer, and the facts their end and user. Throws EnvironmentError if the output
    /// is cut short.
    void takeAnswers(const ProcessResult& result, BatchFacts& facts) const;

private:
    void giveAnswer(SlurmCall& call, std::string_view out, std::string_view err) const;

    std::vector<SlurmCall*> calls_;
    // Both are random, since users choose much of what Slurm prints.
    std::string separator_;
    std::string statusMark_;
};

} // namespace signalbox::collect
