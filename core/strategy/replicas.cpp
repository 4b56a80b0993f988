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

Replicas::Missing Replicas::missing(const Catalog& catalog, const Task& task, SiteId site, SyncLevel level) const {
    Missing result;
    for (const FileRef& file : task.details().files) {
        const SiteId source = catalog.sites().find(file.site);
        if (source == site) {
            continue;
        }
        const auto copy = copies_.find(std::pair(site, file.path));
        if (copy == copies_.end() || isStale(copy->second.source, file, level)) {
            if (auto& files = result.toCopy[source]; std::ranges::find(files, file) == files.end()) {
                files.push_back(file);
            }
        } else if (const std::uint64_t ticket = copy->second.ticket;
                   ticket != 0 && std::ranges::find(result.underWay, ticket) == result.underWay.end()) {
            result.underWay.push_back(ticket);
            result.underWayDue = std::max(result.underWayDue, copy->second.due);
        }
    }
    return result;
}

void Replicas::expect(SiteId site, const FileRef& file, std::uint64_t ticket, Time due) {
    copies_[std::pair(site, file.path)] = {file, ticket, due};
}

void Replicas::settle(SiteId site, const FileRef& file, std::uint64_t ticket, bool arrived) {
    const auto copy = copies_.find(std::pair(site, file.path));
    if (copy == copies_.end() || copy->second.ticket != ticket) {
        return;
    }
    if (arrived) {
        copy->second.ticket = 0;
    } else {
        copies_.erase(copy);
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
