<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>example</groupId>
    <artifactId>apps</artifactId>
    <version>1</version>
  </parent>
  <artifactId>java-app</artifactId>
</project>
