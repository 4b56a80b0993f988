#pragma once

// The rows of settings and fields, as a form shows them.

#include "core/formats/overrides.h"

#include <QStringList>

namespace signalbox::ui {

/// One value that is edited as text. Empty text always means its default.
struct FormField {
    enum class Editor : std::uint8_t { Line, File, Flag, Choice, Rule };

    std::string key; ///< As it is written in files.
    QString title;
    QString summary;
    QString placeholder; ///< The default, or an example.
    Editor editor = Editor::Line;
    QStringList choices;
    QString section; ///< Fields with the same heading are shown together.
    Condition applies;
};

/// `section` is the heading of a setting whose row names no topic.
FormField fieldFor(const SettingSpec& spec, const QString& section = {});
std::vector<FormField> fieldsFor(std::span<const SettingSpec> specs, const QString& section = {});
std::vector<FormField> fieldsFor(const std::vector<FieldInfo>& infos);

/// What can be told from the scenario's strategy, functions and first task.
Situation situationOf(const Scenario& scenario);

} // namespace signalbox::ui
