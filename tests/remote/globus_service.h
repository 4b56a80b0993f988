#pragma once

#include "core/backends/backend.h"
#include "tests/support/files.h"

#include <QProcess>

namespace signalbox::test {

/// globus_server.py, with this as its folder. Every address of Globus in the environment leads to it, with a login as
/// its client. Throws if it cannot start.
class GlobusService : public Scratch {
public:
    GlobusService();
    ~GlobusService();

    static Endpoint endpoint();
    [[nodiscard]] EndpointCheck check(const Endpoint& given) const;
    /// When each request came whose line holds the text.
    [[nodiscard]] std::vector<double> requests(std::string_view text) const;
    /// The lines that tasks have added to the file "ran".
    [[nodiscard]] std::vector<std::string> ran() const;
    /// The rules that were broken.
    [[nodiscard]] std::string violations() const;

private:
    QProcess server_;
};

} // namespace signalbox::test
