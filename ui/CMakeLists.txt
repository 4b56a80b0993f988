find_package(Qt6 REQUIRED COMPONENTS DBus)

signalbox_library(ui COLD
    USES signalbox_model $<TARGET_NAME_IF_EXISTS:signalbox_analysis> $<TARGET_NAME_IF_EXISTS:signalbox_run> Qt6::Widgets
    PRIVATE signalbox_backends Qt6::Charts Qt6::DBus Qt6::Svg
    PCH <QAbstractTableModel> <QAction> <QApplication> <QBoxLayout> <QCheckBox> <QComboBox> <QDialog>
        <QDialogButtonBox> <QFileDialog> <QFormLayout> <QHeaderView> <QLabel> <QLineEdit> <QMenu> <QMessageBox>
        <QMouseEvent> <QPainter> <QPushButton> <QSpinBox> <QSplitter> <QStackedWidget> <QTableView> <QTimer>
        <QToolButton> <QWidget>)
set_target_properties(signalbox_ui PROPERTIES AUTOMOC ON)
set_source_files_properties(console.cpp PROPERTIES COMPILE_DEFINITIONS "SIGNALBOX_VERSION=\"${PROJECT_VERSION}\"")
# These visit every task of a run, so they are optimised in every build.
set_source_files_properties(tables/arrangement.cpp tables/filters.cpp PROPERTIES
    COMPILE_OPTIONS -O2 SKIP_PRECOMPILE_HEADERS ON)

# These run for every bar or point of every frame.
set_source_files_properties(timeline/lanes.cpp timeline/timeline_painter.cpp timeline/bar_painter.cpp charts/thinning.cpp
    charts/chart_layout.cpp charts/chart_painter.cpp charts/run_charts.cpp PROPERTIES
    COMPILE_OPTIONS -O2 SKIP_PRECOMPILE_HEADERS ON)

file(GLOB icons CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/resources/icons/*.svg)
qt_add_resources(signalbox_ui icons PREFIX /icons BASE ${PROJECT_SOURCE_DIR}/resources/icons FILES ${icons})
