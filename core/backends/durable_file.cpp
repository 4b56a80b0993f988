#include "core/backends/durable_file.h"

#include "core/agent/posix.h"
#include "core/model/errors.h"

#include <QSaveFile>

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

namespace signalbox {

void writeDurably(const std::filesystem::path& file, std::string_view content) {
    QSaveFile saved(QString::fromStdString(file));
    if (!saved.open(QIODevice::WriteOnly) || saved.write(content.data(), static_cast<qint64>(content.size())) < 0 ||
        !saved.commit()) {
        throw EnvironmentError(fmt::format("Cannot write {}: {}.", file.string(), saved.errorString().toStdString()));
    }
    const agent::Fd folder(::open(file.parent_path().c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
    ::fsync(folder.get());
}

} // namespace signalbox
