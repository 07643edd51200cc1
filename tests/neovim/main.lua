-- Runs the tests in a copy of `project`, with both servers.
-- Its arguments are a file with the manual's set-up, and rust-analyzer.

package.path = vim.fs.dirname(arg[0]) .. '/?.lua;' .. package.path
vim.cmd('filetype on')
vim.o.swapfile = false

local editor = require('editor')

dofile(arg[1])
editor.start_rust_analyzer(arg[2])
vim.cmd.edit('src/triage/mod.rs')
editor.wait_for_rust_analyzer()

require('preflow')
require('rust_analyzer')
require('saved')
editor.finish()
