#include "core/model/workload.h"

namespace signalbox {

TaskId Workload::add(TaskRow row, std::string_view name) {
    if (!name.empty()) {
        nameEnds_.resize(rows_.size(), nameText_.size());
        nameText_ += name;
        nameEnds_.push_back(nameText_.size());
    }
    return rows_.add(std::move(row));
}

std::string Workload::name(TaskId id) const {
    const std::string_view given = givenName(id);
    return given.empty() ? std::to_string(id.index() + 1) : std::string(given);
}

std::string_view Workload::givenName(TaskId id) const {
    if (id.index() >= nameEnds_.size()) {
        return {};
    }
    const std::size_t begin = id.index() == 0 ? 0 : nameEnds_[id.index() - 1];
    return std::string_view(nameText_).substr(begin, nameEnds_[id.index()] - begin);
}

} // namespace signalbox
