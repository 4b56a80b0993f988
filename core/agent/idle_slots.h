#pragma once

#include "core/agent/protocol.h"

#include <map>

namespace signalbox::agent {

/// The bytes of each Define, by its name.
using Definitions = std::map<std::string, std::string>;

/// What a job needs of a worker. Calls of the same kind can follow each other in one.
struct WorkerKind {
    std::size_t digest = 0;           ///< 0 for a job that is no call.
    std::vector<std::string> devices; ///< The job's GPUs.

    /// `devices` is the job's CUDA_VISIBLE_DEVICES, unless that is in its `env` already.
    static WorkerKind of(const Launch& launch, std::string_view devices = {});
    explicit operator bool() const { return digest != 0; }
};

/// The slots that have no job, by their descriptors, and the workers that they keep.
class IdleSlots {
public:
    void add(int slot, WorkerKind worker) { slots_.push_back({slot, std::move(worker)}); }
    void remove(int slot);
    [[nodiscard]] bool empty() const { return slots_.empty(); }

    /// The slot that was used last of those with such a worker, or else with none. If there are only workers of other
    /// kinds, the oldest gives way to a call, unless they are few. Nothing if a new slot is better.
    std::optional<int> takeFor(const WorkerKind& wanted);
    int takeOldest();
    /// Those whose workers cannot serve such a job, but may hold memory on one of its GPUs.
    std::vector<int> takeRivalsOf(const WorkerKind& wanted);
    std::vector<int> takeAllWithWorkers();

private:
    struct Entry {
        int slot = -1;
        WorkerKind worker;
    };

    template <typename Predicate>
    std::vector<int> takeWorkersIf(const Predicate& unwanted);

    std::vector<Entry> slots_; ///< The longest idle first.
};

} // namespace signalbox::agent
