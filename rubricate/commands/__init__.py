"""One module for each job of the command line. Each imports torch only when it runs, so that `--help` is quick."""
