<?xml version="1.0" encoding="UTF-8"?>
<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">
  <mime-type type="application/x-signalbox-session">
    <comment>Signalbox session</comment>
    <sub-class-of type="application/vnd.sqlite3"/>
    <icon name="signalbox"/>
    <glob pattern="*.signalbox"/>
    <magic priority="60">
      <match type="string" offset="0" value="SQLite format 3">
        <!-- SQLite's application id -->
        <match type="big32" offset="68" value="0x53674278"/>
      </match>
    </magic>
  </mime-type>
</mime-info>
