"""One module a command. Each imports its numerics when it runs, so `--help` stays quick."""
