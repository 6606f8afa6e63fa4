"""Each command's options and workflow. The command line and the REPL only show what comes of them."""
