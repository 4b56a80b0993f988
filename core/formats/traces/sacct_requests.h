#pragma once

#include "core/formats/task_collector.h"
#include "core/model/job_options.h"

namespace signalbox::formats {

/// Reads what the jobs of sacct's table held and asked for.
class SacctRequests {
public:
    SacctRequests(Table& table, TaskCollector& collector) : table_(table), collector_(collector) {}

    /// Gives the row the resources, time limit and options of the table's current row. Throws RowError.
    void read(TaskRow& row);
    /// Call it once the current row has become this task, if it ran.
    void noteAllocation(TaskId task);
    /// Call it after the last row. Without a column Exclusive, a job is exclusive if it got more CPUs than it asked
    /// for, and whole cores do not explain that.
    void markExclusiveJobs();

private:
    /// What the jobs that ran on a node show of it.
    struct NodeEvidence {
        /// The most threads that a core can have: allocations are whole cores, so it divides every one of them.
        std::int64_t threads = 4;
        std::int64_t cpus = 0; ///< The most that one job held there.
    };
    /// A job that got more CPUs than it asked for.
    struct Enlarged {
        TaskId task;
        std::size_t line;
        std::string node;
        double asked;
    };

    std::optional<double> count(Column column);
    [[nodiscard]] Bytes requestedMemory(double cpus, double nodes) const;
    std::shared_ptr<const TaskDetail> sharedDetail(JobOptions options);

    Table& table_;
    TaskCollector& collector_;
    std::map<JobOptions, std::shared_ptr<const TaskDetail>> details_;
    absl::flat_hash_map<std::string, NodeEvidence> evidence_;
    std::vector<Enlarged> enlarged_;
    Column limit_ = table_.find("timelimit timelimitraw");
    Column nodes_ = table_.find("nnodes allocnodes reqnodes");
    Column cpus_ = table_.find("ncpus alloccpus reqcpus");
    Column askedCpus_ = table_.find("reqcpus");
    Column memory_ = table_.find("reqmem");
    Column allocated_ = table_.find("alloctres");
    Column requested_ = table_.find("reqtres");
    Column gres_ = table_.find("reqgres allocgres");
    Column hosts_ = table_.find("nodelist");
    Column account_ = table_.find("account");
    Column qos_ = table_.find("qos");
    Column constraint_ = table_.find("constraints");
    Column reservation_ = table_.find("reservation");
    Column exclusive_ = table_.find("exclusive");
};

} // namespace signalbox::formats
