#pragma once

#include "core/model/endpoint.h"
#include "tests/support/files.h"

#include <QProcess>

#include <list>

namespace signalbox::test {

/// A real Slurm called "test", and its munge, on free loopback ports. Nodes n1 and n2 have 4 CPUs and 4000 MiB each, in
/// the partitions "main" (the default) and "short" (n2, for 5 minutes). Throws if it cannot start.
class Cluster {
public:
    enum class Kind : std::uint8_t {
        Plain,
        /// With slurmdbd and MariaDB, so that sacct works and limits are enforced. It polls jobs' memory, and kills
        /// those above their request. n1 has the feature "fast" and two GPUs of type a100; n2 has "slow" and one t4.
        Accounting,
    };

    explicit Cluster(Kind kind = Kind::Plain, int cpusPerNode = 4);
    ~Cluster();

    /// Empty if it can start here.
    static std::string whyUnavailable(Kind kind = Kind::Plain);

    [[nodiscard]] Endpoint endpoint(const std::string& name = "cluster") const;
    /// The fields of an endpoint in a scenario that lead here: "backend: slurm, env: {...}".
    [[nodiscard]] std::string fields() const;
    /// What a command of Slurm prints, trimmed.
    std::string run(const QString& program, const QStringList& arguments) const;
    /// A field of squeue for each job that has not ended.
    [[nodiscard]] std::string queue(const QString& format) const { return run("squeue", {"-h", "-o", format}); }
    /// Of "main": UP, DOWN, DRAIN or INACTIVE.
    void setPartitionState(const QString& state) const;
    void setPartitionUp(bool up) const { setPartitionState(up ? "UP" : "DOWN"); }
    /// Adds a line to slurm.conf.
    void addSetting(const std::string& line) const;
    /// The same, and has the daemons read it again.
    void configure(const std::string& line) const;
    /// Kills the daemon and jobs of node 0 or 1, and marks the node down as the controller would minutes later.
    void killNode(std::size_t index);
    /// Ends the controller in good order, calls `meanwhile`, and starts it again with its state.
    void restartController(const std::function<void()>& meanwhile = {});
    /// Lets this user of the computer run Slurm's commands and submit jobs.
    void admit(const QString& user) const;

    // With accounting.

    /// Makes a QOS that jobs may ask for, with limits as sacctmgr takes them.
    void addQos(const QString& name, const QStringList& limits) const;
    /// Starts a cluster called "other" on the same accounts, with the one node m1 in its partition "main".
    void addSecondCluster();

private:
    QProcess& startDaemon(const QString& program, const QStringList& arguments, const std::string& cluster = "test");
    void startAccounting();
    void startCluster(const std::string& name, const std::vector<std::string>& nodes);
    void writeConfiguration(const std::string& name, const std::vector<std::string>& nodes) const;
    [[nodiscard]] std::string commonSettings() const;
    [[nodiscard]] QProcessEnvironment environmentOf(const std::string& cluster) const;
    /// Throws if a daemon ends first.
    void await(const std::function<bool()>& condition) const;
    void shutDown();

    Scratch folder_;
    int cpusPerNode_;
    std::uint16_t accountingPort_ = 0;
    std::list<QProcess> daemons_;    ///< The latest first.
    QProcess* controller_ = nullptr; ///< Of "test".
    std::map<std::string, QProcess*> nodes_;
};

} // namespace signalbox::test

/// Takes an optional Cluster::Kind.
#define REQUIRE_SLURM(...)                                                                                             \
    do {                                                                                                               \
        if (const std::string why = ::signalbox::test::Cluster::whyUnavailable(__VA_ARGS__); !why.empty()) {           \
            QSKIP(why.c_str());                                                                                        \
        }                                                                                                              \
    } while (false)
