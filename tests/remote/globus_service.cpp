#include "tests/remote/globus_service.h"

#include "tests/support/processes.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace signalbox::test {

GlobusService::GlobusService() {
    qputenv("GLOBUS_COMPUTE_CLIENT_ID", "test-client");
    qputenv("GLOBUS_COMPUTE_CLIENT_SECRET", "test-secret");
    qputenv("SIGNALBOX_GLOBUS_COLLECTION", "here");
    for (const char* name : {"COLLECTION_ROOT", "COMPUTE_TOKEN", "TRANSFER_TOKEN"}) {
        qunsetenv(fmt::format("SIGNALBOX_GLOBUS_{}", name).c_str());
    }
    std::filesystem::create_directories(path("home/shared"));
    QProcessEnvironment environment = QProcessEnvironment::systemEnvironment();
    environment.insert("HOME", path("home").c_str());
    server_.setProcessEnvironment(environment);
    server_.setProcessChannelMode(QProcess::ForwardedErrorChannel);
    server_.start("python3", {sourcePath("tests/remote/globus_server.py").c_str(), path().c_str()});
    server_.waitForReadyRead(120'000);
    const int port = server_.readLine().trimmed().toInt();
    for (const char* service : {"AUTH", "COMPUTE", "TRANSFER"}) {
        qputenv(fmt::format("SIGNALBOX_GLOBUS_{}_URL", service).c_str(),
                "http://127.0.0.1:" + QByteArray::number(port));
    }
    if (port == 0) {
        throw std::runtime_error("globus_server.py did not start");
    }
}

GlobusService::~GlobusService() {
    server_.closeWriteChannel();
    server_.waitForFinished();
}

Endpoint GlobusService::endpoint() {
    return {.name = "cloud",
            .access = {.backend = backendNamed("globus"),
                       .backendFields = {{"id", {"11111111-1111-4111-8111-111111111111"}}, {"collection", {"there"}}}}};
}

EndpointCheck GlobusService::check(const Endpoint& given) const {
    return checkEndpoint(given, path());
}

std::vector<double> GlobusService::requests(std::string_view text) const {
    std::vector<double> times;
    for (const std::string& line : linesOf(path("requests"))) {
        if (line.contains(text)) {
            times.push_back(std::stod(line));
        }
    }
    return times;
}

std::vector<std::string> GlobusService::ran() const {
    return linesOf(path("home/signalbox-work/ran"));
}

std::string GlobusService::violations() const {
    return fmt::format("{}", fmt::join(linesOf(path("violations")), "; "));
}

} // namespace signalbox::test
