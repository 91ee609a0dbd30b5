"""The core library of the CLI and the app. It performs no terminal I/O and never imports `tui`."""
