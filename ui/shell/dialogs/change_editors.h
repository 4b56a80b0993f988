#pragma once

#include "core/run/run_handle.h"

#include <QWidget>

namespace signalbox::ui {

enum class ChangeKind : std::uint8_t { Strategy, LoseEndpoint, AddEndpoint, AddTasks };

/// A form in which the user describes one change to a run.
class ChangeEditor : public QWidget {
public:
    /// Makes the request on a background thread. It throws InputError if the change makes no sense.
    using MakeRequest = std::function<RunRequest()>;

    /// Empty until the form describes a change.
    [[nodiscard]] virtual MakeRequest request() const = 0;
    /// Takes what has been typed so far; false if a value is invalid.
    virtual bool commit() { return true; }

    std::function<void()> edited = [] {};
};

/// The editor, with its title as its accessible name. `selected` may be none.
ChangeEditor* makeChangeEditor(ChangeKind kind, const SnapshotPtr& snapshot, EndpointId selected);

} // namespace signalbox::ui
