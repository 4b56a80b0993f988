#include "core/export/exports.h"
#include "core/model/errors.h"

#include <QSaveFile>

#include <fmt/format.h>
#include <unistd.h>

#include <cstring>
#include <fstream>

namespace signalbox {
namespace {

namespace fs = std::filesystem;

[[noreturn]] void refuseOutput(const fs::path& path, const std::string& cause) {
    throw EnvironmentError(fmt::format("{}: cannot write this file ({}). Check its folder, permissions and free space.",
                                       path.string(), cause));
}

/// A pipe or a device cannot be replaced, and /dev/stdout must not be even when it leads to a file.
bool isStream(const fs::path& path) {
    std::error_code error;
    const fs::file_status status = fs::status(path, error);
    return (fs::exists(status) && !fs::is_regular_file(status)) || path == "/dev/stdout" ||
           path.parent_path() == "/dev/fd";
}

fs::path resolvedOutput(const fs::path& path) {
    std::error_code error;
    const fs::path resolved = fs::weakly_canonical(fs::absolute(path, error), error);
    return error ? path : resolved;
}

void writeInto(const fs::path& path, std::ios::openmode mode, const fs::path& shownAs,
               const std::function<void(std::ostream&)>& write) {
    std::ofstream out(path, mode | std::ios::binary);
    if (out) {
        write(out);
        out.close();
    }
    if (!out) {
        refuseOutput(shownAs, std::strerror(errno));
    }
}

} // namespace

void checkWritable(const fs::path& path) {
    std::error_code error;
    if (fs::is_directory(path, error)) {
        refuseOutput(path, std::strerror(EISDIR));
    }
    if ((fs::exists(path, error) && access(path.c_str(), W_OK) != 0) ||
        (!isStream(path) && access(resolvedOutput(path).parent_path().c_str(), W_OK) != 0)) {
        refuseOutput(path, std::strerror(errno));
    }
}

void writeFile(const fs::path& path, const std::function<void(std::ostream&)>& write) {
    checkWritable(path);
    if (isStream(path)) {
        writeInto(path, std::ios::app, path, write);
        return;
    }
    const fs::path target = resolvedOutput(path);
    if (!QByteArrayView(target.native()).isValidUtf8()) { // Qt cannot name such a file.
        writeInto(target, std::ios::trunc, path, write);
        return;
    }
    QSaveFile file(QString::fromStdString(target));
    if (file.open(QIODevice::WriteOnly)) {
        writeInto(fmt::format("/proc/self/fd/{}", file.handle()), std::ios::trunc, path, write);
    }
    if (!file.isOpen() || !file.commit()) {
        refuseOutput(path, file.errorString().toStdString());
    }
}

} // namespace signalbox
