#include "core/backends/trainer/turns.h"

namespace signalbox {

void Turns::ask(TeamId team, const std::string& stage, JobId job) {
    const Key key{team, stage};
    if (const auto place = keys_.find(job); place != keys_.end() && place->second == key) {
        if (queues_[key].holders.contains(job)) {
            granted_.push_back(job);
        }
        return;
    }
    release(job);
    keys_[job] = key;
    queues_[key].waiting.push_back(job);
    admit(queues_[key]);
}

void Turns::release(JobId job) {
    const auto place = keys_.extract(job);
    if (place.empty()) {
        return;
    }
    Queue& queue = queues_[place.mapped()];
    queue.holders.erase(job);
    std::erase(queue.waiting, job);
    std::erase(granted_, job);
    admit(queue);
    if (queue.holders.empty()) {
        queues_.erase(place.mapped());
    }
}

void Turns::admit(Queue& queue) {
    if (queue.waiting.empty()) {
        return;
    }
    const AttemptId holder = (queue.holders.empty() ? queue.waiting.front() : *queue.holders.begin()).attempt;
    std::erase_if(queue.waiting, [&](JobId job) {
        if (job.attempt == holder) {
            queue.holders.insert(job);
            granted_.push_back(job);
        }
        return job.attempt == holder;
    });
}

} // namespace signalbox
