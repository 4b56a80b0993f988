#pragma once

#include "ui/pages/common/setup.h"

#include <QWidget>

class QLabel;
class QVBoxLayout;

namespace signalbox::ui {

class FieldForm;

/// The set-up's strategy, with a form made from its settings and those that every run has.
class SettingsEditor : public QWidget {
public:
    explicit SettingsEditor(Setup& setup);

private:
    void refresh();
    void rebuild();
    [[nodiscard]] std::string read(const std::string& key) const;
    void write(const std::string& key, const std::string& text);

    Setup& setup_;
    QLabel* title_;
    QLabel* summary_;
    QVBoxLayout* layout_;
    FieldForm* form_ = nullptr;
    std::vector<SettingSpec> specs_;
    std::string strategy_;
    std::vector<std::string> others_; ///< Settings that are given, but are not among `specs_`.
};

} // namespace signalbox::ui
