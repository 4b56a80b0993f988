#pragma once

#include "core/formats/overrides.h"

#include <QWidget>

#include <functional>

class QGridLayout;
class QLabel;

namespace signalbox::ui {

/// One value that is edited as text. Empty text always means its default.
struct FormField {
    std::string key; ///< As it is written in files; it is also the label.
    QString summary;
    QString placeholder;
    QStringList choices; ///< If any, it is one of these.
    bool isFile = false;
    QString section; ///< A heading is put above the first field of each.
    /// Given a way to read the other fields, whether this one means anything. It is hidden if not, unless it is set.
    bool (*applies)(const std::function<std::string(const std::string& key)>& read) = nullptr;
};

FormField fieldFor(const SettingSpec& spec);
std::vector<FormField> fieldsFor(const std::vector<SettingSpec>& specs);
std::vector<FormField> fieldsFor(const std::vector<FieldInfo>& infos);

/// A row for each field, with its explanation. A value that is refused stays in its box, with the reason beside it.
class FieldForm : public QWidget {
public:
    using Read = std::function<std::string(const std::string& key)>;
    /// Called when the user has changed a value. It throws InputError to refuse it.
    using Write = std::function<void(const std::string& key, const std::string& text)>;

    /// Whether each explanation is beside its box or under it.
    enum class Shape : std::uint8_t { Wide, Narrow };

    FieldForm(const std::vector<FormField>& fields, Read read, Write write, Shape shape = Shape::Wide);

    /// Shows the values as they now are. Refused text is kept unless `dropRefused`, as when another record is shown.
    void refresh(bool dropRefused = false);
    /// Takes what has been typed so far; false if any value is invalid.
    bool commit();

private:
    struct Row {
        FormField field;
        QLabel* name = nullptr;
        QWidget* editor = nullptr;
        QLabel* note = nullptr;
        bool refused = false;
    };

    void addRow(QGridLayout& grid, const FormField& field, Shape shape);
    QWidget* makeEditor(std::size_t index);
    void submit(std::size_t index);
    void hideWhatDoesNotApply();
    static void setRefusal(Row& row, const QString& reason);

    std::vector<Row> rows_;
    Read read_;
    Write write_;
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
/// Empty text removes the setting. Throws InputError, and then has changed nothing.
void writeSetting(Settings& settings, std::span<const SettingSpec> specs, const std::string& name,
                  const std::string& text);

} // namespace signalbox::ui
