#pragma once

#include "core/backends/globus/client.h"
#include "core/model/endpoint.h"

#include <filesystem>

namespace signalbox::globus {

/// The variable of the environment that names this computer's collection.
inline constexpr const char* localCollectionVariable = "SIGNALBOX_GLOBUS_COLLECTION";

/// A machine's files, as Globus Transfer shows them.
struct Collection {
    QString id;                 ///< Empty if there is none.
    std::filesystem::path root; ///< The machine's folder that is "/" here; empty for its own "/".
    const char* rootSetting = "`collection_root`";

    static Collection of(const Endpoint& endpoint);
    /// From the environment.
    static Collection ofThisComputer();

    /// For a path of the machine, which is absolute or begins with "~". Throws EnvironmentError if the collection
    /// cannot show it.
    [[nodiscard]] QString pathOf(const std::filesystem::path& path) const;
    /// Lists a folder of the machine, and throws likewise.
    [[nodiscard]] Request listing(const std::filesystem::path& folder) const;
};

} // namespace signalbox::globus
