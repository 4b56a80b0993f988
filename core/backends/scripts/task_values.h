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

    /// Nothing for an unknown name, for an empty value in a plain command, or for any name in a literal one.
    std::optional<Words> operator()(std::string_view name) const;
    /// Those of its parameters, columns and arguments.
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

/// With its files as this computer sees them. Both arguments must outlive the result.
TaskValues valuesBeforeLaunch(const RunInputs& inputs, const Task& task);

/// The task's command with those values filled in, for people to read. Empty for a call of a Python function.
std::string filledCommand(const RunInputs& inputs, const Task& task);

} // namespace signalbox
