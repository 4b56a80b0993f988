#pragma once

#include "core/formats/text/table.h"
#include "core/model/workload.h"

namespace signalbox::formats {

/// Gives the jobs of sacct's table the CPU time and memory that they used. Slurm measures those for each step, and
/// lists the steps below their job.
class SacctUsage {
public:
    SacctUsage(const Table& table, Workload& tasks) : table_(table), tasks_(tasks) {}

    /// Call it once the table's current row has become this task.
    void beginJob(TaskId task, std::string_view id);
    /// Takes the current row, if it is a step of the job that was begun last.
    void addStep(std::string_view jobId);
    /// No further step belongs to that job.
    void endJob() { task_ = {}; }

private:
    [[nodiscard]] std::optional<Duration> cpuTime() const;
    void addMemory();
    Recording& recording();

    const Table& table_;
    Workload& tasks_;
    TaskId task_;
    std::string id_;
    bool hasOwnCpuTime_ = false;
    bool memoryUnknown_ = false; ///< A step gives only its largest task's, so the others would understate the job's.
    Column cpuTime_ = table_.find("totalcpu");
    Column totals_ = table_.find("tresusageintot");
    Column largest_ = table_.find("maxrss");
    Column mean_ = table_.find("averss");
    Column processes_ = table_.find("ntasks");
    Column nodes_ = table_.find("nnodes allocnodes");
};

} // namespace signalbox::formats
