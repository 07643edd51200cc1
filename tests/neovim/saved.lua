-- The tests that save, and so come last.

local editor = require('editor')

local FLOW, PROMPT = 'src/triage/mod.rs', 'src/triage/agent/workaround.md'

editor.test('a renamed field changes in the flow and the prompts, and the Rust that is left is named', function()
  local said
  vim.lsp.handlers['window/showMessage'] = function(_, params)
    said = params.message
  end
  editor.go(PROMPT, 'ticket.|title')
  vim.lsp.buf.rename('headline')
  editor.wait('the rename', function()
    return said and editor.text(PROMPT):find('{{ticket.headline}}', 1, true)
  end)
  editor.contains(editor.text(FLOW), 'headline: String,')
  editor.contains(editor.text(FLOW), 'File {{ticket.headline}}?')

  for file, line in said:gmatch('(src/[%w_/]+%.rs):(%d+)') do
    editor.open(file)
    vim.cmd(line .. 's/\\.title\\>/.headline/')
  end
  vim.cmd('silent wall')
  local build = vim.system({ 'cargo', 'check' }):wait()
  assert(build.code == 0, build.stderr)
end)

editor.test("the build marks a prompt's error at its task", function()
  editor.replace('src/triage/agent/answer.md', '{{advice}}', '{{advise}}')
  vim.cmd('silent write')
  editor.open(FLOW)
  -- rust-analyzer may drop the check that a save asks for, if it is busy.
  vim.lsp.get_clients({ name = 'rust_analyzer' })[1].rpc.notify('rust-analyzer/runFlycheck', vim.empty_dict())
  local mark
  editor.wait('the build', function()
    mark = vim.iter(editor.shown(0)):find(function(item)
      return item.source == 'rustc' and item.message:find('[P001]', 1, true)
    end)
    return mark ~= nil
  end)
  editor.same(mark.marked, 'answer')
  editor.contains(mark.message, 'src/triage/agent/answer.md:3:15')
end)
