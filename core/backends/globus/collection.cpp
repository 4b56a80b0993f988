#include "core/backends/globus/collection.h"

#include "core/model/errors.h"

#include <QUrl>

#include <fmt/format.h>

namespace signalbox::globus {

Collection Collection::of(const Endpoint& endpoint) {
    return {QString::fromStdString(endpoint.access.field("collection")), endpoint.access.field("collection_root")};
}

Collection Collection::ofThisComputer() {
    constexpr const char* rootVariable = "SIGNALBOX_GLOBUS_COLLECTION_ROOT";
    return {qEnvironmentVariable(localCollectionVariable), qgetenv(rootVariable).toStdString(), rootVariable};
}

QString Collection::pathOf(const std::filesystem::path& path) const {
    // To Transfer, the home folder is "/~".
    std::filesystem::path shown = "/" / path;
    if (!root.empty() && root != "/") {
        const std::filesystem::path inside =
            shown.lexically_normal().lexically_relative(("/" / root).lexically_normal());
        if (inside.empty() || *inside.begin() == "..") {
            throw EnvironmentError(
                fmt::format("{} is not below {}, which is {}", path.string(), rootSetting, root.string()));
        }
        shown = ("/" / inside).lexically_normal();
    }
    if (!QByteArrayView(shown.native()).isValidUtf8()) {
        throw EnvironmentError(fmt::format("Globus Transfer takes only UTF-8 names, which {} is not", path.string()));
    }
    return QString::fromStdString(shown);
}

Request Collection::listing(const std::filesystem::path& folder) const {
    return {Api::Transfer, "/v0.10/operation/endpoint/" + QString(QUrl::toPercentEncoding(id)) +
                               "/ls?limit=1&path=" + QString(QUrl::toPercentEncoding(pathOf(folder)))};
}

} // namespace signalbox::globus
