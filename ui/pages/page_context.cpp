#include "ui/pages/page_context.h"

namespace signalbox::ui {

void PageContext::selectTask(TaskId task) {
    if (task != task_ || endpoint_) {
        task_ = task;
        endpoint_ = {};
        emit selectionChanged();
    }
}

void PageContext::selectEndpoint(EndpointId endpoint) {
    if (endpoint != endpoint_ || task_) {
        endpoint_ = endpoint;
        task_ = {};
        emit selectionChanged();
    }
}

void PageContext::setCursor(std::optional<Time> cursor) {
    if (cursor != cursor_) {
        cursor_ = cursor;
        emit cursorChanged();
    }
}

void PageContext::setScenario(Scenario scenario) {
    scenario_ = std::move(scenario);
    emit scenarioChanged();
}

} // namespace signalbox::ui

#include "moc_page_context.cpp"
