#pragma once

#include "core/model/run_inputs.h"

#include <QJsonDocument>

namespace signalbox {

/// What each {name} of one task stands for; a TemplateValues.
class TaskValues {
public:
    using Words = std::vector<std::string>;

    /// Both must outlive it.
    TaskValues(const RunInputs& inputs, const Task& task) : inputs_(inputs), task_(task) {}

    /// Nothing for an unknown name, or if the command is TaskDetail::plain, for one whose value is empty.
    std::optional<Words> operator()(std::string_view name) const;
    /// Those of its columns and arguments.
    [[nodiscard]] Words ownNames() const;

    // These depend on where it runs.
    Words files;
    Words outputs;
    std::size_t nodes = 1;

private:
    [[nodiscard]] std::optional<Words> find(std::string_view name) const;
    [[nodiscard]] const QJsonDocument& arguments() const;
    /// By its key or, in a list, its position from 0. A list gives a word for each item.
    [[nodiscard]] std::optional<Words> argument(std::string_view name) const;
    [[nodiscard]] std::optional<std::string> standardColumn(std::string_view name) const;

    const RunInputs& inputs_;
    const Task& task_;
    mutable std::optional<QJsonDocument> arguments_;
};

} // namespace signalbox
