label: "Café"
description: Use when: it
  fails
model: [a, 'b']
effort_local: high
tools: Read(src/a/**), Bash(git log:*)
disallowedTools:
  - mcp__a
report: true
type: draft
dependsOn: [outline]
sink: no
waive: {credential: a sample}
