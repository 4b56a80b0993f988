#include "core/run/live_settings.h"
#include "core/simulate/run_checks.h"
#include "core/strategy/strategies.h"
#include "ui/pages/common/setup.h"
#include "ui/pages/setup/editors.h"
#include "ui/widgets/forms/strategy_form.h"
#include "ui/widgets/panels.h"
#include "ui/widgets/text.h"

#include <QWidget>

namespace signalbox::ui {

namespace {

/// The set-up's strategy, with a form made from its settings and those that every run has.
class SettingsEditor : public QWidget {
public:
    explicit SettingsEditor(Setup& setup) : setup_(setup) {
        layout_ = scrollingColumn(this, 14, 8, {title_, summary_});
        layout_->addSpacing(6);
        connect(&setup, &Setup::changed, this, &SettingsEditor::refresh);
        rebuild();
    }

private:
    void refresh() {
        const Scenario& scenario = setup_.scenario();
        const bool allListed =
            std::ranges::all_of(scenario.settings | std::views::keys, [this](const std::string& name) {
                return std::ranges::find(specs_, name, &SettingSpec::name) != specs_.end() ||
                       std::ranges::find(others_, name) != others_.end();
            });
        if (scenario.strategy == strategy_ && allListed) {
            form_->refresh();
        } else {
            rebuild();
        }
    }

    void rebuild() {
        const Scenario& scenario = setup_.scenario();
        strategy_ = scenario.strategy;
        const QString name = qs(strategy_.empty() ? findStrategy({}).name : strategy_);
        title_->setText(name);
        summary_->setText(summaryOf(strategy_));

        std::vector<FormField> fields;
        specs_.clear();
        const auto addSection = [&](const QString& section, std::span<const SettingSpec> specs) {
            for (const SettingSpec& spec : specs) {
                if (std::ranges::find(specs_, spec.name, &SettingSpec::name) == specs_.end()) {
                    specs_.push_back(spec);
                    fields.push_back(fieldFor(spec));
                    fields.back().section = section;
                }
            }
        };
        addSection("Settings of " + name, ownSettingsOf(strategy_));
        addSection(
            "Any strategy",
            std::array{SettingSpec{"name", SettingKind::Text, "", "Names the scenario and its session."},
                       SettingSpec{"seed", SettingKind::Text, "1", "The same seed gives the same random draws."}});
        addSection("Any strategy", generalSettings());
        addSection("Models and names", loadSettings());
        addSection("Live runs", liveSettings());
        others_.clear();
        for (const std::string& given : scenario.settings | std::views::keys) {
            if (std::ranges::find(specs_, given, &SettingSpec::name) == specs_.end()) {
                others_.push_back(given);
                fields.push_back({.key = given,
                                  .summary = "Clear the value to remove this setting.",
                                  .section = "Not used by " + name});
            }
        }

        if (form_ != nullptr) {
            form_->hide();
            form_->deleteLater();
        }
        form_ = new FieldForm(
            fields, [this](const std::string& key) { return read(key); },
            [this](const std::string& key, const std::string& text) { write(key, text); });
        layout_->addWidget(form_, 1);
    }

    [[nodiscard]] std::string read(const std::string& key) const {
        const Scenario& scenario = setup_.scenario();
        if (key == "seed") {
            return scenario.seed == 1 ? std::string() : std::to_string(scenario.seed);
        }
        return key == "name" ? scenario.name : settingText(scenario.settings, key);
    }

    void write(const std::string& key, const std::string& text) {
        if (const auto spec = std::ranges::find(specs_, key, &SettingSpec::name);
            spec != specs_.end() && !text.empty()) {
            spec->validate(text);
        }
        setup_.edit("Change " + qs(key), [&](Draft& draft) { applyOverride(draft.scenario, key, text); });
    }

    Setup& setup_;
    QLabel* title_ = plainLabel({}, Tone::Title);
    QLabel* summary_ = plainLabel();
    QVBoxLayout* layout_;
    FieldForm* form_ = nullptr;
    std::vector<SettingSpec> specs_;
    std::string strategy_;
    std::vector<std::string> others_; ///< Settings that are given, but are not among `specs_`.
};

} // namespace

QWidget* makeSettingsEditor(Setup& setup) {
    return new SettingsEditor(setup);
}

} // namespace signalbox::ui
