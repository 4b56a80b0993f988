#include "core/backends/globus/transfers.h"

#include "core/backends/byte_strings.h"
#include "core/backends/files/locations.h"
#include "core/model/errors.h"

#include <fmt/format.h>

namespace signalbox::globus {
namespace {

namespace fs = std::filesystem;

Collection required(Collection collection) {
    if (collection.id.isEmpty()) {
        throw EnvironmentError(fmt::format("Globus Transfer needs a collection at each end: `collection` for an "
                                           "endpoint, and {} for this computer",
                                           localCollectionVariable));
    }
    return collection;
}

std::string transferredVersion(const FileRef& file) {
    return fmt::format("{}:{}:{}:{}:{}", file.size.steps(), file.modified, file.checksum, file.site, file.path);
}

} // namespace

const Endpoint* Transfers::gatewayTo(const std::string& site) const {
    for (const EndpointInfo& endpoint : context_.listener.catalog().endpoints()) {
        // A Globus endpoint may name no site, and still not share this computer's files.
        if (endpoint.site == site && !endpoint.access.field("collection").empty() &&
            (!site.empty() || !needsStaging(endpoint, context_.place.startFolder))) {
            return &endpoint;
        }
    }
    return nullptr;
}

Collection Transfers::collectionAt(const std::string& site) const {
    if (const Endpoint* gateway = gatewayTo(site)) {
        return Collection::of(*gateway);
    }
    return required(site.empty() ? Collection::ofThisComputer() : Collection());
}

Collection Transfers::ownCollection() const {
    return required(Collection::of(context_.endpoint));
}

void Transfers::stageFiles(const std::vector<FileRef>& files, SyncLevel level, const StagingDone& done) {
    struct FromOneSite {
        TransferQueue::Route route;
        TransferQueue::Items items;
        std::map<std::string, std::string> versions;
    };
    const fs::path& start = context_.place.startFolder;
    std::map<std::string, FromOneSite> bySite;
    try {
        for (const FileRef& file : presentFiles(files, context_.listener.catalog(), start)) {
            const FileOrigin origin = originOf(file, start);
            const auto copied = present_.find(origin.relative);
            if (liesInPlace(file, context_.endpoint, start) ||
                (copied != present_.end() && copied->second == transferredVersion(file))) {
                continue;
            }
            const Endpoint* gateway = gatewayTo(file.site);
            const fs::path from =
                fs::path(origin.root.empty() && gateway != nullptr ? workFolder(*gateway, start) : origin.root) /
                origin.relative;
            const Collection source = collectionAt(file.site);
            const Collection destination = ownCollection();
            std::error_code unknown;
            FromOneSite& part = bySite[file.site];
            part.route = {source.id, destination.id, level};
            part.items[destination.pathOf(fs::path(workFolder(context_.endpoint, start)) / origin.relative)] = {
                source.pathOf(from), file.site.empty() ? fs::is_directory(from, unknown) : file.path.ends_with('/')};
            part.versions[origin.relative] = transferredVersion(file);
        }
    } catch (const EnvironmentError& error) {
        done({.error = error.what()});
        return;
    }
    if (bySite.empty()) {
        done({});
        return;
    }
    const auto tally = std::make_shared<std::pair<std::size_t, FilesStaged>>(bySite.size(), FilesStaged());
    for (const auto& [site, part] : bySite) {
        queue_.add(part.route, part.items, [=, this, versions = part.versions](const FilesStaged& one) {
            auto& [left, all] = *tally;
            for (const auto& [path, version] : versions) {
                present_[path] = one.error.empty() ? version : "";
            }
            all = all.error.empty() ? one : all;
            if (--left == 0) {
                done(all);
            }
        });
    }
}

void Transfers::fetch(const QJsonArray& outputs, const FetchDone& done) {
    const fs::path& start = context_.place.startFolder;
    if (!needsStaging(context_.endpoint, start)) {
        done(std::nullopt);
        return;
    }
    const auto fetched = [done](const FilesStaged& staged) {
        done(staged.error.empty() ? std::nullopt
                                  : std::optional(FetchFailure{Exit::TransferFailed,
                                                               "its outputs could not be fetched: " + staged.error}));
    };
    try {
        const Collection source = ownCollection();
        const Collection destination = collectionAt("");
        TransferQueue::Items items;
        for (const auto& output : outputs) {
            const fs::path path = fs::path(encodeBytes(output[u"path"].toString())).lexically_normal();
            fs::path here = start;
            // The far side chose the name, and must not choose a place outside the start folder.
            for (const fs::path& part : path.relative_path()) {
                here /= part == ".." ? "" : part;
            }
            items[destination.pathOf(here)] = {source.pathOf(workFolder(context_.endpoint, start) / path),
                                               output[u"folder"].toBool()};
        }
        queue_.add({source.id, destination.id}, std::move(items), fetched);
    } catch (const EnvironmentError& error) {
        fetched({.error = error.what()});
    }
}

} // namespace signalbox::globus
