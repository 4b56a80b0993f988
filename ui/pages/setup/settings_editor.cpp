#include "core/run/live_settings.h"
#include "core/run/preparation.h"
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
    [[nodiscard]] bool isListed(const std::string& name) const {
        return std::ranges::count(specs_, name, &SettingSpec::name) > 0;
    }

    void refresh() {
        const Scenario& scenario = setup_.scenario();
        const bool allListed = std::ranges::all_of(scenario.settings | std::views::keys,
                                                   [this](const std::string& name) { return isListed(name); });
        if (scenario.strategy == strategy_ && allListed) {
            form_->setSituation(situationOf(scenario));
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
                if (!isListed(spec.name)) {
                    specs_.push_back(spec);
                    fields.push_back(fieldFor(spec, section));
                }
            }
        };
        addSection("Settings of " + name, ownSettingsOf(strategy_));
        addSection(
            "The scenario",
            std::array{SettingSpec{"name", SettingKind::Text, "", "Names the scenario and its session."},
                       SettingSpec{"seed", SettingKind::Text, "1", "The same seed gives the same random draws."}});
        addSection("Any strategy", generalSettings());
        addSection("Any strategy", liveSettings());
        addSection("Any strategy", loadSettings());
        for (const std::string& given : scenario.settings | std::views::keys) {
            const auto known = std::ranges::find(knownSettings(), given, &SettingSpec::name);
            SettingSpec spec = known != knownSettings().end()
                                   ? *known
                                   : SettingSpec{given, SettingKind::Text, "", "There is no such setting. Clear it."};
            spec.caption = {spec.caption.title};
            addSection("Settings of other strategies", {&spec, 1});
        }

        if (form_ != nullptr) {
            form_->hide();
            form_->deleteLater();
        }
        form_ = new FieldForm(
            fields, [this](const std::string& key) { return read(key); },
            [this](const std::string& key, const std::string& text) { write(key, text); });
        form_->setSituation(situationOf(scenario));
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
        Settings checked;
        writeSetting(checked, specs_, key, text);
        setup_.edit("Change " + qs(key), [&](Draft& draft) { applyOverride(draft.scenario, key, text); });
    }

    Setup& setup_;
    QLabel* title_ = plainLabel({}, Tone::Title);
    QLabel* summary_ = plainLabel();
    QVBoxLayout* layout_;
    FieldForm* form_ = nullptr;
    std::vector<SettingSpec> specs_;
    std::string strategy_;
};

} // namespace

QWidget* makeSettingsEditor(Setup& setup) {
    return new SettingsEditor(setup);
}

} // namespace signalbox::ui
