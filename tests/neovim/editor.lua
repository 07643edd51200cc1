-- What the tests do in Neovim, and how they wait for the two servers.

local editor = {}

local PATIENCE_MS = 300 * 1000

local analyzer = { quiescent = false, checked = false }

function editor.wait(what, condition)
  assert(vim.wait(PATIENCE_MS, condition, 50), 'waited in vain for ' .. what)
end

function editor.same(actual, expected)
  assert(vim.deep_equal(actual, expected), vim.inspect(actual) .. ' is not ' .. vim.inspect(expected))
end

function editor.contains(text, part)
  assert(text:find(part, 1, true), ('no %q in %q'):format(part, text))
end

function editor.start_rust_analyzer(command)
  vim.lsp.config('rust_analyzer', {
    cmd = { command },
    filetypes = { 'rust' },
    flags = { debounce_text_changes = 0 },
    root_markers = { 'Cargo.toml' },
    capabilities = { experimental = { serverStatusNotification = true } },
    settings = { ['rust-analyzer'] = { cachePriming = { enable = false }, check = { allTargets = false } } },
    handlers = {
      ['experimental/serverStatus'] = function(_, status)
        analyzer.quiescent = status.quiescent
        assert(status.health ~= 'error', status.message)
      end,
      ['$/progress'] = function(_, progress)
        if tostring(progress.token):find('flycheck') then
          analyzer.checked = progress.value.kind == 'end'
        end
      end,
    },
  })
  vim.lsp.enable('rust_analyzer')
end

--- Waits for rust-analyzer to load the project, and for its first `cargo check`.
function editor.wait_for_rust_analyzer()
  editor.wait('rust-analyzer', function()
    return analyzer.quiescent and analyzer.checked
  end)
end

function editor.open(file)
  vim.cmd.buffer(vim.fn.bufadd(file))
  vim.bo.buflisted = true
end

--- Opens a file, with the cursor on the `|` of the first text that matches.
function editor.go(file, marked)
  editor.open(file)
  local before, after = marked:match('^(.-)|(.*)$')
  for row, line in ipairs(vim.api.nvim_buf_get_lines(0, 0, -1, true)) do
    local start = line:find(before .. after, 1, true)
    if start then
      return vim.api.nvim_win_set_cursor(0, { row, start - 1 + #before })
    end
  end
  error(('no %q in %s'):format(marked, file))
end

--- Types `new` in the place of `old`, and does not save.
function editor.replace(file, old, new)
  editor.go(file, '|' .. old)
  local row, column = unpack(vim.api.nvim_win_get_cursor(0))
  vim.api.nvim_buf_set_text(0, row - 1, column, row - 1, column + #old, { new })
end

function editor.text(file)
  editor.open(file)
  return table.concat(vim.api.nvim_buf_get_lines(0, 0, -1, true), '\n')
end

local function client(name)
  local find = function()
    return vim.lsp.get_clients({ name = name, bufnr = 0 })[1]
  end
  editor.wait(name, find)
  return find()
end

--- Asks one server about the place of the cursor.
function editor.ask(server, method, more)
  local asked = client(server)
  local params = vim.tbl_extend('force', vim.lsp.util.make_position_params(0, asked.offset_encoding), more or {})
  local reply
  repeat
    reply = nil
    -- Neovim would cancel a request for diagnostics that it knew of, when it makes its own.
    asked.rpc.request(method, params, function(err, result)
      reply = { err = err, result = result }
    end)
    editor.wait(method, function()
      return reply ~= nil
    end)
    local code, codes = reply.err and reply.err.code, vim.lsp.protocol.ErrorCodes
  until code ~= codes.ContentModified and code ~= codes.ServerCancelled
  assert(not reply.err, vim.inspect(reply.err))
  return reply.result, asked
end

--- The distinct lines that a server gives as the definition of the name at the cursor.
function editor.definitions(server)
  local found, asked = editor.ask(server, 'textDocument/definition')
  local items = vim.lsp.util.locations_to_items(vim.islist(found) and found or { found }, asked.offset_encoding)
  return vim.list.unique(vim.tbl_map(function(item)
    return vim.trim(item.text)
  end, items))
end

--- What rust-analyzer itself finds wrong with a buffer, without cargo.
function editor.analyzer_errors(file)
  editor.open(file)
  local errors = vim.tbl_filter(function(item)
    return item.severity <= vim.lsp.protocol.DiagnosticSeverity.Warning
  end, editor.ask('rust_analyzer', 'textDocument/diagnostic').items)
  return vim.tbl_map(function(item)
    return vim.split(item.message, '\n')[1]
  end, errors)
end

--- The errors and warnings that Neovim shows in a buffer, or in all, each with the text that it marks.
function editor.shown(buffer)
  local shown = vim.diagnostic.get(buffer, { severity = { min = vim.diagnostic.severity.WARN } })
  return vim.tbl_map(function(item)
    vim.fn.bufload(item.bufnr)
    local marked = vim.api.nvim_buf_get_text(item.bufnr, item.lnum, item.col, item.end_lnum, item.end_col, {})
    return { marked = table.concat(marked, '\n'), message = item.message, source = item.source }
  end, shown)
end

local failed = false

--- Runs one test, and then drops what it did not save.
function editor.test(name, body)
  local passed, why = xpcall(body, debug.traceback)
  io.stdout:write(passed and 'ok: ' or 'FAILED: ', name, '\n', passed and '' or why .. '\n')
  failed = failed or not passed
  vim.cmd('silent bufdo if &modified | edit! | endif')
end

function editor.finish()
  vim.cmd(failed and 'cquit' or 'qall!')
end

return editor
