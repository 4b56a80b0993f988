#include "core/export/exports.h"
#include "core/model/errors.h"

#include <fmt/format.h>
#include <unistd.h>

#include <fstream>

namespace signalbox {
namespace {

namespace fs = std::filesystem;

[[noreturn]] void refuseOutput(const fs::path& path, int error) {
    throw EnvironmentError(fmt::format("{}: cannot write this file ({}). Check its folder, permissions and free space.",
                                       path.string(), std::generic_category().message(error)));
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
        refuseOutput(shownAs, errno);
    }
}

} // namespace

void checkWritable(const fs::path& path) {
    std::error_code error;
    if (fs::is_directory(path, error)) {
        refuseOutput(path, EISDIR);
    }
    if ((fs::exists(path, error) && access(path.c_str(), W_OK) != 0) ||
        (!isStream(path) && access(resolvedOutput(path).parent_path().c_str(), W_OK) != 0)) {
        refuseOutput(path, errno);
    }
}

void writeFile(const fs::path& path, const std::function<void(std::ostream&)>& write) {
    checkWritable(path);
    if (isStream(path)) {
        writeInto(path, std::ios::app, path, write);
        return;
    }
    const fs::path target = resolvedOutput(path);
    const fs::path draft = target.parent_path() / fmt::format(".signalbox-{}.part", gettid());
    std::error_code error;
    try {
        writeInto(draft, std::ios::trunc, path, write);
        if (const fs::file_status before = fs::status(target, error); fs::exists(before)) {
            fs::permissions(draft, before.permissions(), error);
        }
        if (fs::rename(draft, target, error); error) {
            refuseOutput(path, error.value());
        }
    } catch (...) {
        fs::remove(draft, error);
        throw;
    }
}

} // namespace signalbox
