#pragma once

#include "core/backends/backend.h"
#include "core/backends/globus/client.h"

#include <QTimer>

#include <list>

namespace signalbox::globus {

/// Turns many small copies into few tasks of Globus Transfer, which works on three of a user's at once and refuses more
/// than a hundred. Copies that wait together go in one task. If one file makes that fail, each half is tried again.
class TransferQueue {
public:
    struct Route {
        QString from; ///< Collections.
        QString to;
        std::optional<SyncLevel> level; ///< None copies everything.

        bool operator==(const Route&) const = default;
    };
    struct Source {
        QString path;
        bool folder = false;

        bool operator==(const Source&) const = default;
    };
    /// By the path that each is copied to.
    using Items = std::map<QString, Source>;

    /// Both must outlive it.
    TransferQueue(const BackendContext& context, Client& client);

    /// Of the copies that go in one task, only the first is told the measurement.
    void add(Route route, Items items, StagingDone done);

private:
    struct Copy {
        Items items;
        StagingDone done;
    };
    struct Batch {
        Route route;
        std::vector<Copy> copies;
        Items items;      ///< Of them all.
        bool open = true; ///< More copies may be merged into it.
        Time began;
    };
    using BatchRef = std::list<Batch>::iterator;

    void dispatch();
    [[nodiscard]] bool isBeingWritten(const Batch& batch) const;
    /// Moves the copies of `other` over, if they can go in the same task.
    static bool merge(Batch& batch, Batch& other);
    void submit(BatchRef batch, Duration lastPause = {});
    void follow(BatchRef batch, const QString& task, Time lastHealthy);
    /// `ofAFile` says that the others of the batch might succeed without the file that failed.
    void fail(BatchRef batch, const std::string& why, bool ofAFile);
    void finish(BatchRef batch, FilesStaged staged);
    /// As Client::send, but an expired token halts the run, and `done` is not called.
    void send(Request request, Client::Done done);
    void later(Duration pause, const std::function<void()>& action);

    const BackendContext& context_;
    Client& client_;
    std::list<Batch> waiting_;
    std::list<Batch> active_;
    QTimer gathering_;
};

} // namespace signalbox::globus
