#pragma once

#include "core/backends/globus/collection.h"
#include "core/backends/globus/transfer_queue.h"

#include <QJsonArray>

namespace signalbox::globus {

/// Moves files between other collections and one endpoint's working folder with Globus Transfer.
class Transfers {
public:
    /// Both must outlive it.
    Transfers(const BackendContext& context, Client& client) : context_(context), queue_(context, client) {}

    /// As Stager::stageFiles.
    void stageFiles(const std::vector<FileRef>& files, SyncLevel level, const StagingDone& done);
    /// Brings what runner.py found to the start folder.
    void fetch(const QJsonArray& outputs, const FetchDone& done);

private:
    /// Null if no endpoint there has a collection.
    [[nodiscard]] const Endpoint* gatewayTo(const std::string& site) const;
    /// Both throw EnvironmentError if there is none.
    [[nodiscard]] Collection collectionAt(const std::string& site) const;
    [[nodiscard]] Collection ownCollection() const;

    const BackendContext& context_;
    TransferQueue queue_;
    std::map<std::string, std::string> present_; ///< The version last copied to each path of the working folder.
};

} // namespace signalbox::globus
