#pragma once

// Slurm's ways of writing things, for its accounting and its node descriptions alike.

#include "core/formats/clusters/machines.h"
#include "core/formats/clusters/slurm_records.h"

namespace signalbox::formats {

/// How far recognition looks, since a slurm.conf can begin with pages of options.
inline constexpr std::size_t sampledSlurmLines = 4000;

/// Trackable resources, as in "cpu=12,gres/gpu=2,mem=31000M,node=1". What is absent is 0.
struct Tres {
    double cpus = 0;
    double nodes = 0;
    double gpus = 0;
    std::optional<Bytes> memory;
};

Tres parseTres(std::string_view text);

struct GresGpus {
    double count = 0;
    std::string models;
};

/// Of generic resources such as "gpu:2" or "gpu:a100:4(S:0-1),vmem:2G".
GresGpus gpusInGres(std::string_view text);

/// The Key=Value pairs of a line, in order, with keys in lower case. A value may be in double quotes.
SlurmPairs slurmPairs(std::string_view line);

/// A node as any of Slurm's files describes it.
struct SlurmNode {
    Machine machine;
    std::string state;  ///< In lower case.
    std::string reason; ///< Why it is down, as scontrol shows it, without who said so and when.
    std::string reasonTime;
    Tres allocated;

    /// Takes a key of slurm.conf or scontrol, in lower case. Throws InputError for a bad number.
    void set(std::string_view key, std::string_view value);
    /// For a node whose size is not stated but worked out. Memory of 0 is unlimited.
    void setSize(double cpus, double memoryMib, double gpus);
    /// Works out the CPUs, memory and model from what was set.
    void computeResources();

    [[nodiscard]] bool isFuture() const { return state.contains("future") || state.starts_with("futr"); }
    /// Or drained.
    [[nodiscard]] bool isDown() const;
    [[nodiscard]] const std::string& gpuModels() const { return gpus_.models; }

private:
    void setReason(std::string_view text);
    [[nodiscard]] double countOf(std::string_view key, std::string_view value) const;

    std::map<std::string, double, std::less<>> counts_;
    GresGpus gpus_;
};

/// With numbers in their order, as n2 before n10.
void sortByName(std::vector<SlurmNode>& nodes);

} // namespace signalbox::formats
