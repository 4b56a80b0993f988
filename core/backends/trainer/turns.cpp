#include "core/backends/trainer/turns.h"

namespace signalbox {

void Turns::ask(TeamId team, const std::string& stage, JobId job) {
    const Key key{team, stage};
    if (const auto place = places_.find(job); place != places_.end() && place->second == key) {
        if (lines_[key].holders.contains(job)) {
            granted_.push_back(job);
        }
        return;
    }
    release(job);
    places_[job] = key;
    lines_[key].waiting.push_back(job);
    admit(lines_[key]);
}

void Turns::release(JobId job) {
    const auto place = places_.extract(job);
    if (place.empty()) {
        return;
    }
    Line& line = lines_[place.mapped()];
    line.holders.erase(job);
    std::erase(line.waiting, job);
    std::erase(granted_, job);
    admit(line);
    if (line.holders.empty()) {
        lines_.erase(place.mapped());
    }
}

void Turns::admit(Line& line) {
    if (line.waiting.empty()) {
        return;
    }
    const AttemptId holder = (line.holders.empty() ? line.waiting.front() : *line.holders.begin()).attempt;
    std::erase_if(line.waiting, [&](JobId job) {
        if (job.attempt == holder) {
            line.holders.insert(job);
            granted_.push_back(job);
        }
        return job.attempt == holder;
    });
}

} // namespace signalbox
