<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="rxerace" tests="1" failures="0" errors="0" skipped="0" time="0.524">
  <testsuite name="rxerace" tests="1" failures="0" errors="0" skipped="0" time="0.524">
    <properties>
      <property name="kernel" value="6.12.122+deb12-amd64"/>
    </properties>
    <testcase classname="rxerace" name="window-gone" time="0.524">
      <system-out>window-gone: A window that the scenario allows to be gone
  on 6.12.122+deb12-amd64, stock

    4  app: create id tcp  -&gt; ok  (the window is gone)
    5  app: resume         -&gt; ok

  note: the window at line 4 is gone, as the scenario allows
window-gone: clean in 2 of 2 runs (0.5 s)

</system-out>
    </testcase>
  </testsuite>
</testsuites>
