-- `preflow lsp`, with rust-analyzer beside it.

local editor = require('editor')

local FLOW, PROMPT = 'src/triage/mod.rs', 'src/triage/agent/workaround.md'

local function marks(count)
  editor.wait(count .. ' marks', function()
    return #editor.shown(0) == count
  end)
  return editor.shown(0)
end

editor.test('a valid flow and its prompts show no error from either server', function()
  for _, file in ipairs(vim.fn.glob('src/**/*.{rs,md}', false, true)) do
    editor.open(file)
    -- The answer comes after any errors that the opening brought.
    editor.ask('preflow', 'textDocument/hover')
  end
  editor.same(editor.shown(), {})
end)

editor.test('a misspelt placeholder is marked before a save, and its code action mends it', function()
  local mended = editor.text(PROMPT)
  editor.replace(PROMPT, 'ticket.title', 'ticket.titel')
  local mark = marks(1)[1]
  editor.same(mark.marked, '{{ticket.titel}}')
  editor.contains(mark.message, 'did you mean `title`?')

  editor.go(PROMPT, 'ticket.|titel')
  vim.lsp.buf.code_action({ apply = true })
  marks(0)
  editor.same(editor.text(PROMPT), mended)
end)

editor.test('a prompt follows the unsaved flow', function()
  editor.replace(FLOW, 'workaround(ticket, customer)', 'workaround(customer)')
  editor.replace(FLOW, 'ticket.severity == High && ', '')
  editor.open(PROMPT)
  editor.same(marks(1)[1].marked, '{{ticket.title}}')
end)

editor.test('a prompt is offered fields, and leads to their declarations', function()
  editor.go(PROMPT, 'ticket.|title')
  local offered = editor.ask('preflow', 'textDocument/completion')
  local labels = vim.tbl_map(function(item)
    return item.label
  end, offered.items or offered)
  table.sort(labels)
  editor.same(labels, { 'files', 'severity', 'title' })
  editor.same(editor.definitions('preflow'), { 'title: String,' })
end)
