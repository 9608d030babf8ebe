<?xml version="1.0" encoding="UTF-8"?>
<?metadataRepository version='1.1.0'?>
<!-- An installed Eclipse tells p2 of its Java 17. Debian's publisher stops at 11. -->
<repository name="Java 17" version="1"
    type="org.eclipse.equinox.internal.p2.metadata.repository.LocalMetadataRepository">
  <units>
    <unit id="java17" version="17.0.0">
      <provides>
        <provided namespace="org.eclipse.equinox.p2.iu" name="java17" version="17.0.0"/>
        <provided namespace="osgi.ee" name="JavaSE" version="17.0.0"/>
      </provides>
    </unit>
  </units>
</repository>
