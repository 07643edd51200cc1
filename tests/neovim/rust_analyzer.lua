-- What rust-analyzer makes of a `flow!`.

local editor = require('editor')

local FLOW, MAIN = 'src/triage/mod.rs', 'src/main.rs'

editor.test('rust-analyzer finds nothing wrong with a valid flow', function()
  for _, file in ipairs({ FLOW, MAIN, 'src/tidy.rs' }) do
    editor.same(editor.analyzer_errors(file), {})
  end
end)

local DEFINITIONS = {
  ['workaround(|ticket'] = 'task classify(report) -> ticket: Ticket { tools: [search] }',
  ['file_it(|ticket'] = 'task classify(report) -> ticket: Ticket { tools: [search] }',
  ['classify(|report'] = 'inputs { report: String, max_rounds: u32 = 2 }',
  ['repeat |max_rounds'] = 'inputs { report: String, max_rounds: u32 = 2 }',
  ['flags.|polite'] = 'flags { polite: bool = true }',
  ['when: |ticket.severity'] = 'task classify(report) -> ticket: Ticket { tools: [search] }',
  ['when: ticket.|severity'] = 'severity: Severity,',
  ['== |High'] = 'enum Severity { Low, High }',
  ['verdict.|comment'] = 'enum Verdict { Accept, Revise { comment: String } }',
  ['prev |verdict'] = 'task sign(message) -> verdict: Verdict { ask: "Is this good to go?" }',
  ['customer.|paying'] = 'pub paying: bool,',
  ['Customer { |paying: bool, ..'] = 'pub paying: bool,',
  ['ticket.|files'] = 'files: Vec<String>,',
  ['attach(|file)'] = 'for file in ticket.files {',
  ['after: [|classify'] = 'task classify(report) -> ticket: Ticket { tools: [search] }',
  ['tools: [|search'] = 'tool search(words: String) -> Vec<String> { run: search }',
  ['run: |attach'] = 'async fn attach(_: &Context, file: &str) -> std::io::Result<()> {',
  ['run: |search'] = 'async fn search(_: &Context, words: String) -> std::io::Result<Vec<String>> {',
  ['{ |text: message'] = 'inputs { text: String }',
  ['text: |message'] = 'task answer(ticket, advice?, prev verdict) -> message: String;',
  ['call: |tidy'] = 'preflow::flow! {',
}

for place, line in vim.spairs(DEFINITIONS) do
  editor.test('one definition of ' .. place, function()
    editor.go(FLOW, place)
    editor.same(editor.definitions('rust_analyzer'), { line })
  end)
end

editor.test('hover gives the type and the docs', function()
  for place, part in pairs({
    ['file_it(|ticket'] = 'From `classify`.',
    ['|advice?'] = 'advice: Option<String>',
    ['when: ticket.|severity'] = 'severity: Severity',
    ['after: [|classify'] = 'Sorts the report.',
    ['run: |attach'] = 'async fn attach',
  }) do
    editor.go(FLOW, place)
    editor.contains(editor.ask('rust_analyzer', 'textDocument/hover').contents.value, part)
  end
end)

local RENAMES = {
  { 'workaround(|ticket', 'issue', 'when: issue.severity', '-> issue: Ticket', 'file_it(issue)', 'in issue.files' },
  { 'when: ticket.|severity', 'gravity', 'when: ticket.gravity', 'gravity: Severity,' },
  { 'pub |paying', 'pays', 'customer.pays', 'Customer { pays: bool, ..', 'Customer { pays: true' },
  { 'after: [|classify', 'sort', 'after: [sort]', 'task sort(report)' },
  { '== |Accept', 'Agree', 'enum Verdict { Agree,', 'verdict == Agree' },
}

for _, rename in ipairs(RENAMES) do
  editor.test('rename ' .. rename[1], function()
    editor.go(FLOW, rename[1])
    local edit, asked = editor.ask('rust_analyzer', 'textDocument/rename', { newName = rename[2] })
    vim.lsp.util.apply_workspace_edit(edit, asked.offset_encoding)
    for _, part in ipairs(vim.list_slice(rename, 3)) do
      editor.contains(editor.text(FLOW), part)
    end
    editor.same(editor.analyzer_errors(MAIN), {})
  end)
end

local HALF_TYPED = {
  { 'ticket.severity == High && customer.paying', 'ticket.' },
  { 'advice?, prev', 'advice, prev' },
  { 'task sign(message) -> verdict: Verdict', 'task sign(message) -> verdict:' },
  { 'task file_it(ticket)', 'task file_it(tick)' },
  { 'max_rounds: u32 = 2', 'max_rounds:' },
}

for _, edit in ipairs(HALF_TYPED) do
  editor.test('one error, and the fields of Values, with ' .. edit[2], function()
    editor.replace(FLOW, edit[1], edit[2])
    local errors = editor.analyzer_errors(FLOW)
    assert(#errors == 1 and errors[1]:match('^%[F%d+%]'), vim.inspect(errors))
    editor.same(editor.analyzer_errors(MAIN), {})
    for place, field in pairs({ ['values.|ticket'] = 'verdict', ['ticket.|title'] = 'severity' }) do
      editor.go(MAIN, place)
      local offered = editor.ask('rust_analyzer', 'textDocument/completion').items
      assert(vim.iter(offered):any(function(item)
        return item.label == field
      end), field .. ' is not offered')
    end
  end)
end
