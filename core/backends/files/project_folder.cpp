#include "core/backends/files/project_folder.h"

#include "core/backends/files/locations.h"
#include "core/backends/process.h"
#include "core/backends/scripts/command_template.h"

#include <QCryptographicHash>
#include <QSysInfo>

#include <fmt/format.h>

#include <future>

namespace signalbox {
namespace {

/// The folder's name, and a digest that tells it from its namesakes here and on other computers.
std::string projectName(const std::filesystem::path& startFolder) {
    const QByteArray machine = QSysInfo::machineUniqueId();
    QCryptographicHash hash(QCryptographicHash::Sha256);
    hash.addData(machine.isEmpty() ? QSysInfo::machineHostName().toUtf8() : machine);
    hash.addData(startFolder.native());
    std::string name = startFolder.filename().native().substr(0, 32);
    std::ranges::replace_if(name, [](unsigned char letter) { return letter > 'z' || std::isalnum(letter) == 0; }, '-');
    return fmt::format("{}-{}", name, hash.result().toHex().left(10).toStdString());
}

/// False too if the host cannot tell.
bool claimFolder(const Shell& shell, const std::string& folder, const std::string& project) {
    // The file is whole before it gets its name, and only one of two who link at once succeeds.
    const std::string script = fmt::format(
        "mkdir -p {0} && cd {0} || exit; mark=.signalbox-project; test -e $mark || "
        "{{ echo {1} >$mark.{1}; ln $mark.{1} $mark || mv -n $mark.{1} $mark; rm -f $mark.{1}; }}; cat $mark",
        shellPath(folder), shellQuote(project));
    const ProcessResult result = runProcess({.argv = shell.command(Shell::marked(script))});
    return result.ok() && Shell::unmarked(result.out).starts_with(project + '\n');
}

} // namespace

Endpoint withProjectFolder(Endpoint endpoint, const std::filesystem::path& startFolder) {
    const Access& access = endpoint.access;
    if (!access.workdir.empty() || access.sharedFilesystem || !shellOf(endpoint).remote()) {
        return endpoint;
    }
    const std::string folder = workFolder(endpoint, startFolder);
    const std::string project = projectName(startFolder);
    std::vector<std::future<bool>> claims;
    const std::size_t hosts = hostCount(endpoint);
    claims.reserve(hosts);
    for (std::size_t host = 0; host < hosts; ++host) {
        claims.push_back(std::async(std::launch::async, claimFolder, shellOf(endpoint, host), folder, project));
    }
    if (!std::ranges::all_of(claims, [](std::future<bool>& claim) { return claim.get(); })) {
        endpoint.access.workdir = fmt::format("{}-{}", folder, project);
    }
    return endpoint;
}

} // namespace signalbox
