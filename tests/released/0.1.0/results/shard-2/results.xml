<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="rxerace" tests="1" failures="0" errors="0" skipped="1" time="0.616">
  <testsuite name="rxerace" tests="1" failures="0" errors="0" skipped="1" time="0.616">
    <properties>
      <property name="kernel" value="6.12.122+deb12-amd64"/>
    </properties>
    <testcase classname="rxerace" name="needs-module" time="0.616">
      <skipped type="skipped" message="skipped: needs the module no_such_module">skipped: needs the module no_such_module</skipped>
      <system-out>needs-module: A need that is not met
  on 6.12.122+deb12-amd64, stock


  scenarios/needs-module.race:2: needs the module no_such_module
needs-module: skipped: needs the module no_such_module (0.6 s)

</system-out>
    </testcase>
  </testsuite>
</testsuites>
