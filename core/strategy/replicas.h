#pragma once

#include "core/model/catalog.h"
#include "core/model/copy_on_write.h"
#include "core/model/states.h"
#include "core/model/task.h"

#include <absl/container/flat_hash_map.h>

namespace signalbox {

/// The files that have been copied to each site, or are on their way.
class Replicas {
public:
    struct Copy {
        FileRef source;
        std::uint64_t ticket = 0; ///< Of the transfer that is bringing it; 0 once it is there.
        Time due;                 ///< Predicted.
    };

    /// What a task lacks at a site.
    struct Missing {
        std::map<SiteId, std::vector<FileRef>> toCopy; ///< By source.
        std::vector<std::uint64_t> underWay;
        Time underWayDue = Time::min();
    };

    Replicas() = default;
    /// For a forecast, in which no transfer fails: it starts as `base`, and keeps only its own changes.
    explicit Replicas(CopyOnWrite<Replicas> base) : base_(std::move(base)) {}

    [[nodiscard]] Missing missing(const Catalog& catalog, const Task& task, SiteId site, SyncLevel level) const;

    void expect(SiteId site, const FileRef& file, std::uint64_t ticket, Time due);
    /// Records the end of the transfer that was bringing this file.
    void settle(SiteId site, const FileRef& file, std::uint64_t ticket, bool arrived);
    /// Forgets the copies that have arrived, once they are many. A live executor finds out what a site has anyway.
    void limitSize();

private:
    /// Null if the site has no copy, and none is on its way.
    [[nodiscard]] const Copy* find(const std::pair<SiteId, std::string>& file) const;

    std::optional<CopyOnWrite<Replicas>> base_;
    absl::flat_hash_map<std::pair<SiteId, std::string>, Copy> copies_;
    std::size_t sizeAfterLimiting_ = 0;
};

Bytes totalSize(std::span<const FileRef> files);

} // namespace signalbox
