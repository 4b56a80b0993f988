#include "core/backends/workplace.h"

namespace signalbox {

namespace fs = std::filesystem;

FileOrigin originOf(const FileRef& file, const fs::path& startFolder) {
    const fs::path path = (file.site.empty() ? startFolder / file.path : fs::path(file.path)).lexically_normal();
    const fs::path inside = path.lexically_relative(startFolder);
    if (file.site.empty() && !inside.empty() && *inside.begin() != "..") {
        return {startFolder, inside};
    }
    return {path.root_directory(), path.relative_path()};
}

Shell shellOf(const Endpoint& endpoint, std::size_t node) {
    const Access& access = endpoint.access;
    if (access.backend == Backend::Ssh) {
        return {access.hosts.empty() ? endpoint.name : access.hosts[node], access.sshConfig};
    }
    return {access.backend == Backend::Slurm ? access.login : "", access.sshConfig};
}

std::string workFolder(const Endpoint& endpoint, const fs::path& startFolder) {
    const std::string& given = endpoint.access.workdir;
    if (given.starts_with('/') || given == "~" || given.starts_with("~/")) {
        return given;
    }
    const bool elsewhere = endpoint.access.backend == Backend::Globus || shellOf(endpoint).remote();
    if (elsewhere && !endpoint.access.sharedFilesystem) {
        return "~/" + (given.empty() ? "signalbox-work" : given);
    }
    return given.empty() ? startFolder : (startFolder / given).lexically_normal();
}

bool needsStaging(const Endpoint& endpoint, const fs::path& startFolder) {
    if (endpoint.access.sharedFilesystem) {
        return false;
    }
    return endpoint.access.backend == Backend::Globus || shellOf(endpoint).remote() ||
           fs::path(workFolder(endpoint, startFolder)) / "" != startFolder / "";
}

bool liesInPlace(const FileRef& file, const Endpoint& endpoint, const fs::path& startFolder) {
    return file.site.empty() ? !needsStaging(endpoint, startFolder) : file.site == endpoint.site;
}

std::string inputPath(const FileRef& file, const Endpoint& endpoint, const fs::path& startFolder) {
    if (liesInPlace(file, endpoint, startFolder)) {
        return file.site.empty() ? (startFolder / file.path).string() : file.path;
    }
    const fs::path relative = originOf(file, startFolder).relative;
    return relative.native().starts_with('-') ? "." / relative : relative;
}

} // namespace signalbox
