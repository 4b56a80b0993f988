#pragma once

#include "core/model/batch_queue.h"

#include <QWidget>

class QComboBox;
class QFormLayout;
class QLineEdit;

namespace signalbox {
struct Snapshot;
}

namespace signalbox::ui {

/// Labelled boxes of one line, which are read only when they are needed.
class EntryForm : public QWidget {
public:
    EntryForm();

    /// The label is also the box's accessible name. `placeholder` says what leaving it empty means.
    QLineEdit* addEntry(const QString& label, const QString& text, const QString& placeholder);

protected:
    QComboBox* addChoice(const QString& label, const QStringList& items);
    [[nodiscard]] QFormLayout& form() const { return *form_; }

private:
    QFormLayout* form_;
};

// These give nothing for an empty box, and throw InputError, naming the box, for what they cannot read.

std::string textIn(const QLineEdit& box);
std::optional<Duration> durationIn(const QLineEdit& box);
std::optional<std::uint32_t> countIn(const QLineEdit& box, std::uint32_t least, std::uint32_t most);

/// Describes a job that might be submitted to a watched cluster.
class JobForm : public EntryForm {
public:
    /// `noPartition` is what it means to choose none.
    JobForm(const Snapshot& cluster, const QString& noPartition);

    /// Throws InputError.
    [[nodiscard]] JobRequest request() const;

private:
    QComboBox* partition_;
    QLineEdit* time_;
    QLineEdit* cpus_;
    QLineEdit* nodes_;
    QLineEdit* gpus_;
    QLineEdit* memory_;
    QLineEdit* account_;
    QLineEdit* qos_;
};

} // namespace signalbox::ui
