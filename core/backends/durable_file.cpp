#include "core/backends/durable_file.h"

#include "core/model/errors.h"
#include "core/posix/posix.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

namespace signalbox {

void writeDurably(const std::filesystem::path& file, std::string_view content) {
    std::error_code unknown;
    const std::filesystem::path linked = std::filesystem::canonical(file, unknown);
    const std::filesystem::path& target = unknown ? file : linked;
    const std::string temporary = fmt::format("{}.{}", target.native(), posix::randomToken().substr(0, 8));
    const posix::Fd written(::open(temporary.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666));
    if (struct stat old{}; written && ::stat(target.c_str(), &old) == 0) {
        ::fchmod(written.get(), old.st_mode & ACCESSPERMS);
    }
    if (!written || !posix::writeAll(written.get(), content) || ::fdatasync(written.get()) != 0 ||
        ::rename(temporary.c_str(), target.c_str()) != 0) {
        const std::string cause = std::generic_category().message(errno);
        ::unlink(temporary.c_str());
        throw EnvironmentError(fmt::format("Cannot write {}: {}.", file.string(), cause));
    }
    const posix::Fd folder(::open(target.parent_path().c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
    ::fsync(folder.get());
}

} // namespace signalbox
