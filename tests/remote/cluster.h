#pragma once

#include "core/model/endpoint.h"
#include "tests/support/files.h"

#include <QProcess>

namespace signalbox::test {

/// A real Slurm without accounting, and its munge, on free loopback ports. Nodes n1 and n2 have 4 CPUs and 4000 MiB
/// each, in the partitions "main" (the default) and "short" (n2, for 5 minutes). Throws if it cannot start.
class Cluster {
public:
    Cluster();
    ~Cluster();

    /// Empty if it can start here.
    static std::string whyUnavailable();

    [[nodiscard]] Endpoint endpoint(const std::string& name = "cluster") const;
    /// What a command of Slurm prints, trimmed.
    std::string run(const QString& program, const QStringList& arguments) const;
    /// A field of squeue for each job that has not ended.
    [[nodiscard]] std::string queue(const QString& format) const { return run("squeue", {"-h", "-o", format}); }
    void setPartitionUp(bool up) const;
    /// Kills the daemon and jobs of node 0 or 1, and marks the node down as the controller would minutes later.
    void killNode(std::size_t index);

private:
    void startDaemon(QProcess& daemon, const QString& program, const QStringList& arguments);
    void writeConfiguration() const;
    void shutDown();

    Scratch folder_;
    QProcessEnvironment environment_;
    QProcess munge_;
    QProcess controller_;
    std::array<QProcess, 2> nodes_;
};

} // namespace signalbox::test

#define REQUIRE_SLURM()                                                                                                \
    do {                                                                                                               \
        if (const std::string why = ::signalbox::test::Cluster::whyUnavailable(); !why.empty()) {                      \
            QSKIP(why.c_str());                                                                                        \
        }                                                                                                              \
    } while (false)
