std = "lua54"
max_line_length = 120
include_files = { "**/*.lua", "bin/planecut", "*.rockspec", ".busted", ".luacheckrc" }
files["lua/planecut/types"] = { unused_args = false, ignore = { "211", "241" } } -- declarations only
