complete --command tenure --arguments '(tenure completions --line (commandline --current-process --cut-at-cursor | string collect))'
