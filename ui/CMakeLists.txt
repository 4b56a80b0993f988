signalbox_library(ui COLD
    USES signalbox_model $<TARGET_NAME_IF_EXISTS:signalbox_analysis> $<TARGET_NAME_IF_EXISTS:signalbox_run> Qt6::Widgets
    PRIVATE Qt6::Charts Qt6::Svg
    PCH <QAbstractTableModel> <QAction> <QApplication> <QBoxLayout> <QCheckBox> <QComboBox> <QDialog>
        <QDialogButtonBox> <QFileDialog> <QFormLayout> <QHeaderView> <QLabel> <QLineEdit> <QMenu> <QMessageBox>
        <QMouseEvent> <QPainter> <QPushButton> <QSpinBox> <QSplitter> <QStackedWidget> <QTableView> <QTimer>
        <QToolButton> <QWidget>)
set_target_properties(signalbox_ui PROPERTIES AUTOMOC ON)
