#pragma once

#include "core/model/random.h"
#include "tests/watch/fake_queue.h"

#include <fmt/format.h>

#include <deque>

namespace signalbox::test {

/// Stand-ins for the commands of a full cluster. A fifth of its jobs run, two to a node on average, and the rest wait.
/// None is part of an array, so each takes a row of squeue's answer.
class BusyCluster {
public:
    static constexpr int secondsOfPoll = 30;

    explicit BusyCluster(std::size_t jobs) : nodes_(std::max(static_cast<int>(jobs / 10), partitions)) {
        static const std::vector<std::vector<int>> layouts{{64}, {32, 32}, {32, 16, 16}};
        for (int node = 0; node < nodes_; ++node) {
            for (const int cpus : layouts[static_cast<std::size_t>(node) % layouts.size()]) {
                FakeJob& job =
                    running_.emplace_back(submit(now_ - 4 * hour - below(8 * hour), node * partitions / nodes_));
                job.nodes = 1;
                job.cpus = cpus;
                start(job, now_ - below(4 * hour), fmt::format("n{}", node + 1));
            }
        }
        while (running_.size() + waiting_.size() < jobs) {
            waiting_.push_back(submit(now_ - below(8 * hour), below(partitions)));
        }
        describeSite();
        publish();
    }

    [[nodiscard]] SlurmAccess access() const { return slurm_.access(); }

    /// In the time of one poll, one running job in fifty gives way to a waiting one, and as many are submitted.
    void advance() {
        now_ += secondsOfPoll;
        for (FakeJob& slot : running_) {
            const auto fits = [&](const FakeJob& job) {
                return job.cpus == slot.cpus && job.partition == slot.partition;
            };
            const auto next = below(50) == 0 ? std::ranges::find_if(waiting_, fits) : waiting_.end();
            if (next == waiting_.end()) {
                continue;
            }
            FakeJob& ended = ended_.emplace_back(std::exchange(slot, *next));
            ended.state = "COMPLETED";
            ended.end = now_ - below(secondsOfPoll);
            start(slot, ended.end, ended.hosts);
            waiting_.erase(next);
            waiting_.push_back(submit(now_ - below(secondsOfPoll), below(partitions)));
        }
        std::erase_if(ended_, [&](const FakeJob& job) { return job.end < now_ - minJobAge; });
        publish();
    }

private:
    static constexpr int partitions = 4;
    static constexpr int cpusOfNode = 64;
    static constexpr int hour = 3600;
    static constexpr int minJobAge = 300;

    int below(int count) { return static_cast<int>(random_.below(static_cast<std::uint64_t>(count))); }

    /// One in twenty needs several nodes, and one in ten waits for a limit.
    FakeJob submit(int at, int partition) {
        const int user = below(15) * below(15);
        const int nodes = below(20) == 0 ? 2 << below(4) : 1;
        return {.id = std::to_string(++lastId_),
                .submit = at,
                .reason = below(10) == 0 ? "QOSMaxCpuPerUserLimit" : "Priority",
                .priority = 1 + below(10'000),
                .user = user == 1 ? "ann" : fmt::format("user{}", user),
                .name = fmt::format("work{}", below(8)),
                .partition = fmt::format("p{}", partition),
                .limit = fmt::format("{}:00:00", 6 << below(4)),
                .nodes = nodes,
                .cpus = nodes > 1 ? nodes * cpusOfNode : 16 << below(3)};
    }

    static void start(FakeJob& job, int at, std::string host) {
        job.state = "RUNNING";
        job.reason = "None";
        job.start = at;
        job.hosts = std::move(host);
    }

    void describeSite() const {
        std::string nodes;
        std::array<std::string, partitions> members;
        for (int node = 0; node < nodes_; ++node) {
            const int partition = node * partitions / nodes_;
            nodes += fmt::format(
                "NodeName=n{0} Arch=x86_64 CoresPerSocket=32 CPUAlloc={1} CPUEfctv={1} CPUTot={1} CPULoad=63.5 "
                "AvailableFeatures=rack{2} ActiveFeatures=rack{2} Gres=(null) NodeAddr=n{0} NodeHostName=n{0} "
                "RealMemory=256000 AllocMem=6400 FreeMem=200000 Sockets=2 Boards=1 State=ALLOCATED "
                "ThreadsPerCore=1 TmpDisk=0 Weight=1 Partitions=p{3} CfgTRES=cpu={1},mem=250G "
                "AllocTRES=cpu={1},mem=6400M\n",
                node + 1, cpusOfNode, node / 100, partition);
            std::string& list = members.at(static_cast<std::size_t>(partition));
            list += fmt::format("{}{}", list.empty() ? "" : ",", node + 1);
        }
        std::string partitionLines;
        for (std::size_t partition = 0; partition < members.size(); ++partition) {
            partitionLines +=
                fmt::format("PartitionName=p{} MaxTime=2-00:00:00 Nodes=n[{}] State=UP DefMemPerCPU=100\n", partition,
                            members.at(partition));
        }
        slurm_.setAnswer("node", nodes);
        slurm_.setAnswer("partition", partitionLines);
        slurm_.setAnswer("db-qos", fmt::format("Name|Priority|MaxTRESPU\nnormal|0|cpu={}\n", nodes_ * cpusOfNode / 5));
    }

    void publish() {
        std::vector<FakeJob> listed = running_;
        listed.insert(listed.end(), waiting_.begin(), waiting_.end());
        listed.insert(listed.end(), ended_.begin(), ended_.end());
        slurm_.setNow(now_);
        slurm_.setQueue(listed);
        slurm_.setAccounted(ended_);
    }

    FakeQueue slurm_;
    Random random_{1, Purpose::Workload};
    int nodes_;
    int now_ = 24 * hour;
    int lastId_ = 0;
    std::vector<FakeJob> running_;
    std::deque<FakeJob> waiting_;
    std::vector<FakeJob> ended_; ///< Those that squeue still lists.
};

} // namespace signalbox::test
