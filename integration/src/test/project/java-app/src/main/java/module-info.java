module app {
    requires dev.merapi;

    opens app to dev.merapi;
}
