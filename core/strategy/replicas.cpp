#include "core/strategy/replicas.h"

namespace signalbox {
namespace {

/// Each level also copies for the reasons of the levels below it.
bool isStale(const FileRef& have, const FileRef& want, SyncLevel level) {
    if (level >= SyncLevel::Size && have.size != want.size) {
        return true;
    }
    if (level == SyncLevel::Checksum) {
        const bool bothKnown = !have.checksum.empty() && !want.checksum.empty();
        return bothKnown ? have.checksum != want.checksum
                         : std::tie(have.site, have.modified, have.checksum) !=
                               std::tie(want.site, want.modified, want.checksum);
    }
    return level == SyncLevel::Mtime && want.modified > have.modified;
}

} // namespace

const Replicas::Copy* Replicas::find(const std::pair<SiteId, std::string>& file) const {
    if (const auto own = copies_.find(file); own != copies_.end()) {
        return &own->second;
    }
    return base_ ? (*base_)->find(file) : nullptr;
}

Replicas::Missing Replicas::missing(const Catalog& catalog, const Task& task, SiteId site, SyncLevel level) const {
    Missing result;
    for (const FileRef& file : task.details().files) {
        const SiteId source = catalog.sites().find(file.site);
        if (source == site) {
            continue;
        }
        const Copy* copy = find({site, file.path});
        if (copy == nullptr || isStale(copy->source, file, level)) {
            if (auto& files = result.toCopy[source]; std::ranges::find(files, file) == files.end()) {
                files.push_back(file);
            }
        } else if (const std::uint64_t ticket = copy->ticket;
                   ticket != 0 && std::ranges::find(result.underWay, ticket) == result.underWay.end()) {
            result.underWay.push_back(ticket);
            result.underWayDue = std::max(result.underWayDue, copy->due);
        }
    }
    return result;
}

void Replicas::expect(SiteId site, const FileRef& file, std::uint64_t ticket, Time due) {
    copies_[std::pair(site, file.path)] = {file, ticket, due};
}

void Replicas::settle(SiteId site, const FileRef& file, std::uint64_t ticket, bool arrived) {
    const std::pair key(site, file.path);
    const Copy* copy = find(key);
    if (copy == nullptr || copy->ticket != ticket) {
        return;
    }
    if (arrived) {
        copies_.insert_or_assign(key, Copy{copy->source, 0, copy->due});
    } else {
        copies_.erase(key);
    }
}

void Replicas::limitSize() {
    constexpr std::size_t fewestKept = 4096;
    if (copies_.size() > fewestKept + 2 * sizeAfterLimiting_) {
        absl::erase_if(copies_, [](const auto& entry) { return entry.second.ticket == 0; });
        sizeAfterLimiting_ = copies_.size();
    }
}

Bytes totalSize(std::span<const FileRef> files) {
    Bytes total;
    for (const FileRef& file : files) {
        total += file.size;
    }
    return total;
}

} // namespace signalbox
