#pragma once

#include "core/model/scenario.h"

namespace signalbox {

/// The page of the window that tells a demo's story.
enum class DemoPage : std::uint8_t { Overview, Timeline, Policy, Compare };

/// A scenario that is compiled into the program, from resources/demos/NAME.yaml.
struct Demo {
    std::string name;
    std::string title;
    std::string watchFor;          ///< Its claim, in two sentences. tests/run/demo_claims_test.cpp checks each.
    bool live = false;             ///< Meant to be launched on this computer, with the usual consent.
    double speed = 1;              ///< At which to watch it.
    std::vector<std::string> race; ///< If not empty, it opens as a race of these strategies, baseline first.
    DemoPage page = DemoPage::Overview;
    std::string_view text; ///< The YAML.

    [[nodiscard]] Scenario scenario() const;
};

/// In the gallery's order.
const std::vector<Demo>& allDemos();

/// Throws InputError, naming the near ones.
const Demo& findDemo(std::string_view name);

/// The text of resources/demos/NAME.yaml, which the build compiles in; empty if there is no such file.
std::string_view demoText(std::string_view name);

} // namespace signalbox
