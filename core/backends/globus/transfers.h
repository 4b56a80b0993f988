#pragma once

#include "core/backends/backend.h"
#include "core/backends/globus/client.h"

#include <QJsonArray>

#include <set>

namespace signalbox::globus {

/// The variable of the environment that names this computer's collection.
inline constexpr const char* localCollectionVariable = "SIGNALBOX_GLOBUS_COLLECTION";

/// Moves files between other collections and one endpoint's working folder with Globus Transfer.
class Transfers {
public:
    /// Both must outlive it.
    Transfers(const BackendContext& context, Client& client) : context_(context), client_(client) {}

    /// As Stager::stage.
    void stage(const std::vector<FileRef>& files, SyncLevel level, const std::function<void(Staged)>& done);
    /// Brings what runner.py found to the start folder.
    void fetch(const QJsonArray& outputs, const FetchDone& done);

private:
    using Finished = std::function<void(Staged)>;

    /// Null if no endpoint there has a collection.
    [[nodiscard]] const Endpoint* doorTo(const std::string& site) const;
    [[nodiscard]] QString collectionAt(const std::string& site) const;
    void transfer(const QString& from, const QString& to, const QJsonArray& items, std::optional<SyncLevel> level,
                  const Finished& done);
    void follow(const QString& task, Time began, Time lastSound, const Finished& done);

    const BackendContext& context_;
    Client& client_;
    std::set<std::tuple<std::string, std::string, Bytes, std::int64_t, std::string>> present_;
    QObject owner_;
};

} // namespace signalbox::globus
