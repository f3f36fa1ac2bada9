<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="rxerace" tests="1" failures="1" errors="0" skipped="0" time="0.924">
  <testsuite name="rxerace" tests="1" failures="1" errors="0" skipped="0" time="0.924">
    <properties>
      <property name="kernel" value="6.12.122+deb12-amd64"/>
    </properties>
    <testcase classname="rxerace" name="wrong-errno" time="0.924">
      <failure type="unexpected" message="unexpected: expected ENOENT, got EINVAL">unexpected: expected ENOENT, got EINVAL</failure>
      <system-out>wrong-errno: An outcome that is not the one written
  on 6.12.122+deb12-amd64, stock

    2  device r0 192.0.2.1/24  -&gt; ok
    4  app: create id tcp      -&gt; ok
    5  app: bind id 192.0.2.1  -&gt; ok
    6  app: join id 239.1.1.1  -&gt; EINVAL  (expected ENOENT)
    7  app: destroy id         -&gt; ok

  scenarios/wrong-errno.race:6: expected ENOENT, got EINVAL
wrong-errno: unexpected: expected ENOENT, got EINVAL (0.9 s)

</system-out>
    </testcase>
  </testsuite>
</testsuites>
