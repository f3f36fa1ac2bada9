<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="rxerace" tests="1" failures="0" errors="1" skipped="0" time="0.435">
  <testsuite name="rxerace" tests="1" failures="0" errors="1" skipped="0" time="0.435">
    <properties>
      <property name="kernel" value="6.12.122+deb12-amd64"/>
    </properties>
    <testcase classname="rxerace" name="never-reached" time="0.435">
      <error type="missed" message="missed: the point was not reached: expected parked at never, got ok">missed: the point was not reached: expected parked at never, got ok</error>
      <system-out>never-reached: A point that no step reaches
  on 6.12.122+deb12-amd64, stock

    4  app: create id tcp  -&gt; ok  (expected parked at never)
    5  app: resume         -&gt; ok

  scenarios/never-reached.race:4: the point was not reached: expected parked at never, got ok
never-reached: missed: the point was not reached: expected parked at never, got ok (0.4 s)

</system-out>
    </testcase>
  </testsuite>
</testsuites>
