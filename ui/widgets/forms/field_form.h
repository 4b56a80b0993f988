#pragma once

#include "ui/widgets/forms/form_field.h"

#include <QWidget>

#include <functional>

class QCheckBox;
class QGridLayout;
class QLabel;

namespace signalbox::ui {

class RuleEditor;

/// A row for each field, under its heading and with its explanation. A value that is refused stays in its box, with the
/// reason beside it. A field that does not apply is hidden, unless it has a value or the user asks for all.
class FieldForm : public QWidget {
public:
    using Read = std::function<std::string(const std::string& key)>;
    /// Called when the user has changed a value. It throws InputError to refuse it.
    using Write = std::function<void(const std::string& key, const std::string& text)>;

    /// Whether each explanation is beside its box or under it.
    enum class Shape : std::uint8_t { Wide, Narrow };

    FieldForm(const std::vector<FormField>& fields, Read read, Write write, Shape shape = Shape::Wide);

    /// Until this is called, only the form's own values hide fields.
    void setSituation(Situation situation);
    /// Shows the values as they now are. Refused text is kept unless `dropRefused`, as when another record is shown.
    void refresh(bool dropRefused = false);
    /// Takes what has been typed so far; false if any value is invalid.
    bool commit();

private:
    struct Row {
        FormField field;
        QLabel* heading = nullptr; ///< Shared by its section; null without one.
        QLabel* name = nullptr;
        QWidget* editor = nullptr;  ///< A line edit or a combo box.
        RuleEditor* rule = nullptr; ///< Holds the editor of a rule, and explains it in place of a note.
        QLabel* note = nullptr;
        bool refused = false;
    };

    void addRow(QGridLayout& grid, const FormField& field, QLabel* heading, Shape shape);
    QWidget* makeEditor(std::size_t index, Shape shape);
    void submit(std::size_t index);
    void hideWhatDoesNotApply();
    static void setRefusal(Row& row, const QString& reason);

    std::vector<Row> rows_;
    Read read_;
    Write write_;
    Situation situation_;
    QCheckBox* showAll_;
};

/// A form that checks its values against their specifications, and keeps them itself.
class ValuesForm : public FieldForm {
public:
    explicit ValuesForm(const std::vector<SettingSpec>& specs, Settings values = {});

    [[nodiscard]] const Settings& values() const { return *values_; }

private:
    ValuesForm(const std::vector<SettingSpec>& specs, const std::shared_ptr<Settings>& values);

    std::shared_ptr<Settings> values_;
};

/// Commits the form that has the window's focus, if one does; false if it refuses a value.
bool commitTyping(const QWidget& window);

/// Empty if the setting is not given.
std::string settingText(const Settings& settings, const std::string& name);
/// Empty text removes the setting. Throws InputError, and then has changed nothing. A faulty rule is kept, so that
/// nothing can run under an earlier one than the form shows.
void writeSetting(Settings& settings, std::span<const SettingSpec> specs, const std::string& name,
                  const std::string& text);

} // namespace signalbox::ui
